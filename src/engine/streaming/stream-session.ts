import type { EngineClient } from '../core/cluster/engine-client.ts';
import type { Resolved } from '../core/driver/dataset.ts';
import type { JobOrigin } from '../core/events/events.ts';
import type { Heap } from '../core/memory/heap.ts';
import type { Plan } from '../core/plan/plan.ts';

/** What a stream needs from the kernel's session. */
export interface StreamSession {
  /** The cell run that began last. */
  readonly origin: JobOrigin;
  readonly engine: { manager: Pick<EngineClient['manager'], 'reportStream'> };
  /** Runs an action as a job of `origin`. The result's slices can be read only inside `read`. */
  runFor<Lowered, T>(
    origin: JobOrigin,
    action: Plan<Lowered>,
    read: (value: Resolved<Lowered>, heap: Heap) => T | Promise<T>,
  ): Promise<T>;
  cancelJobs(origin: JobOrigin): void;
  dropDataset(key: string): void;
  notify(message: string, origin: JobOrigin): void;
}
