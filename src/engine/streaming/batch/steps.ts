import type { Lazy } from '../../core/driver/dataset.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Closure } from '../../data/closures/closure.ts';
import { shipFunction } from '../../rdd/lowered.ts';
import type { FunctionStep } from '../../rdd/steps.ts';
import type { Pair } from '../../rdd/user-function.ts';

/** Takes one key's state and its values from a batch, in order. Returns the new state, or undefined for none. */
type UpdateKey = (
  key: unknown,
  values: unknown[],
  state: Uint8Array | undefined,
  emit: (event: unknown) => void,
) => Uint8Array | undefined;

/** A step that groups events by key. */
interface KeyedOperator<Settings> {
  /** Runs before the shuffle. If the returned function throws, the event is skipped as malformed. */
  pairing(task: TaskContext, settings: Settings): (event: unknown) => Pair;
  /**
   * Runs after the shuffle. If the returned function throws, the stream fails. `partition` identifies the batch and the
   * partition, for `Math.random` and accumulators.
   */
  open(task: TaskContext, settings: Settings, partition: string): UpdateKey;
}

export type NarrowStep = FunctionStep | { kind: 'parseJson' };

export interface KeyedStep {
  kind: 'keyed';
  /** The name shown in the monitor. */
  method: string;
  operator: string;
  settings: unknown;
}

export type Step = NarrowStep | KeyedStep;
export type StepPlan = Plan<Lazy<Step>>;

const keyedOperators = new Map<string, KeyedOperator<never>>();

/** Registers an operator, and returns the function that builds a step of it during lowering. */
export function defineKeyed<Settings>(
  operator: string,
  definition: KeyedOperator<Settings>,
): (method: string, settings: Lazy<Settings>) => Lazy<Step> {
  keyedOperators.set(operator, definition);
  return (method, settings) => ({ kind: 'keyed', method, operator, settings });
}

export function operatorOf({ operator }: KeyedStep): KeyedOperator<unknown> {
  return keyedOperators.get(operator) as KeyedOperator<unknown>;
}

export const functionStep = defineOperator(
  'stream.apply',
  (job, _: [], { method, closure }: { method: 'map' | 'filter' | 'flatMap'; closure: Closure }): Lazy<Step> => ({
    kind: 'apply',
    how: method,
    fn: shipFunction(job, closure),
  }),
);

export const jsonStep = defineOperator('stream.parseJson', (_job, _inputs: [], _options: null): Lazy<Step> => ({
  kind: 'parseJson',
}));
