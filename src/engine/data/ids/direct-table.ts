import type { Procedure } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { numbersOf } from '../columns/read.ts';
import { allocateArray } from '../columns/scratch.ts';
import type { Column } from '../columns/types.ts';
import { countRead, groupForTasks, type IdColumn } from './id-columns.ts';
import type { IdStatistics } from './id-statistics.ts';
import { idKernels } from './kernels.ts';
import { isMember, rankedSetLength, rankMembers, rankOf, type RankedSet } from './ranked-set.ts';

/** The `span` integers from `min`, among which all ids lie. */
interface IdRange {
  min: number;
  span: number;
  /** That of the ids. */
  encoding: 'i32' | 'f64';
}

/** An id's index is the rank of `id - min` in `present`. */
export interface DirectLookup extends IdRange {
  method: 'direct';
  present: RankedSet;
}

interface DirectIndex {
  count: number;
  ids: Column;
  lookup: DirectLookup;
}

/** A direct table may have this many entries, of two bits each, for each row read, plus `SPARE_ENTRIES`. */
const ENTRIES_PER_ROW = 16;
const SPARE_ENTRIES = 2 ** 20;
const MAX_ENTRIES = 2 ** 30;

/** The range of ids that are dense enough for a direct table. */
export function denseRange({ rows, min, max, encoding }: IdStatistics): IdRange | undefined {
  const isDense = encoding !== 'i64' && max - min < Math.min(MAX_ENTRIES, rows * ENTRIES_PER_ROW + SPARE_ENTRIES);
  return isDense ? { min, span: max - min + 1, encoding } : undefined;
}

/** Calls `use` with a column as 32-bit integers, and the one that stands for `min`. No other value lands in the range. */
function withIntegers(
  task: TaskContext,
  column: Column,
  { min, span, encoding }: IdRange,
  use: (integers: Slice, first: number) => void,
): void {
  if (encoding === 'i32' && column.encoding === 'plain' && column.values.$slice === 'i32')
    return use(column.values, min);
  const values = numbersOf(task.heap, column);
  const [entries, slice] = allocateArray(task, 'i32', values.length);
  for (let row = 0; row < values.length; row++) {
    const entry = values[row] - min;
    entries[row] = entry >= 0 && entry < span ? entry : -1;
  }
  use(slice, 0);
  task.free(slice);
}

function markIds(task: TaskContext, lookup: DirectLookup, columns: IdColumn[]): void {
  for (const { column } of columns.filter(({ rows }) => rows > 0)) {
    withIntegers(task, column, lookup, ({ offset, length }, first) =>
      idKernels(task.heap).addIntegers(offset, length, first, lookup.present.offset),
    );
  }
}

const markTask = defineTask('ids.mark', (task, lookup: DirectLookup, columns: IdColumn[]): void => {
  countRead(task, columns);
  markIds(task, lookup, columns);
});

function widen(task: TaskContext, entries: Slice<'i32'>, min: number): Slice<'f64'> {
  const narrow = task.heap.view(entries);
  const [ids, slice] = allocateArray(task, 'f64', narrow.length);
  for (let index = 0; index < ids.length; index++) ids[index] = min + narrow[index];
  return slice;
}

function numberMarks(task: TaskContext, lookup: DirectLookup): DirectIndex {
  const { present, min, encoding } = lookup;
  const values = encoding === 'i32' ? rankMembers(task, present, min) : widen(task, rankMembers(task, present), min);
  return { count: values.length, ids: { encoding: 'plain', values }, lookup };
}

const numberTask = defineTask('ids.number', (task, lookup: DirectLookup): DirectIndex => {
  const index = numberMarks(task, lookup);
  task.rows = index.count;
  return index;
});

/** Indexes dense integers, with a bit for each one in their range. */
export async function indexByDirectTable(
  procedure: Procedure,
  columns: IdColumn[],
  range: IdRange,
): Promise<DirectIndex> {
  const present = await procedure.zeros('i32', rankedSetLength(range.span));
  const lookup: DirectLookup = { method: 'direct', ...range, present };
  await procedure.stage({ name: 'Mark the ids', task: markTask, shared: lookup, partitions: groupForTasks(columns) });
  const [index] = await procedure.stage({ name: 'Number the ids', task: numberTask, shared: lookup, partitions: 1 });
  return index;
}

/** As `indexByDirectTable`, within one task. */
export function indexDirectlyInTask(task: TaskContext, columns: IdColumn[], range: IdRange): DirectIndex {
  const lookup: DirectLookup = { method: 'direct', ...range, present: task.zeros('i32', rankedSetLength(range.span)) };
  markIds(task, lookup, columns);
  return numberMarks(task, lookup);
}

/** Gives a function from an integer to its index, or to -1. */
export function directFinder(heap: Heap, { min, span, present }: DirectLookup): (id: number) => number {
  const set = heap.view(present);
  return (id) => (id >= min && id - min < span && isMember(set, id - min) ? rankOf(set, id - min) : -1);
}

/** Writes the index of each of a column's integers, or -1. */
export function lookUpDirectly(task: TaskContext, lookup: DirectLookup, column: Column, indices: Slice<'i32'>): void {
  withIntegers(task, column, lookup, ({ offset, length }, first) =>
    idKernels(task.heap).findRanks(offset, length, first, lookup.present.offset, lookup.span, indices.offset),
  );
}
