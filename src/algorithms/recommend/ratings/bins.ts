// The map side of grouping: each partition sorts its ratings into narrow bins of keys. Memory peaks here, so the copy
// stores only a key's offset within its bin.
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { allocateCopy } from '../../../engine/core/memory/heap.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import type { Range } from '../../../engine/data/columns/partitioning.ts';
import { kernelsOf } from '../kernels.ts';

const MAX_BINS = 2048;
/** In the order of the kernels' enum. */
const VALUE_TYPES = [undefined, 'u8', 'i32', 'f32', 'f64'];

/** Ratings in any order. One whose key is negative is left out. Without `values`, each is 1. */
export interface Entries {
  keys: Slice<'i32'>;
  others: Slice<'i32' | 'u16'>;
  /** Added to each of `others`. */
  firstOther?: number;
  values?: Slice<'u8' | 'i32' | 'f32' | 'f64'>;
}

export interface BinnedEntries {
  firstBin: number;
  binStarts: Slice<'i32'>;
  /** Each key's offset from the first key of its bin. */
  keysInBin: Slice<'u8' | 'i32'>;
  others: Entries['others'];
  firstOther: number;
  values: Slice<'f32'>;
}

/** A key's bin is the key shifted right by this. */
export function binShift(keyCount: number): number {
  return Math.max(0, Math.ceil(Math.log2(keyCount / MAX_BINS)));
}

/** Where each bin would start if the keys were sorted, and then their total. */
export function countBins(task: TaskContext, keys: Slice<'i32'>, keyCount: number): Slice<'i32'> {
  const shift = binShift(keyCount);
  const binStarts = task.zeros('i32', Math.ceil(keyCount / 2 ** shift) + 1);
  const starts = task.heap.view(binStarts);
  kernelsOf(task.heap).countBins(subslice(binStarts, 1).offset, keys.offset, keys.length, shift);
  for (let bin = 1; bin < starts.length; bin++) starts[bin] += starts[bin - 1];
  return binStarts;
}

/**
 * Sorts the entries that belong in `bins`, and drops the rest. `counted` is the result of `countBins` for all entries.
 */
export function binEntries(
  task: TaskContext,
  entries: Entries,
  keyCount: number,
  counted = countBins(task, entries.keys, keyCount),
  bins: Range = { start: 0, end: counted.length - 1 },
): BinnedEntries {
  const shift = binShift(keyCount);
  const starts = task.heap.view(counted).subarray(bins.start, bins.end + 1);
  const binStarts = task.allocate('i32', starts.length);
  task.heap.view(binStarts).set(starts.map((start) => start - starts[0]));
  task.rows = task.heap.view(binStarts)[binStarts.length - 1];
  const binned = {
    firstBin: bins.start,
    binStarts,
    keysInBin: task.allocate(shift <= 8 ? 'u8' : 'i32', task.rows),
    others: task.allocate(entries.others.$slice, task.rows),
    firstOther: entries.firstOther ?? 0,
    values: task.allocate('f32', task.rows),
  };
  fillBins(task, binned, entries, shift);
  return binned;
}

function fillBins(task: TaskContext, binned: BinnedEntries, { keys, others, values }: Entries, shift: number): void {
  const cursors = allocateCopy(task, 'i32', task.heap.view(binned.binStarts).subarray(0, -1));
  kernelsOf(task.heap).fillBins(
    cursors.offset,
    binned.firstBin,
    cursors.length,
    shift,
    keys.length,
    keys.offset,
    others.offset,
    others.$slice === 'u16',
    values?.offset ?? 0,
    VALUE_TYPES.indexOf(values?.$slice),
    binned.keysInBin.offset,
    binned.others.offset,
    binned.values.offset,
  );
}

/** The bins of the `part`-th of `parts` equal shares of the entries. `binStarts` has an array for each partition. */
export function shareOfBins(binStarts: Int32Array[], part: number, parts: number): Range {
  return { start: binAtShare(binStarts, part / parts), end: binAtShare(binStarts, (part + 1) / parts) };
}

/** The first bin with at least `share` of all the entries before it. */
function binAtShare(binStarts: Int32Array[], share: number): number {
  const entriesBefore = (bin: number): number => binStarts.reduce((total, starts) => total + starts[bin], 0);
  let low = 0;
  let high = binStarts[0].length - 1;
  if (share === 1) return high;
  const wanted = share * entriesBefore(high);
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entriesBefore(middle) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}
