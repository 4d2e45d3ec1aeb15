import { is } from '../../core/common/options.ts';
import type { Block } from '../../core/driver/dataset.ts';
import { expectedBytesOf } from '../../core/driver/flow.ts';
import type { Planner } from '../../core/driver/job.ts';
import { tableSourceOf } from './table-source.ts';
import type { Table } from './types.ts';

/** A shuffle's cost is the product of its input and output partition counts. */
export const MAX_PARTITIONS = 4096;
export const PARTITION_COUNT = is.integer(1, MAX_PARTITIONS);

/** Even small data gets this many partitions, so that an example shows parallel work. */
const MIN_PARTITIONS = 4;
const MAX_DEFAULT_PARTITIONS = 256;
const ROWS_PER_PARTITION = 500_000;

/** How many partitions data of `size` gets: in rows, unless `sizePerPartition` is in another unit, such as bytes. */
export function defaultPartitionCount(size: number, sizePerPartition = ROWS_PER_PARTITION): number {
  const needed = Math.ceil(size / sizePerPartition);
  // A multiple of four keeps two or four executors equally busy.
  return Math.min(MAX_DEFAULT_PARTITIONS, Math.max(1, Math.ceil(needed / MIN_PARTITIONS)) * MIN_PARTITIONS);
}

const MAX_SOURCE_ROWS_PER_PARTITION = 1_000_000;

/** The driver keeps a record of each partition of each stage. */
const MAX_SOURCE_PARTITIONS = 50_000;

/** For generated rows, which need not fit in memory together, so that a partition of them stays small. */
export function sourcePartitionCount(rows: number): number {
  const needed = Math.min(MAX_SOURCE_PARTITIONS, Math.ceil(rows / MAX_SOURCE_ROWS_PER_PARTITION));
  return Math.max(defaultPartitionCount(rows), needed);
}

/** From `start` up to but not including `end`. */
export interface Range {
  start: number;
  end: number;
}

/** Divides `length` items into `parts` ranges whose sizes differ by at most one. */
export function evenRanges(length: number, parts: number): Range[] {
  const boundary = (part: number): number => Math.floor((length * part) / parts);
  return Array.from({ length: parts }, (_, part) => ({ start: boundary(part), end: boundary(part + 1) }));
}

/** Counts a table's rows. Unless its reader knows them, this computes any partition that is not cached. */
export async function rowsIn(planner: Planner, partitions: Table['partitions']): Promise<number> {
  const counts = tableSourceOf(partitions)?.rows ?? (await planner.summarize(partitions)).map(({ rows }) => rows);
  return counts.reduce((total, rows) => total + rows, 0);
}

/** One partition is computed first, and each later round extends that to this many times as many. */
const SCALE_UP_FACTOR = 4;

/** The rows of each of the first partitions, which are computed until they hold `minRows` or there are no more. */
export async function firstSizes(
  planner: Planner,
  partitions: readonly Block<{ rows: number }>[],
  minRows: number,
): Promise<number[]> {
  const sizes: number[] = [];
  for (let total = 0; sizes.length < partitions.length && total < minRows;) {
    const round = partitions.slice(sizes.length, Math.max(1, sizes.length * SCALE_UP_FACTOR));
    for (const { rows } of await planner.summarize(round)) {
      if (total < minRows) sizes.push(rows);
      total += rows;
    }
  }
  return sizes;
}

/** A table that is expected to be larger is read only when its rows are asked for, and never just to count them. */
const MAX_SMALL_TABLE_BYTES = 64 * 2 ** 20;

/** Whether blocks come from a large source. It goes by the data alone, so a plan may depend on it. */
export function isLarge(blocks: readonly Block[]): boolean {
  return expectedBytesOf(blocks) > MAX_SMALL_TABLE_BYTES;
}
