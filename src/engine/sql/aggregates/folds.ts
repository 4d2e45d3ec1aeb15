// Aggregates whose state is one small value, to which rows and other states are added one at a time.
import { valueReader } from '../../data/columns/read.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import { narrowLong, type Long, type Value } from '../../data/columns/values.ts';
import { ChunkedColumn } from '../codegen/column-sinks.ts';
import type { Shape } from '../functions/statistics.ts';
import type { FoldedPrimitive } from '../logical.ts';
import { mergeHistograms, addToHistogram, type Histogram } from '../values/histogram.ts';
import type { TypedColumn } from '../vectors/group.ts';
import type { Groups } from '../vectors/numbering.ts';
import type { Workspace } from '../vectors/workspace.ts';

/** The state of no rows is null. Neither method changes a state that it is given. */
export interface MergingFold {
  add: (state: Value, args: Value[]) => Value;
  merge: (a: Value, b: Value) => Value;
}

function foldOf<State extends Value>(
  combine: (a: State, b: State) => State,
  add: (state: State | null, ...args: never[]) => State,
): MergingFold {
  return {
    add: (state, args) => (args[0] === null ? state : add(state as State | null, ...(args as never[]))),
    merge: (a, b) => (a === null || b === null ? (a ?? b) : combine(a as State, b as State)),
  };
}

function bitwise(narrow: (a: number, b: number) => number, wide: (a: bigint, b: bigint) => bigint): MergingFold {
  const isNarrow = (value: Long): value is number => typeof value === 'number' && (value | 0) === value;
  const combine = (a: Long, b: Long): Long =>
    isNarrow(a) && isNarrow(b) ? narrow(a, b) : narrowLong(wide(BigInt(a), BigInt(b)));
  return foldOf(combine, (state, value: Long) => (state === null ? value : combine(state, value)));
}

/** Pébay's pairwise update of central moments. */
function mergeShapes([na, meanA, a2, a3, a4]: Shape, [nb, meanB, b2, b3, b4]: Shape): Shape {
  const n = na + nb;
  const delta = meanB - meanA;
  const step = delta / n;
  return [
    n,
    meanA + step * nb,
    a2 + b2 + delta * step * na * nb,
    a3 + b3 + step * step * delta * na * nb * (na - nb) + 3 * step * (na * b2 - nb * a2),
    a4 +
      b4 +
      step * step * step * delta * na * nb * (na * na - na * nb + nb * nb) +
      6 * step * step * (na * na * b2 + nb * nb * a2) +
      4 * step * (na * b3 - nb * a3),
  ];
}

/** The same update for one value, arranged as Spark has it, so that the last digits agree. */
function addToShape(state: Shape | null, value: number): Shape {
  const [count, mean, m2, m3, m4] = state ?? [0, 0, 0, 0, 0];
  const delta = value - mean;
  const step = delta / (count + 1);
  const [delta2, step2] = [delta * delta, step * step];
  const next2 = m2 + delta * (delta - step);
  const next3 = m3 - 3 * step * next2 + delta * (delta2 - step2);
  const next4 = m4 - 4 * step * next3 - 6 * step2 * next2 + delta * (delta * delta2 - step * step2);
  return [count + 1, mean + step, next2, next3, next4];
}

export const FOLDS: Record<FoldedPrimitive, MergingFold> = {
  bit_and: bitwise(
    (a, b) => a & b,
    (a, b) => a & b,
  ),
  bit_or: bitwise(
    (a, b) => a | b,
    (a, b) => a | b,
  ),
  bit_xor: bitwise(
    (a, b) => a ^ b,
    (a, b) => a ^ b,
  ),
  product: foldOf<number>(
    (a, b) => a * b,
    (state, value: number) => (state ?? 1) * value,
  ),
  shape: foldOf(mergeShapes, addToShape),
  histogram: foldOf<Histogram>(mergeHistograms, addToHistogram),
};

/** Each group's state, after `step` has taken all its rows. */
export function foldGroups(
  space: Workspace,
  { ids, count }: Groups,
  inputs: TypedColumn[],
  type: DataType,
  step: (state: Value, values: Value[]) => Value,
): Column {
  const readers = inputs.map((input) => valueReader(space.heap, input.column, input.type));
  const states = Array.from({ length: count }, (): Value => null);
  const values: Value[] = [];
  for (let row = 0; row < ids.length; row++) {
    if (row % 8192 === 0) space.task.checkCancelled();
    for (let i = 0; i < readers.length; i++) values[i] = readers[i](row);
    states[ids[row]] = step(states[ids[row]], values);
  }
  const results = new ChunkedColumn(space, type);
  for (const state of states) results.add(state);
  return results.finish();
}
