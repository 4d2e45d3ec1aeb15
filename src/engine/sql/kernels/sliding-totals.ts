// The commonest aggregates over frames, on typed arrays and at a constant cost for each row.
import { plain } from '../../data/columns/build.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import { isWideDecimal } from '../../data/columns/storage.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { narrowLongs } from '../codegen/column-sinks.ts';
import type { TypedColumn } from '../vectors/group.ts';
import { compareRows, valueWords } from '../vectors/sort-words.ts';
import { doublesOf, nullsOf } from '../vectors/words.ts';
import { newInts, type Workspace } from '../vectors/workspace.ts';
import { MAX_SHORT_FRAME_ROWS } from './sliding-folds.ts';
import type { Spans } from './window-frames.ts';

function countRows(space: Workspace, { starts, ends }: Spans, args: TypedColumn[]): [Int32Array, Slice<'i32'>] {
  const [counts, slice] = allocateArray(space, 'i32', starts.length);
  const nulls = args.flatMap(({ column }) => nullsOf(space, column) ?? []);
  if (nulls.length === 0) {
    for (let row = 0; row < counts.length; row++) counts[row] = Math.max(0, ends[row] - starts[row]);
    return [counts, slice];
  }
  const before = newInts(space, counts.length + 1);
  before[0] = 0;
  for (let row = 0; row < counts.length; row++) {
    let isNull = 0;
    for (let i = 0; i < nulls.length; i++) isNull |= nulls[i][row];
    before[row + 1] = before[row] + 1 - isNull;
  }
  for (let row = 0; row < counts.length; row++) counts[row] = Math.max(0, before[ends[row]] - before[starts[row]]);
  return [counts, slice];
}

/** How many rows of each frame have no null among the arguments. */
export function countsOfFrames(space: Workspace, frames: Spans, args: TypedColumn[]): Column {
  return plain(countRows(space, frames, args)[1]);
}

/** The two stacks of `foldFrames`. `suffixes` has the sums from each row before `middle` up to there. */
function addUpFrames({ starts, ends }: Spans, values: Float64Array, suffixes: Float64Array, sums: Float64Array): void {
  for (let row = 0, middle = 0, reached = 0, back = 0; row < sums.length; row++) {
    const start = starts[row];
    const end = ends[row];
    if (start >= reached && start < end) {
      middle = reached = start;
      back = 0;
    }
    if (start >= end || (start !== middle && end - start <= MAX_SHORT_FRAME_ROWS)) {
      let sum = 0;
      for (let at = start; at < end; at++) sum += values[at];
      sums[row] = sum;
      continue;
    }
    if (start > middle) {
      for (let at = reached - 1, sum = 0; at >= start; at--) suffixes[at] = sum += values[at];
      middle = reached;
      back = 0;
    }
    for (; reached < end; reached++) back += values[reached];
    sums[row] = start === middle ? back : suffixes[start] + back;
  }
}

/** Whether any of these integers add up to a safe one, and so exactly, and that fits `type`. */
function addUpSafely(values: Float64Array, type: DataType): boolean {
  let total = 0;
  for (let row = 0; row < values.length; row++) total += Math.abs(values[row]);
  return total <= Number.MAX_SAFE_INTEGER && (type.kind !== 'decimal' || total < 10 ** type.precision);
}

/** Gives undefined for integers whose sums a double may not hold. */
export function sumsOfFrames(space: Workspace, frames: Spans, arg: TypedColumn, type: DataType): Column | undefined {
  const { column } = arg;
  if (column.encoding !== 'plain' || column.values.$slice === 'i64') return undefined;
  const values = doublesOf(space, column);
  if (type.kind !== 'double' && !addUpSafely(values, type)) return undefined;
  const [sums, slice] = allocateArray(space, 'f64', values.length);
  addUpFrames(frames, values, allocateArray(space, 'f64', values.length)[0], sums);
  const totals = plain(type.kind === 'double' ? slice : narrowLongs(space, slice));
  const stored: Column = isWideDecimal(type)
    ? { encoding: 'struct', fields: [plain(allocateZeros(space, 'i32', values.length)[1]), totals] }
    : totals;
  const [counts] = countRows(space, frames, [arg]);
  if (!counts.includes(0)) return stored;
  const [flags, nulls] = allocateArray(space, 'u8', counts.length);
  for (let row = 0; row < counts.length; row++) flags[row] = Number(counts[row] === 0);
  return { ...stored, nulls };
}

/**
 * The value in the row of each frame whose key is the greatest, or with a `sign` of -1 the least. As in Spark, the last
 * of the rows that tie wins. A queue holds the rows that no later one beats, so its first is the winner.
 */
export function extremesOfFrames(
  space: Workspace,
  { starts, ends }: Spans,
  [value, key]: TypedColumn[],
  sign: number,
): Column {
  const nulls = nullsOf(space, key.column);
  const words = valueWords(space, key, starts.length);
  const [queue, winners] = [newInts(space, starts.length), newInts(space, starts.length)];
  for (let row = 0, head = 0, tail = 0, reached = 0; row < winners.length; row++) {
    for (; reached < ends[row]; reached++) {
      if (nulls?.[reached]) continue;
      while (tail > head && sign * compareRows(words, reached, queue[tail - 1]) >= 0) tail--;
      queue[tail++] = reached;
    }
    while (head < tail && queue[head] < starts[row]) head++;
    winners[row] = head < tail ? queue[head] : -1;
  }
  return gather(space, value.column, winners);
}
