import { KindlingError } from '../../core/common/errors.ts';
import type { Lazy } from '../../core/driver/dataset.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Closure } from '../../data/closures/index.ts';
import { shipFunction } from '../../rdd/lowered.ts';
import { revive, showRecord, type Pair, type UserFunction } from '../../rdd/user-function.ts';

/** Takes one event, and gives the events that come of it. If it throws, the event is malformed. */
export type Expand = (event: unknown) => unknown[];

/** Gets one key's values from a batch, in order, and its state. Gives the new state, or undefined for none. */
export type UpdateKey = (
  key: unknown,
  values: unknown[],
  state: Uint8Array | undefined,
  emit: (event: unknown) => void,
) => Uint8Array | undefined;

/** A step that gathers events by key. `round` names the batch and partition, for `Math.random` and accumulators. */
export interface KeyedOperator<Settings> {
  /** Before the shuffle. If its function throws, the event is malformed. */
  pairing(task: TaskContext, settings: Settings): (event: unknown) => Pair;
  /** After it. If its function throws, the stream fails. */
  open(task: TaskContext, settings: Settings, round: string): UpdateKey;
}

export type NarrowStep = { kind: 'map' | 'filter' | 'flatMap'; fn: UserFunction } | { kind: 'parseJson' };

export interface KeyedStep {
  kind: 'keyed';
  /** For the monitor. */
  method: string;
  operator: string;
  settings: unknown;
}

export type Step = NarrowStep | KeyedStep;
export type StepPlan = Plan<Lazy<Step>>;

const keyedOperators = new Map<string, KeyedOperator<never>>();

/** Registers an operator, and gives the function with which a lowering describes a step of it. */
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
    kind: method,
    fn: shipFunction(job, closure),
  }),
);

export const jsonStep = defineOperator('stream.parseJson', (_job, _inputs: [], _options: null): Lazy<Step> => ({
  kind: 'parseJson',
}));

export function openNarrowStep(task: TaskContext, step: NarrowStep, round: string): Expand {
  if (step.kind === 'parseJson') return (text) => [JSON.parse(text as string)];
  const fn = revive(task, step.fn, round);
  if (step.kind === 'map') return (event) => [fn(event)];
  if (step.kind === 'filter') return (event) => (fn(event) ? [event] : []);
  return (event) => {
    const returned = fn(event) as Iterable<unknown> | undefined;
    if (typeof returned?.[Symbol.iterator] === 'function') return [...returned];
    throw new KindlingError(`flatMap's function must return an array ([] for nothing), not ${showRecord(returned)}.`);
  };
}
