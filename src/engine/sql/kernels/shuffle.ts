import { defineTask } from '../../core/executor/task.ts';
import { allocateCopy } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { concatBatches, sliceBatch, sumOf } from '../../data/columns/concat.ts';
import type { Range } from '../../data/columns/partitioning.ts';
import { valueReader } from '../../data/columns/read.ts';
import { scatter } from '../../data/columns/scatter.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch, DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import type { Bound } from '../bound.ts';
import { evaluateTyped } from '../codegen/evaluate.ts';
import { comparator } from '../values/ordering.ts';
import { hashRows } from '../vectors/hash.ts';
import { Rows } from '../vectors/rows.ts';
import { workspaceOf, type Workspace } from '../vectors/workspace.ts';
import type { Keys } from './sort.ts';

/** A map task's rows, in order of destination: partition `destinations[i]` gets the rows `offsets[i]` up to `offsets[i + 1]`. */
export interface ShuffleBatch extends Batch {
  /** Only those that get a row are listed. */
  destinations: Slice<'i32'>;
  offsets: Slice<'i32'>;
}

/** Replaces each row's destination with its place among the rows in order of destination. Gives where those end. */
function placeRows(ids: Int32Array, partitions: number): Int32Array {
  const next = new Int32Array(partitions + 1);
  for (let row = 0; row < ids.length; row++) next[ids[row] + 1]++;
  for (let id = 1; id < partitions; id++) next[id] += next[id - 1];
  for (let row = 0; row < ids.length; row++) ids[row] = next[ids[row]]++;
  return next.subarray(0, partitions);
}

/** Overwrites `ids`. */
function byDestination(space: Workspace, rows: Rows, ids: Slice<'i32'>, partitions: number): ShuffleBatch {
  const ends = placeRows(space.heap.view(ids), partitions);
  const used = [...ends.keys()].filter((id) => ends[id] > (id > 0 ? ends[id - 1] : 0));
  return {
    rows: rows.count,
    columns: rows.columns.map((column) => scatter(space, column.get(), ids)),
    destinations: allocateCopy(space, 'i32', used),
    offsets: allocateCopy(space, 'i32', [0, ...used.map((id) => ends[id])]),
  };
}

/** Partitions rows by the hash of their keys, or round robin if there are no keys. With `isById`, the key is the partition. */
export function writeShuffle(
  space: Workspace,
  rows: Rows,
  keys: readonly Bound[],
  partitions: number,
  isById = false,
): ShuffleBatch {
  const [ids, slice] = allocateArray(space, 'i32', rows.count);
  if (isById) {
    const [{ column, type }] = evaluateTyped(space, rows, keys);
    const idAt = valueReader(space.heap, column, type);
    for (let i = 0; i < ids.length; i++) ids[i] = idAt(i) as number;
  } else if (keys.length > 0) {
    const hashes = hashRows(space, evaluateTyped(space, rows, keys), rows.count);
    // The high bits choose the partition, so that the low bits still vary in that partition's hash tables.
    for (let i = 0; i < ids.length; i++) ids[i] = ((hashes[i] >>> 16) * partitions) >>> 16;
  } else for (let i = 0; i < ids.length; i++) ids[i] = (i + space.task.partition) % partitions;
  return byDestination(space, rows, slice, partitions);
}

/** Makes one map output of several neighbours. Each partition gets the same rows from it, in the same order. */
export const mergeShuffle = defineTask(
  'sql.mergeShuffle',
  (task, { types, partitions }: { types: DataType[]; partitions: number }, maps: ShuffleBatch[]): ShuffleBatch => {
    const space = workspaceOf(task);
    const rows = Rows.of(concatBatches(space, types, maps), types);
    task.rows = rows.count;
    const [ids, slice] = allocateArray(space, 'i32', rows.count);
    let first = 0;
    for (const map of maps) {
      const offsets = space.heap.view(map.offsets);
      space.heap.view(map.destinations).forEach((id, i) => ids.fill(id, first + offsets[i], first + offsets[i + 1]));
      first += map.rows;
    }
    return byDestination(space, rows, slice, partitions);
  },
);

/** The rows for some partitions, by default this task's, from every map output, in order of map partition. */
export function readShuffle(
  space: Workspace,
  maps: readonly ShuffleBatch[],
  types: readonly DataType[],
  { start, end }: Range = { start: space.task.partition, end: space.task.partition + 1 },
): Batch {
  return concatBatches(
    space,
    types,
    maps.flatMap((map) => {
      const [destinations, offsets] = [space.heap.view(map.destinations), space.heap.view(map.offsets)];
      let from = 0;
      while (from < destinations.length && destinations[from] < start) from++;
      let to = from;
      while (to < destinations.length && destinations[to] < end) to++;
      return from === to ? [] : sliceBatch(map, offsets[from], offsets[to]);
    }),
  );
}

const SAMPLES_PER_RANGE = 32;

/**
 * This task's range of a global sort, cut from sorted runs. Every task takes the same evenly spaced sample of the
 * runs, so all agree on the range boundaries without a stage to choose them.
 */
export function readRange(
  space: Workspace,
  runs: readonly Batch[],
  types: readonly DataType[],
  keys: Keys,
  ranges: number,
  roundsUp = false,
): Batch {
  const comparators = keys.map((key) => comparator(key.expression.type, key.descending, key.nullsFirst));
  const compare = (a: Value[], b: Value[]): number =>
    comparators.reduce((order, next, i) => order || next(a[i], b[i]), 0);
  const keyReaders = runs.map((run) => {
    const readers = keys.map(({ expression: { id, type } }) => valueReader(space.heap, run.columns[id], type));
    return (row: number): Value[] => readers.map((valueAt) => valueAt(row));
  });
  const spacing = Math.ceil(sumOf(runs.map((run) => run.rows)) / (ranges * SAMPLES_PER_RANGE)) || 1;
  const sample = runs
    .flatMap((run, i) => Array.from({ length: Math.ceil(run.rows / spacing) }, (_, j) => keyReaders[i](j * spacing)))
    .sort(compare);

  const startOfRange = (range: number, run: number): number => {
    if (range === 0) return 0;
    const boundary = sample[(roundsUp ? Math.ceil : Math.floor)((sample.length * range) / ranges)];
    if (!boundary) return runs[run].rows;
    let [low, high] = [0, runs[run].rows];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compare(keyReaders[run](middle), boundary) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  const { partition } = space.task;
  return concatBatches(
    space,
    types,
    runs.map((run, i) => sliceBatch(run, startOfRange(partition, i), startOfRange(partition + 1, i))),
  );
}
