import type { Table } from '../../../engine/data/columns/types.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { defineOperator, type Plan } from '../../../engine/core/plan/plan.ts';
import { findRatingColumns, namesPresent } from '../ratings/columns.ts';
import { surveyRatings } from '../ratings/survey.ts';
import { groupHeldOut } from './held-out.ts';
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
    const [model, table] = await Promise.all([job.lower(modelPlan), job.lower(testPlan)]);
    const { ratings: training, names } = model;
    // A model that was trained without ratings takes every test row as a like, as it did every training row.
    const found = findRatingColumns(table, namesPresent(table.schema, names));
    const columns = { ...found, rating: names.ratingCol === undefined ? undefined : found.rating };
    if (names.ratingCol !== undefined && columns.rating === undefined) {
      throw new KindlingError(`The test data has no column "${names.ratingCol}", which held the ratings in training.`);
    }
    const { count } = await surveyRatings(job, table, columns.rating);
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
