// Plan builders shared by an RDD's transformations and actions.

import type { LoweredRdd, RddPlan } from '../../engine/rdd/lowered.ts';
import { applyFunction, reshape } from '../../engine/rdd/narrow.ts';
import type { FunctionStepKind } from '../../engine/rdd/steps.ts';
import { byKey } from '../../engine/rdd/wide.ts';
import { PlanHandle, planOf, sessionOf } from '../session/plan-handle.ts';
import { capture, checkParameters } from './arguments.ts';

export function rddPlan(rdd: PlanHandle<LoweredRdd>): RddPlan {
  return planOf(rdd) as RddPlan;
}

/** The plan of `rdd` followed by a narrow step that runs the user's function. */
export function withFunction(
  rdd: PlanHandle<LoweredRdd>,
  how: FunctionStepKind,
  fn: unknown,
  { method = how as string, preservesPartitioning = false } = {},
): RddPlan {
  if (how !== 'mapPartitionsWithIndex') checkParameters(method, fn);
  return applyFunction([rddPlan(rdd)], {
    method,
    how,
    preservesPartitioning,
    closure: capture(sessionOf(rdd), method, fn),
  });
}

/** Pairs of each distinct record and how often it occurs. */
export function distinctCounts(plan: RddPlan, method: string, partitions?: number): RddPlan {
  const ones = reshape([plan], { method, step: { kind: 'asKey' } });
  return byKey([ones], { method, partitions, grouped: false, combiner: { add: 'sum', merge: 'sum' } });
}
