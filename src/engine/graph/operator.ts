import type { Block, Lazy } from '../core/driver/dataset.ts';
import type { Job, Planner } from '../core/driver/job.ts';
import type { Task } from '../core/executor/task.ts';
import { defineOperator, type Operator, type Plan } from '../core/plan/plan.ts';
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

/** The kept result of a stage that has a single task. */
export function oneTask<Shared, Output>(
  planner: Planner,
  name: string,
  task: Task<Shared, undefined, Output>,
  shared: NoInfer<Lazy<Shared>>,
): Block<Output> {
  return planner.dataset({ name, task, shared, partitions: 1, retention: 'kept' }).blocks[0];
}
