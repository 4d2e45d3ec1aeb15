// Groups ratings by user or by item, with a shuffle. The first stage sorts each partition into bins of keys, and the
// second has each block fetch the run of bins that gives it an equal share of the ratings.
import type { Dataset, Lazy, Retention } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import { kernelsOf } from '../kernels.ts';
import { binEntries, binShift, countBins, shareOfBins, type BinnedEntries, type Entries } from './bins.ts';
import type { RatingBlock, RatingBlocks } from './ratings.ts';

const RATINGS_PER_BLOCK = 131_072;
/** Smaller blocks are worth their tasks until there is one for each of this many cores. */
const MIN_RATINGS_PER_BLOCK = 65_536;
export const BLOCKS_FOR_ALL_CORES = 16;
const MIN_BLOCKS = 4;
const MAX_BLOCKS = 64;
const WAVES = 4;
/**
 * A sample keeps its table's partition count. Deciding by that count makes a sample run the same stages as its table,
 * so that its memory use predicts the table's.
 */
const MIN_LARGE_TABLE_PARTITIONS = 8;

interface Grouping {
  /** For the monitor, such as "ratings by user". */
  name: string;
  keyCount: number;
  blockCount: number;
  retention: Retention;
}

/** A power of two, so that the blocks divide evenly among the usual numbers of cores. */
export function defaultBlockCount(ratings: number): number {
  const blocksOf = (size: number, most: number): number => Math.min(most, 2 ** Math.ceil(Math.log2(ratings / size)));
  return Math.max(
    MIN_BLOCKS,
    blocksOf(MIN_RATINGS_PER_BLOCK, BLOCKS_FOR_ALL_CORES),
    blocksOf(RATINGS_PER_BLOCK, MAX_BLOCKS),
  );
}

/** Within a row, ratings keep the order of `partitions`. */
export function groupEntries(planner: Planner, partitions: readonly Lazy<Entries>[], grouping: Grouping): RatingBlocks {
  const name = `Sort ${grouping.name}`;
  const binned = planner.dataset({ name, task: binTask, shared: grouping.keyCount, partitions, retention: 'once' });
  return gatherBlocks(planner, binned, grouping);
}

/**
 * The same ratings, grouped by the other side. A large shuffle runs in consecutive waves, so that only part of it is in
 * memory at once beside the two groupings.
 */
export function transpose(
  planner: Planner,
  partitions: RatingBlocks,
  grouping: Grouping,
  tablePartitions = 0,
): RatingBlocks {
  const { name, keyCount, blockCount } = grouping;
  const isLarge = blockCount >= MAX_BLOCKS || tablePartitions >= MIN_LARGE_TABLE_PARTITIONS;
  const waves = isLarge && blockCount % WAVES === 0 ? WAVES : 1;
  const counts =
    waves > 1
      ? planner.dataset({ name: `Count ${name}`, task: countOthersTask, shared: keyCount, partitions })
      : undefined;
  let blocks: RatingBlocks = [];
  for (let wave = 0; wave < waves; wave++) {
    const shared = { keyCount, counts, wave, waves, after: blocks };
    const binned = planner.dataset({
      name: `Sort ${name}`,
      task: binByOtherTask,
      shared,
      partitions,
      retention: 'once',
    });
    blocks = [...blocks, ...gatherBlocks(planner, binned, { ...grouping, blockCount: blockCount / waves })];
  }
  return blocks;
}

/** The second stage of a grouping. */
export function gatherBlocks(planner: Planner, binned: Dataset<BinnedEntries>, grouping: Grouping): RatingBlocks {
  const { name, keyCount, blockCount, retention } = grouping;
  const shared = { binned, keyCount, blockCount };
  return planner.dataset({ name: `Group ${name}`, task: gatherTask, shared, partitions: blockCount, retention }).blocks;
}

const binTask = defineTask('ratings.bin', (task, keyCount: number, entries: Entries) =>
  binEntries(task, entries, keyCount),
);

const countOthersTask = defineTask('ratings.countOthers', (task, keyCount: number, { others }: RatingBlock) =>
  countBins(task, others, keyCount),
);

interface Wave {
  keyCount: number;
  /** For each partition, the result of `countBins`. Absent if there is a single wave. */
  counts: Slice<'i32'>[] | undefined;
  wave: number;
  waves: number;
  /** The earlier waves' blocks. They are never read, and only make this wave depend on them. */
  after: RatingBlock[];
}

const binByOtherTask = defineTask(
  'ratings.binByOther',
  (task, { keyCount, counts, wave, waves }: Wave, block: RatingBlock) => {
    const [rowOfEntry, others] = allocateArray(task, block.rows <= 2 ** 16 ? 'u16' : 'i32', block.others.length);
    const offsets = task.heap.view(block.offsets);
    for (let row = 0; row < block.rows; row++) {
      for (let i = offsets[row], end = offsets[row + 1]; i < end; i++) rowOfEntry[i] = row;
    }
    const entries = { keys: block.others, others, firstOther: block.firstRow, values: block.values };
    if (!counts) return binEntries(task, entries, keyCount);
    const binStarts = counts.map((starts) => task.heap.view(starts));
    return binEntries(task, entries, keyCount, counts[task.partition], shareOfBins(binStarts, wave, waves));
  },
);

interface GatherInput {
  binned: BinnedEntries[];
  keyCount: number;
  blockCount: number;
}

const gatherTask = defineTask('ratings.gather', (task, { binned, keyCount, blockCount }: GatherInput): RatingBlock => {
  const { heap, partition } = task;
  const binStarts = binned.map((entries) => heap.view(entries.binStarts));
  const { start, end } = shareOfBins(binStarts, partition, blockCount);
  const shift = binShift(keyCount);
  const [firstRow, endRow] = [start, end].map((bin) => Math.min(keyCount, (binned[0].firstBin + bin) << shift));
  const rows = endRow - firstRow;
  const kernels = kernelsOf(heap);

  // While the entries are placed, slot r + 1 is row r's cursor, which leaves it as the start of the next row.
  const offsets = task.zeros('i32', rows + 1);
  const cursors = subslice(offsets, 1);
  const runOf = (entries: BinnedEntries) =>
    [cursors.offset, subslice(entries.binStarts, start).offset, end - start, shift, entries.keysInBin.offset] as const;
  for (const entries of binned) kernels.countRows(...runOf(entries));
  const { total, maxRowLength } = lengthsToStarts(heap.view(cursors));
  const placed = { others: task.allocate('i32', total), values: task.allocate('f32', total) };
  for (const entries of binned) {
    const { others, firstOther, values } = entries;
    kernels.fillRows(
      ...runOf(entries),
      others.offset,
      others.$slice === 'u16',
      firstOther,
      values.offset,
      placed.others.offset,
      placed.values.offset,
    );
  }
  task.rows = total;
  return { firstRow, rows, maxRowLength, offsets, ...placed };
});

function lengthsToStarts(rows: Int32Array): { total: number; maxRowLength: number } {
  let total = 0;
  let maxRowLength = 0;
  for (let row = 0; row < rows.length; row++) {
    const length = rows[row];
    rows[row] = total;
    total += length;
    maxRowLength = Math.max(maxRowLength, length);
  }
  return { total, maxRowLength };
}
