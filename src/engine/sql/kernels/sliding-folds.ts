// Aggregates with a small state, over frames of any length, at a constant cost for each row.
import { valueReader } from '../../data/columns/read.ts';
import type { Column } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { FOLDS, type MergingFold } from '../aggregates/folds.ts';
import { addMoments } from '../aggregates/moments.ts';
import { ChunkedColumn } from '../codegen/column-sinks.ts';
import type { Moments } from '../functions/statistics.ts';
import type { AggregateCall, FoldedPrimitive } from '../logical.ts';
import { addUnscaled } from '../values/decimal-arithmetic.ts';
import { adderOf } from '../values/totals.ts';
import type { TypedColumn } from '../vectors/group.ts';
import type { Workspace } from '../vectors/workspace.ts';
import type { Spans } from './window-frames.ts';

/** A frame up to this long is added up from its first row, so that even its rounding is Spark's. */
export const MAX_SHORT_FRAME_ROWS = 32;

/** Without `result`, the state is the result. */
interface Fold extends MergingFold {
  result?: (state: Value) => Value;
}

/** `lift` gives the state of one row, or null to skip it. */
function foldOf<State extends Value>(lift: (args: Value[]) => Value, combine: (a: State, b: State) => State): Fold {
  const merge = (a: Value, b: Value): Value => (a === null || b === null ? (a ?? b) : combine(a as State, b as State));
  return { add: (state, args) => merge(state, lift(args)), merge };
}

function mergeMoments(a: Moments, b: Moments): Moments {
  const merged = a.slice() as Moments;
  addMoments(merged, 0, ...b);
  return merged;
}

export function foldFor({ primitive, attribute: { type } }: AggregateCall): Fold | undefined {
  switch (primitive) {
    case 'sum': {
      // Only a frame's total is checked for overflow, since a part of it may be no frame at all.
      const checked = adderOf(type);
      const fold = foldOf<Long>((values) => values[0], addUnscaled);
      return { ...fold, result: (total) => checked(0, total as Long) };
    }
    case 'moments':
      return foldOf(([x, y]) => (x === null || y === null ? null : [1, x, y, 0, 0, 0]), mergeMoments);
    default:
      return Object.hasOwn(FOLDS, primitive) ? FOLDS[primitive as FoldedPrimitive] : undefined;
  }
}

const ROWS_PER_BLOCK = 4096;

/**
 * Gives the state of the rows from any one up to `end`, for rows that are asked for in order. Only one block's states
 * are held at a time, since they are on the JavaScript heap.
 */
function suffixStates(
  start: number,
  end: number,
  prepend: (row: number, state: Value) => Value,
): (row: number) => Value {
  const blockOf = (row: number): number => Math.floor((row - start) / ROWS_PER_BLOCK);
  const afterBlock = Array.from({ length: blockOf(end - 1) + 1 }, (): Value => null);
  for (let row = end - 1, state: Value = null; row >= start + ROWS_PER_BLOCK; row--)
    afterBlock[blockOf(row) - 1] = state = prepend(row, state);
  const states = Array.from({ length: Math.min(ROWS_PER_BLOCK, end - start) }, (): Value => null);
  let held = -1;
  return (wanted) => {
    const block = blockOf(wanted);
    const first = start + block * ROWS_PER_BLOCK;
    if (block !== held) {
      for (let row = Math.min(end, first + ROWS_PER_BLOCK) - 1, state = afterBlock[block]; row >= first; row--)
        states[row - first] = state = prepend(row, state);
      held = block;
    }
    return states[wanted - first];
  };
}

/**
 * A queue made of two stacks: a frame is a suffix of the rows before `middle`, merged with the rows since. Nothing is
 * ever subtracted, so a huge value or a NaN leaves no trace once it is out of the frame.
 */
export function foldFrames(
  space: Workspace,
  { starts, ends }: Spans,
  call: AggregateCall,
  args: TypedColumn[],
  fold: Fold,
): Column {
  const readers = args.map(({ column, type }) => valueReader(space.heap, column, type));
  const values: Value[] = [];
  const addRows = (initial: Value, start: number, end: number): Value => {
    let state = initial;
    for (let row = start; row < end; row++) {
      for (let i = 0; i < readers.length; i++) values[i] = readers[i](row);
      state = fold.add(state, values);
    }
    return state;
  };
  const prepend = (row: number, state: Value): Value => fold.merge(addRows(null, row, row + 1), state);
  let [middle, reached] = [0, 0];
  let suffixAt: (row: number) => Value = () => null;
  let back: Value = null;
  const stateOf = (start: number, end: number): Value => {
    if (start >= reached) [middle, reached, back] = [start, start, null];
    if (start !== middle && end - start <= MAX_SHORT_FRAME_ROWS) return addRows(null, start, end);
    if (start > middle) [suffixAt, middle, back] = [suffixStates(start, reached, prepend), reached, null];
    back = addRows(back, reached, end);
    reached = end;
    return start === middle ? back : fold.merge(suffixAt(start), back);
  };
  const results = new ChunkedColumn(space, call.attribute.type);
  for (let row = 0; row < starts.length; row++) {
    if (row % 8192 === 0) space.task.checkCancelled();
    const state = starts[row] < ends[row] ? stateOf(starts[row], ends[row]) : null;
    results.add(state !== null && fold.result ? fold.result(state) : state);
  }
  return results.finish();
}
