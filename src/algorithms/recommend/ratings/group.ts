// Groups ratings by user or by item in two stages. The first sorts each partition's positions into narrow bins of keys;
// the second has each block fetch the run of bins that gives it an equal share of the ratings. Positions cost 4 bytes
// a rating where a shuffled copy would cost 12, and this is the step at which memory peaks.
import type { Dataset, Lazy, Retention } from '../../../engine/driver/dataset.ts';
import type { Planner } from '../../../engine/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/executor/task.ts';
import type { Slice } from '../../../engine/memory/slice.ts';
import type { RatingBlock } from './ratings.ts';

const MOST_BINS = 4096;
const RATINGS_PER_BLOCK = 65_536;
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

interface BinnedEntries extends Entries {
  positions: Slice<'i32'>;
  binStarts: Slice<'i32'>;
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
  const keys = task.heap.view(entries.keys);
  const shift = binShift(keyCount);
  const binStarts = task.zeros('i32', Math.ceil(keyCount / 2 ** shift) + 1);
  const starts = task.heap.view(binStarts);
  for (let i = 0; i < keys.length; i++) if (keys[i] >= 0) starts[(keys[i] >> shift) + 1]++;
  for (let bin = 1; bin < starts.length; bin++) starts[bin] += starts[bin - 1];
  const positions = task.allocate('i32', starts[starts.length - 1]);
  const sorted = task.heap.view(positions);
  const next = starts.slice();
  for (let i = 0; i < keys.length; i++) if (keys[i] >= 0) sorted[next[keys[i] >> shift]++] = i;
  task.rows = keys.length;
  return { ...entries, positions, binStarts };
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

const gatherTask = defineTask('ratings.gather', (task, { binned, keyCount, blockCount }: GatherInput): RatingBlock => {
  const { heap, partition } = task;
  const binStarts = binned.map((entries) => heap.view(entries.binStarts));
  const bins = [partition, partition + 1].map((block) => binAtShare(binStarts, block / blockCount));
  const [firstRow, endRow] = bins.map((bin) => Math.min(keyCount, bin << binShift(keyCount)));
  const rows = endRow - firstRow;
  const positions = binned.map((entries, p) =>
    heap.view(entries.positions).subarray(binStarts[p][bins[0]], binStarts[p][bins[1]]),
  );

  // While the entries are placed, slot r + 1 is row r's cursor, which leaves it as the start of the next row.
  const offsets = task.zeros('i32', rows + 1);
  const cursors = heap.view(offsets).subarray(1);
  binned.forEach((entries, p) => countRows(cursors, firstRow, heap.view(entries.keys), positions[p]));
  let longestRow = 0;
  for (let row = 0; row < rows; row++) {
    const length = cursors[row];
    cursors[row] = task.rows;
    task.rows += length;
    longestRow = Math.max(longestRow, length);
  }
  const block = {
    firstRow,
    rows,
    longestRow,
    offsets,
    others: task.allocate('i32', task.rows),
    values: task.allocate('f32', task.rows),
  };
  binned.forEach((entries, p) => placeEntries(task, block, entries, positions[p]));
  return block;
});

function countRows(counts: Int32Array, firstRow: number, keys: Int32Array, positions: Int32Array): void {
  for (let i = 0; i < positions.length; i++) counts[keys[positions[i]] - firstRow]++;
}

function placeEntries(task: TaskContext, block: RatingBlock, entries: Entries, positions: Int32Array): void {
  task.checkCancelled();
  const { heap } = task;
  const { firstRow } = block;
  const { firstOther = 0 } = entries;
  const cursors = heap.view(block.offsets).subarray(1);
  const [placedOthers, placedValues] = [heap.view(block.others), heap.view(block.values)];
  const [keys, others] = [heap.view(entries.keys), heap.view(entries.others)];
  const values = entries.values && heap.view(entries.values);
  for (let i = 0; i < positions.length; i++) {
    const position = positions[i];
    const place = cursors[keys[position] - firstRow]++;
    placedOthers[place] = firstOther + others[position];
    placedValues[place] = values ? values[position] : 1;
  }
}
