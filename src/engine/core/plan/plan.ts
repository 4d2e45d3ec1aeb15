import type { Job } from '../driver/job.ts';
import { currentSite, type Site } from '../common/site.ts';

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
  /** Made from one batch of a stream, so that no later job could use its results: none is kept unasked. */
  readonly isTransient: boolean;
  /** Never present: it only carries the type. */
  readonly lowered?: Lowered;
}

type Lowering<Inputs, Options, Lowered> = (job: Job, inputs: Inputs, options: Options) => Promise<Lowered> | Lowered;

export interface Operator<Inputs extends readonly Plan[], Options, Lowered> {
  /** Builds a plan node, noting the cell line that asked for it. */
  (inputs: Inputs, options: Options): Plan<Lowered, Options>;
  matches(plan: Plan): plan is Plan<Lowered, Options> & { inputs: Inputs };
}

const lowerings = new Map<string, Lowering<never, never, unknown>>();
let lastPlanId = 0;

/**
 * Declares a kind of plan node. The kernel calls the result to build plans; the driver calls `lower` to turn one into
 * datasets, running stages on the way if it must. An action is an operator whose lowered value is the answer.
 */
export function defineOperator<Inputs extends readonly Plan[], Options, Lowered>(
  operator: string,
  lower: Lowering<Inputs, Options, Lowered>,
): Operator<Inputs, Options, Lowered> {
  if (lowerings.has(operator)) throw new Error(`The operator ${operator} is defined twice.`);
  lowerings.set(operator, lower);
  const build = (inputs: Inputs, options: Options): Plan<Lowered, Options> => ({
    id: ++lastPlanId,
    operator,
    inputs,
    options,
    site: currentSite(),
    cached: false,
    isTransient: inputs.some((input) => input.isTransient),
  });
  const matches = (plan: Plan): plan is Plan<Lowered, Options> & { inputs: Inputs } => plan.operator === operator;
  return Object.assign(build, { matches });
}

export async function lowerPlan<Lowered>(job: Job, plan: Plan<Lowered>): Promise<Lowered> {
  const lower = lowerings.get(plan.operator);
  if (!lower) throw new Error(`The driver has no operator ${plan.operator}.`);
  return (await lower(job, plan.inputs as never, plan.options as never)) as Lowered;
}
