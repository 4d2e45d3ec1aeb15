import type { TaskContext } from '../core/executor/task.ts';
import { decodeValue } from '../data/values/index.ts';
import { revive, reviveCombining, showingRecord, type Revived, type UserFunction } from './user-function.ts';

/** How values fold into one. `Fn` is a closure in a plan, and a shipped function in a task. */
export interface Combiner<Fn = UserFunction> {
  /** Encoded, so that each use gets a copy. The first value is added to it. */
  zero?: Uint8Array;
  /** Turns the first value into a combined one. With neither this nor `zero`, the first value is one. */
  create?: Fn;
  /** Adds a value to a combined one. */
  add: Fn | 'sum';
  /** Merges two combined values. */
  merge: Fn | 'sum';
}

export function mapCombiner<A, B>(combiner: Combiner<A>, change: (fn: A) => B): Combiner<B> {
  const { zero, create, add, merge } = combiner;
  const changed = (fn: A | 'sum'): B | 'sum' => (fn === 'sum' ? 'sum' : change(fn as A));
  return { zero, create: create && change(create), add: changed(add), merge: changed(merge) };
}

export function reviveMerging(task: TaskContext, fn: UserFunction | 'sum', run: string): Revived {
  return fn === 'sum' ? (a, b) => (a as number) + (b as number) : reviveCombining(task, fn, run);
}

/** What the map side needs: `start` for a key's first value, and `add` for the rest. */
export function reviveAdding(task: TaskContext, combiner: Combiner, run: string): { start: Revived; add: Revived } {
  const { zero, create } = combiner;
  const add = reviveMerging(task, combiner.add, run);
  if (create) return { add, start: showingRecord(create, revive(task, create, run)) };
  return { add, start: zero ? (value) => add(decodeValue(zero, task), value) : (value) => value };
}
