import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { gather } from '../../../engine/data/columns/gather.ts';
import { withPlainNumbers } from '../../../engine/data/columns/plain-numbers.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import type { Table, Batch } from '../../../engine/data/columns/types.ts';
import { indexIds, type IdIndex } from '../../../engine/data/ids/id-index.ts';
import { lookUpIds } from '../../../engine/data/ids/lookup.ts';
import type { Entries } from '../ratings/bins.ts';
import { findRatingColumns, namesPresent, type RatingColumns } from '../ratings/columns.ts';
import { groupEntries } from '../ratings/group.ts';
import { entriesOf } from '../ratings/index-ratings.ts';
import type { RatingBlocks } from '../ratings/ratings.ts';
import { ratingStatistics } from '../ratings/statistics.ts';
import { measureErrors, measureRanking, type ErrorMeasures, type RankingMeasures } from './measures.ts';
import type { Model } from './model.ts';

export type Measures = ErrorMeasures & RankingMeasures;

export interface Evaluation extends Measures {
  /** The test rows whose user and item were both in training. `rmse` and `mae` cover these. */
  scored: number;
  /** The other test rows. */
  unknown: number;
  /** The errors of predicting from biases alone, and the ranking measures of listing the most popular items. */
  baseline: Measures;
}

export const evaluate = defineOperator(
  'evaluate',
  async (job, [modelPlan, testPlan]: [Plan<Model>, Plan<Table>], { k }: { k: number }): Promise<Evaluation> => {
    const [model, test] = await Promise.all([job.lower(modelPlan), job.lower(testPlan)]);
    const table = withPlainNumbers(job, test);
    const { ratings: training, names } = model;
    // A model that was trained without ratings takes every test row as a like, as it did every training row.
    const found = findRatingColumns(table, namesPresent(table.schema, names));
    const columns = { ...found, rating: names.ratingCol === undefined ? undefined : found.rating };
    if (names.ratingCol !== undefined && columns.rating === undefined) {
      throw new KindlingError(`The test data has no column "${names.ratingCol}", which held the ratings in training.`);
    }
    const { count } = await ratingStatistics(job, table, columns.rating);
    if (count === 0) throw new KindlingError('There is nothing to evaluate on: the test data has no rows.');
    const subject = { training, heldOut: groupHeldOut(job, table, columns, model) };
    const { scored, ...errors } = await measureErrors(job, { ...subject, weights: model.rater });
    if (scored === 0) {
      throw new KindlingError(
        `None of the ${count} test rows has both a user and an item that were in training, so there is nothing to ` +
          'measure. Split by row or within each user, not into different users.',
      );
    }
    const [ranking, { rmse, mae }, popular] = await Promise.all([
      measureRanking(job, { ...subject, weights: model.ranker }, k),
      measureErrors(job, { ...subject, weights: model.biases }),
      measureRanking(job, { ...subject, weights: model.popularity }, k),
    ]);
    return { ...errors, ...ranking, scored, unknown: count - scored, baseline: { rmse, mae, ...popular } };
  },
);

/**
 * Groups the test rows of the model's users. Each item unseen in training gets its own negative number, so that, like a
 * known item, it counts as relevant once however often a user rated it.
 */
function groupHeldOut(planner: Planner, table: Table, columns: RatingColumns, model: Model): RatingBlocks {
  const unknown = planner.dataset({
    name: 'Find the new items',
    task: unknownTask,
    shared: { column: columns.item, items: model.items.index },
    partitions: table.partitions,
  });
  const source = { table: { schema: [table.schema[columns.item]], partitions: unknown.blocks }, column: 0 };
  const { blocks } = entriesOf(planner, table, columns, model);
  const numbered = planner.dataset({
    name: 'Number the new items',
    task: numberTask,
    shared: { column: columns.item, newItems: indexIds(planner, 'Index the new item ids', [source]).index },
    partitions: table.partitions.map((batch, i) => ({ batch, entries: blocks[i] })),
    retention: 'once',
  });
  return groupEntries(planner, numbered.blocks, {
    name: 'test ratings by user',
    keyCount: model.ratings.userCount,
    blockCount: model.ratings.byUser.length,
    retention: 'job',
  });
}

const unknownTask = defineTask(
  'model.newItems',
  (task, { column, items }: { column: number; items: IdIndex }, batch: Batch): Batch => {
    const ids = batch.columns[column];
    const nulls = ids.nulls && task.heap.view(ids.nulls);
    const found = task.heap.view(lookUpIds(task, items, ids));
    const [unknownRows] = allocateArray(task, 'i32', (task.rows = batch.rows));
    let rows = 0;
    for (let row = 0; row < batch.rows; row++) if (found[row] < 0 && !nulls?.[row]) unknownRows[rows++] = row;
    return { rows, columns: [gather(task, ids, unknownRows.subarray(0, rows))] };
  },
);

const numberTask = defineTask(
  'model.numberNewItems',
  (task, { column, newItems }: { column: number; newItems: IdIndex }, own: { batch: Batch; entries: Entries }) => {
    const others = lookUpIds(task, newItems, own.batch.columns[column]);
    const [numbers, known] = [task.heap.view(others), task.heap.view(own.entries.others)];
    // Numbered from -2 down, since a lookup returns -1 for a null id.
    for (let row = 0; row < numbers.length; row++) numbers[row] = known[row] >= 0 ? known[row] : -2 - numbers[row];
    task.rows = numbers.length;
    return { ...own.entries, others };
  },
);
