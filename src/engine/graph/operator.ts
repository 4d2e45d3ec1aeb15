import type { Job } from '../driver/job.ts';
import { defineOperator, type Operator, type Plan } from '../plan/plan.ts';
import type { LoweredGraph } from './graph.ts';

export type GraphPlan = Plan<LoweredGraph>;

/** Declares an operator whose one input is a graph. */
export function defineGraphOperator<Options, Lowered>(
  name: string,
  lower: (job: Job, graph: LoweredGraph, options: Options) => Lowered | Promise<Lowered>,
): Operator<[GraphPlan], Options, Lowered> {
  return defineOperator(name, async (job, [input]: [GraphPlan], options: Options) =>
    lower(job, await job.lower(input), options),
  );
}
