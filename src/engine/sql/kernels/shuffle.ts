import { concatBatches, sliceBatch, sumOf } from '../../data/columns/concat.ts';
import { valueReader } from '../../data/columns/read.ts';
import type { Batch, DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import type { Bound } from '../bound.ts';
import { evaluateTyped } from '../codegen/evaluate.ts';
import { comparator } from '../values/ordering.ts';
import { orderByGroup } from '../vectors/group.ts';
import { hashRows } from '../vectors/hash.ts';
import type { Rows } from '../vectors/rows.ts';
import { newInts, type Workspace } from '../vectors/workspace.ts';
import type { Keys } from './sort.ts';

/** A map task's rows, in order of destination: partition p gets the rows `offsets[p]` up to `offsets[p + 1]`. */
export interface ShuffleBatch extends Batch {
  offsets: number[];
}

/** Partitions rows by the hash of their keys, or round robin if there are no keys. */
export function writeShuffle(space: Workspace, rows: Rows, keys: readonly Bound[], partitions: number): ShuffleBatch {
  const ids =
    keys.length > 0 ? hashRows(space, evaluateTyped(space, rows, keys), rows.count) : newInts(space, rows.count);
  // The high bits choose the partition, so that the low bits still vary in that partition's hash tables.
  if (keys.length > 0) for (let i = 0; i < ids.length; i++) ids[i] = ((ids[i] >>> 16) * partitions) >>> 16;
  else for (let i = 0; i < ids.length; i++) ids[i] = (i + space.task.partition) % partitions;
  const offsets = new Int32Array(partitions + 1);
  const order = orderByGroup(space, { ids, count: partitions }, offsets);
  return { ...rows.pick(space, order).toBatch(), offsets: Array.from(offsets) };
}

/** This task's rows from every map output, in order of map partition. */
export function readShuffle(space: Workspace, maps: readonly ShuffleBatch[], types: readonly DataType[]): Batch {
  const { partition } = space.task;
  return concatBatches(
    space,
    types,
    maps.map((map) => sliceBatch(map, map.offsets[partition], map.offsets[partition + 1])),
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
    if (range === ranges) return runs[run].rows;
    const boundary = sample[Math.floor((sample.length * range) / ranges)];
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
