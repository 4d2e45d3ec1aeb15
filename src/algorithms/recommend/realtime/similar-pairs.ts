// Where pairs of similar items come from: an implicit model's vectors, or the user's own table.
import { KindlingError, suggest } from '../../../engine/core/common/errors.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import { isNumeric, typeName } from '../../../engine/data/columns/data-types.ts';
import { evenRanges, type Range } from '../../../engine/data/columns/partitioning.ts';
import { columnReader } from '../../../engine/data/columns/read.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import type { Batch, DataType, Table } from '../../../engine/data/columns/types.ts';
import { checkIdType, type IdIndex } from '../../../engine/data/ids/id-index.ts';
import { lookUpIds } from '../../../engine/data/ids/lookup.ts';
import type { IndexedRatings } from '../ratings/index-ratings.ts';
import { rowLengths, type RatingBlock } from '../ratings/ratings.ts';
import { FactorScorer } from '../scoring/factor-scorer.ts';
import { TopItems } from '../scoring/top-items.ts';
import type { FactorWeights } from '../scoring/weights.ts';
import { linkNeighbors, type Neighbors, type Pairs } from './neighbors.ts';
import type { RealtimeSettings } from './serving-model.ts';

type NeighborLimits = Pick<RealtimeSettings, 'minSimilarity' | 'minRatings' | 'maxNeighbors'>;

const ITEMS_PER_TASK = 2000;
const PAIR_COLUMNS = ['item', 'other', 'similarity'] as const;
type PairColumns = Record<(typeof PAIR_COLUMNS)[number], number>;

export function findPairColumns(table: Table): PairColumns {
  const names = table.schema.map(({ name }) => name);
  const [item, other, similarity] = PAIR_COLUMNS.map((wanted) => {
    const position = names.findIndex((name) => name.toLowerCase() === wanted);
    if (position >= 0) return position;
    throw new KindlingError(
      `The similarities need the columns item, other and similarity, but have no "${wanted}". ${suggest(wanted, names)}`,
    );
  });
  for (const column of [item, other]) checkIdType({ table, column });
  const { type } = table.schema[similarity];
  if (isNumeric(type)) return { item, other, similarity };
  throw new KindlingError(`The column similarity has the type ${typeName(type)}. Cast it to a double first.`);
}

const nearestTask = defineTask(
  'realtime.nearest',
  (
    task,
    { weights, byItem, limits }: { weights: FactorWeights; byItem: RatingBlock[]; limits: NeighborLimits },
    range: Range,
  ): Pairs => {
    const { heap } = task;
    const isEligible = Uint8Array.from(rowLengths(heap, byItem), (count) => Number(count >= limits.minRatings));
    const perItem = Math.min(limits.maxNeighbors, isEligible.length);
    const capacity = perItem * isEligible.subarray(range.start, range.end).reduce((total, flag) => total + flag, 0);
    const slices = [
      task.allocate('i32', capacity),
      task.allocate('i32', capacity),
      task.allocate('f64', capacity),
    ] as const;
    const [items, others, similarities] = slices.map((slice) => heap.view(slice));
    const scorer = new FactorScorer(task, weights);
    const top = new TopItems(heap, perItem, isEligible);
    const [cosines, scratch] = allocateArray(task, 'f32', isEligible.length);
    let count = 0;
    for (let item = range.start; item < range.end; item++) {
      task.checkCancelled();
      if (!isEligible[item] || !scorer.similarities(item, scratch)) continue;
      cosines[item] = -Infinity;
      for (const other of top.pick(scratch)) {
        if (cosines[other] < limits.minSimilarity) break;
        items[count] = item;
        others[count] = other;
        similarities[count++] = cosines[other];
      }
    }
    task.rows = count;
    return {
      items: subslice(slices[0], 0, count),
      others: subslice(slices[1], 0, count),
      similarities: subslice(slices[2], 0, count),
    };
  },
);

const readPairsTask = defineTask(
  'realtime.readPairs',
  (task, { index, columns, type }: { index: IdIndex; columns: PairColumns; type: DataType }, batch: Batch): Pairs => {
    const [values, similarities] = allocateArray(task, 'f64', batch.rows);
    const read = columnReader(task.heap, batch.columns[columns.similarity], type);
    for (let row = 0; row < batch.rows; row++) {
      values[row] = Number(read(row) ?? NaN);
      if (Number.isFinite(values[row])) continue;
      throw new KindlingError(
        `A similarity is ${String(read(row))}. Each must be a finite number: filter out the others.`,
      );
    }
    task.rows = batch.rows;
    const [items, others] = [columns.item, columns.other].map((column) =>
      lookUpIds(task, index, batch.columns[column]),
    );
    return { items, others, similarities };
  },
);

/** Compares each item that has enough ratings with every other, so its time grows with the square of the items. */
export function neighborsFromFactors(
  planner: Planner,
  weights: Block<FactorWeights>,
  { ratings: { byItem, itemCount }, items }: IndexedRatings,
  { minSimilarity, minRatings, maxNeighbors }: NeighborLimits,
): Block<Neighbors> {
  const shared = { weights, byItem, limits: { minSimilarity, minRatings, maxNeighbors } };
  const partitions = evenRanges(itemCount, Math.max(4, Math.ceil(itemCount / ITEMS_PER_TASK)));
  const pairs = planner.dataset({ name: 'Find similar items', task: nearestTask, shared, partitions });
  return linkNeighbors(planner, pairs, items.index, minSimilarity);
}

export function neighborsFromTable(
  planner: Planner,
  table: Table,
  index: Block<IdIndex>,
  limits: NeighborLimits,
): Block<Neighbors> {
  const columns = findPairColumns(table);
  const shared = { index, columns, type: table.schema[columns.similarity].type };
  const pairs = planner.dataset({
    name: 'Read similarities',
    task: readPairsTask,
    shared,
    partitions: table.partitions,
  });
  return linkNeighbors(planner, pairs, index, limits.minSimilarity);
}
