// Measures weights against held-out ratings, which are grouped by user and have negative numbers for new items.
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { viewBlock, type RatingBlock, type RatingBlocks, type Ratings } from '../ratings/ratings.ts';
import { Predictor } from '../scoring/predictor.ts';
import type { Weights } from '../scoring/weights.ts';

export interface ErrorMeasures {
  /** The root of the mean squared error of the predictions. */
  rmse: number;
  /** Their mean absolute error. */
  mae: number;
}

/** Of each user's top k, averaged over the users. */
export interface RankingMeasures {
  /** Hits count for 1 / log2(place + 1), as a share of the most that they could. */
  ndcg: number;
  /** Hits, as a share of k. */
  precision: number;
  /** Hits, as a share of the user's test items. */
  recall: number;
  /** The precision at each hit, summed and divided by the most hits that there could be. */
  map: number;
  /** The share of all items that are on anyone's list. */
  coverage: number;
}

interface MeasureTarget {
  weights: Block<Weights>;
  training: Ratings;
  heldOut: RatingBlocks;
}

interface MeasureInput {
  weights: Weights;
  byUser: RatingBlock[];
}

export async function measureErrors(
  planner: Planner,
  { weights, training, heldOut }: MeasureTarget,
): Promise<ErrorMeasures & { scored: number }> {
  const shared = { weights, byUser: training.byUser };
  const totals = await planner.summarize(
    planner.dataset({ name: 'Measure errors', task: errorsTask, shared, partitions: heldOut }),
  );
  const scored = sumOf(totals.map((total) => total.scored));
  const mean = (name: 'squares' | 'distances'): number => sumOf(totals.map((total) => total[name])) / scored;
  return { rmse: Math.sqrt(mean('squares')), mae: mean('distances'), scored };
}

const errorsTask = defineTask('model.errors', (task, { weights, byUser }: MeasureInput, block: RatingBlock) => {
  const predictor = new Predictor(task, weights, byUser);
  const [offsets, items, values] = viewBlock(task.heap, block);
  const totals = { scored: 0, squares: 0, distances: 0 };
  for (let row = 0; row < block.rows; row++) {
    task.checkCancelled();
    for (let i = offsets[row]; i < offsets[row + 1]; i++) {
      if (items[i] < 0) continue;
      const truth = weights.predicts === 'rating' ? values[i] : Number(values[i] > 0);
      const error = predictor.predict(block.firstRow + row, items[i]) - truth;
      totals.scored++;
      totals.squares += error * error;
      totals.distances += Math.abs(error);
    }
  }
  task.rows = items.length;
  return totals;
});

export async function measureRanking(
  planner: Planner,
  { weights, training, heldOut }: MeasureTarget,
  k: number,
): Promise<RankingMeasures> {
  const shared = { weights, byUser: training.byUser, k };
  const totals = planner.dataset({ name: 'Measure lists', task: rankingTask, shared, partitions: heldOut });
  const [measures] = await planner.summarize(
    planner.dataset({ name: 'Average the measures', task: averageTask, shared: totals, partitions: 1 }),
  );
  return measures;
}

interface RankingTotals extends Omit<RankingMeasures, 'coverage'> {
  users: number;
  isListed: Slice<'u8'>;
}

/** Marks the test items that the model knows as the user's, and returns the number of distinct ones, known or not. */
function markRelevant(testItems: Int32Array, user: number, relevantTo: Int32Array): number {
  const newItems = new Set<number>();
  let known = 0;
  for (const item of testItems) {
    if (item < 0) newItems.add(item);
    else if (relevantTo[item] !== user) {
      relevantTo[item] = user;
      known++;
    }
  }
  return known + newItems.size;
}

function addListMeasures(
  totals: RankingTotals,
  list: Int32Array,
  isHit: (item: number) => boolean,
  { relevant, k }: { relevant: number; k: number },
): void {
  const maxHits = Math.min(k, relevant);
  let [hits, gain, bestGain, precisions] = [0, 0, 0, 0];
  for (let place = 0; place < maxHits; place++) bestGain += 1 / Math.log2(place + 2);
  list.forEach((item, place) => {
    if (!isHit(item)) return;
    gain += 1 / Math.log2(place + 2);
    precisions += ++hits / (place + 1);
  });
  totals.ndcg += gain / bestGain;
  totals.precision += hits / k;
  totals.recall += hits / relevant;
  totals.map += precisions / maxHits;
}

const rankingTask = defineTask(
  'model.ranking',
  (task, { weights, byUser, k }: MeasureInput & { k: number }, block: RatingBlock): RankingTotals => {
    const { heap } = task;
    const predictor = new Predictor(task, weights, byUser);
    const [offsets, items] = viewBlock(heap, block);
    const everyone = Int32Array.from({ length: block.rows }, (_, row) => block.firstRow + row);
    const users = everyone.filter((_, row) => offsets[row + 1] > offsets[row]);
    const totals = {
      users: users.length,
      ndcg: 0,
      precision: 0,
      recall: 0,
      map: 0,
      isListed: task.zeros('u8', predictor.itemCount),
    };
    const isListed = heap.view(totals.isListed);
    const relevantTo = heap.view(task.allocate('i32', predictor.itemCount)).fill(-1);
    predictor.recommendToUsers(users, k, undefined, ({ user }, best) => {
      const row = user - block.firstRow;
      const relevant = markRelevant(items.subarray(offsets[row], offsets[row + 1]), user, relevantTo);
      for (const item of best) isListed[item] = 1;
      addListMeasures(totals, best, (item) => relevantTo[item] === user, { relevant, k });
    });
    task.rows = users.length;
    return totals;
  },
);

const averageTask = defineTask('model.averageRanking', (task, totals: RankingTotals[]): RankingMeasures => {
  const users = sumOf(totals.map((total) => total.users));
  const mean = (name: 'ndcg' | 'precision' | 'recall' | 'map'): number =>
    sumOf(totals.map((total) => total[name])) / users;
  const lists = totals.map((total) => task.heap.view(total.isListed));
  const listed = lists[0].filter((_, item) => lists.some((isListed) => isListed[item])).length;
  return {
    ndcg: mean('ndcg'),
    precision: mean('precision'),
    recall: mean('recall'),
    map: mean('map'),
    coverage: listed / lists[0].length,
  };
});
