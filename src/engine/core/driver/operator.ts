import { currentSite } from '../common/site.ts';
import type { Plan } from '../plan/plan.ts';
import type { Job } from './job.ts';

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
