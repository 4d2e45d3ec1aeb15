// Groups ratings by user or by item, with a shuffle. The first stage sorts each partition into narrow bins of keys; the
// second has each block fetch the run of bins that gives it an equal share of the ratings. Memory peaks here, so the
// shuffle holds only the bits of a key that its bin does not tell, and of an index only what its block does not.
import type { Dataset, Lazy, Retention } from '../../../engine/driver/dataset.ts';
import type { Planner } from '../../../engine/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/executor/task.ts';
import type { Heap } from '../../../engine/memory/heap.ts';
import type { Slice } from '../../../engine/memory/slice.ts';
import type { RatingBlock } from './ratings.ts';

const MOST_BINS = 2048;
const RATINGS_PER_BLOCK = 131_072;
const FEWEST_BLOCKS = 4;
const MOST_BLOCKS = 64;

/** Ratings in any order. One whose key is negative is left out. Without `values`, each is 1. */
export interface Entries {
  keys: Slice<'i32'>;
  others: Slice<'i32' | 'u16'>;
  /** Added to each of `others`. */
  firstOther?: number;
  values?: Slice<'u8' | 'i32' | 'f32' | 'f64'>;
}

interface BinnedEntries {
  binStarts: Slice<'i32'>;
  /** Each key, less the first of its bin. */
  keysInBin: Slice<'u8' | 'i32'>;
  others: Entries['others'];
  firstOther: number;
  values: Slice<'f32'>;
}

export interface Grouping {
  /** For the monitor, such as "ratings by user". */
  name: string;
  keyCount: number;
  blockCount: number;
  retention: Retention;
}

/** A power of two, so that the blocks divide evenly among the usual numbers of cores. */
export function defaultBlockCount(ratings: number): number {
  return Math.min(MOST_BLOCKS, Math.max(FEWEST_BLOCKS, 2 ** Math.ceil(Math.log2(ratings / RATINGS_PER_BLOCK))));
}

/** Within a row, ratings keep the order of `partitions`. */
export function groupEntries(
  planner: Planner,
  partitions: readonly Lazy<Entries>[],
  grouping: Grouping,
): Dataset<RatingBlock> {
  const name = `Sort ${grouping.name}`;
  const binned = planner.dataset({ name, task: binTask, shared: grouping.keyCount, partitions, retention: 'once' });
  return gatherBlocks(planner, binned, grouping);
}

/** The same ratings, grouped by the other side. */
export function transpose(
  planner: Planner,
  { blocks }: Dataset<RatingBlock>,
  grouping: Grouping,
): Dataset<RatingBlock> {
  const binned = planner.dataset({
    name: `Sort ${grouping.name}`,
    task: binByOtherTask,
    shared: grouping.keyCount,
    partitions: blocks,
    retention: 'once',
  });
  return gatherBlocks(planner, binned, grouping);
}

function gatherBlocks(planner: Planner, binned: Dataset<BinnedEntries>, grouping: Grouping): Dataset<RatingBlock> {
  const { name, keyCount, blockCount, retention } = grouping;
  const shared = { binned, keyCount, blockCount };
  return planner.dataset({ name: `Group ${name}`, task: gatherTask, shared, partitions: blockCount, retention });
}

/** A key's bin is the key shifted right by this. */
function binShift(keyCount: number): number {
  return Math.max(0, Math.ceil(Math.log2(keyCount / MOST_BINS)));
}

function binEntries(task: TaskContext, keyCount: number, entries: Entries): BinnedEntries {
  const shift = binShift(keyCount);
  const binStarts = task.zeros('i32', Math.ceil(keyCount / 2 ** shift) + 1);
  const starts = task.heap.view(binStarts);
  task.rows = countBins(starts, task.heap.view(entries.keys), shift);
  const binned = {
    binStarts,
    keysInBin: task.allocate(shift <= 8 ? 'u8' : 'i32', task.rows),
    others: task.allocate(entries.others.$slice, task.rows),
    firstOther: entries.firstOther ?? 0,
    values: task.allocate('f32', task.rows),
  };
  fillBins(task.heap, binned, entries, shift);
  return binned;
}

/** Writes where each bin starts, and gives the total. */
function countBins(starts: Int32Array, keys: Int32Array, shift: number): number {
  for (let i = 0; i < keys.length; i++) if (keys[i] >= 0) starts[(keys[i] >> shift) + 1]++;
  for (let bin = 1; bin < starts.length; bin++) starts[bin] += starts[bin - 1];
  return starts[starts.length - 1];
}

function fillBins(heap: Heap, binned: BinnedEntries, entries: Entries, shift: number): void {
  const cursors = heap.view(binned.binStarts).slice();
  const keys = heap.view(entries.keys);
  const others = heap.view(entries.others);
  const values = entries.values && heap.view(entries.values);
  const keysInBin = heap.view(binned.keysInBin);
  const binnedOthers = heap.view(binned.others);
  const binnedValues = heap.view(binned.values);
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if (key < 0) continue;
    const place = cursors[key >> shift]++;
    keysInBin[place] = key & ((1 << shift) - 1);
    binnedOthers[place] = others[i];
    binnedValues[place] = values ? values[i] : 1;
  }
}

const binTask = defineTask('ratings.bin', binEntries);

const binByOtherTask = defineTask('ratings.binByOther', (task, keyCount: number, block: RatingBlock) => {
  const others = task.allocate(block.rows <= 2 ** 16 ? 'u16' : 'i32', block.others.length);
  const rowOfEntry = task.heap.view(others);
  const offsets = task.heap.view(block.offsets);
  for (let row = 0; row < block.rows; row++) {
    for (let i = offsets[row], end = offsets[row + 1]; i < end; i++) rowOfEntry[i] = row;
  }
  return binEntries(task, keyCount, { keys: block.others, others, firstOther: block.firstRow, values: block.values });
});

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

interface GatherInput {
  binned: BinnedEntries[];
  keyCount: number;
  blockCount: number;
}

/** The bins `first` up to `end`. */
interface BinRun {
  first: number;
  end: number;
  shift: number;
}

const gatherTask = defineTask('ratings.gather', (task, { binned, keyCount, blockCount }: GatherInput): RatingBlock => {
  const { heap, partition } = task;
  const binStarts = binned.map((entries) => heap.view(entries.binStarts));
  const [first, end] = [partition, partition + 1].map((block) => binAtShare(binStarts, block / blockCount));
  const bins = { first, end, shift: binShift(keyCount) };
  const [firstRow, endRow] = [first, end].map((bin) => Math.min(keyCount, bin << bins.shift));
  const rows = endRow - firstRow;

  // While the entries are placed, slot r + 1 is row r's cursor, which leaves it as the start of the next row.
  const offsets = task.zeros('i32', rows + 1);
  const cursors = heap.view(offsets).subarray(1);
  for (const entries of binned) countRows(heap, cursors, entries, bins);
  let longestRow = 0;
  for (let row = 0; row < rows; row++) {
    const length = cursors[row];
    cursors[row] = task.rows;
    task.rows += length;
    longestRow = Math.max(longestRow, length);
  }
  const [others, values] = [task.allocate('i32', task.rows), task.allocate('f32', task.rows)];
  const block = { firstRow, rows, longestRow, offsets, others, values };
  for (const entries of binned) placeEntries(heap, block, entries, bins);
  return block;
});

function countRows(heap: Heap, counts: Int32Array, entries: BinnedEntries, { first, end, shift }: BinRun): void {
  const starts = heap.view(entries.binStarts);
  const keysInBin = heap.view(entries.keysInBin);
  for (let bin = first; bin < end; bin++) {
    const firstRowOfBin = (bin - first) << shift;
    for (let i = starts[bin], binEnd = starts[bin + 1]; i < binEnd; i++) counts[firstRowOfBin + keysInBin[i]]++;
  }
}

function placeEntries(heap: Heap, block: RatingBlock, entries: BinnedEntries, { first, end, shift }: BinRun): void {
  const { firstOther } = entries;
  const starts = heap.view(entries.binStarts);
  const keysInBin = heap.view(entries.keysInBin);
  const others = heap.view(entries.others);
  const values = heap.view(entries.values);
  const cursors = heap.view(block.offsets).subarray(1);
  const placedOthers = heap.view(block.others);
  const placedValues = heap.view(block.values);
  for (let bin = first; bin < end; bin++) {
    const firstRowOfBin = (bin - first) << shift;
    for (let i = starts[bin], binEnd = starts[bin + 1]; i < binEnd; i++) {
      const place = cursors[firstRowOfBin + keysInBin[i]]++;
      placedOthers[place] = firstOther + others[i];
      placedValues[place] = values[i];
    }
  }
}
