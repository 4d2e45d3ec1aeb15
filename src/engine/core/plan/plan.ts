import type { Site } from '../common/site.ts';

/** One step of a computation, as plain data. `Lowered` is what the driver turns it into. */
export interface Plan<Lowered = unknown, Options = unknown> {
  readonly id: number;
  readonly operator: string;
  readonly inputs: readonly Plan[];
  /** Plain data only. Other plans belong in `inputs`. */
  readonly options: Options;
  readonly site: Site | undefined;
  /** Set by `cache()`, which as in Spark also reaches plans that were derived earlier. */
  cached: boolean;
  /** It reads one micro-batch of a stream. No later job can reuse its blocks, so they are kept only if it is cached. */
  readonly isTransient: boolean;
  /** Of an action that only looks something up: its job is logged only if it runs a stage. */
  readonly isLookUp?: boolean;
  /** Of a checkpoint: the plan that computed it, which holds no checkpoint itself. It stays in the kernel, and is never run. */
  readonly provenance?: Plan;
  /** Of an action: its job's name in the log, where the operator's would say too little. */
  readonly label?: string;
  /** Never present: it only carries the type. */
  readonly lowered?: Lowered;
}
