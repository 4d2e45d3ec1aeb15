import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import { viewBlock, rowLengths, type RatingBlock, type Ratings } from '../ratings/ratings.ts';
import { ITEM_DAMPING, USER_DAMPING, type Biases, type FactorWeights } from '../scoring/weights.ts';

const BIAS_ITERATIONS = 8;

/** Predicts mean + the user's bias + the item's bias, fitted by alternating least squares (Koren, 2010). */
export function trainBiases(planner: Planner, ratings: Ratings): Block<FactorWeights> {
  return planner.procedure('Biases', fitBiases, ratings, ratings.retention);
}

/** Scores an item by its ratings per user, which is the share of users who rated it if none did so twice. */
export function trainPopularity(
  planner: Planner,
  { byItem, userCount, itemCount, retention }: Ratings,
): Block<FactorWeights> {
  const shared = { byItem, userCount, itemCount };
  return planner.dataset({ name: 'Find the popular items', task: popularityTask, shared, partitions: 1, retention })
    .blocks[0];
}

export function withoutFactors(
  biases: Biases,
): Pick<FactorWeights, 'kind' | 'rank' | 'userFactors' | 'itemFactors' | 'biases'> {
  const none = subslice(biases.items, 0, 0);
  return { kind: 'factors', rank: 0, userFactors: none, itemFactors: none, biases };
}

interface PopularityInput {
  byItem: RatingBlock[];
  userCount: number;
  itemCount: number;
}

const popularityTask = defineTask(
  'popularity.count',
  (task, { byItem, userCount, itemCount }: PopularityInput): FactorWeights => {
    const [shares, items] = allocateArray(task, 'f32', itemCount);
    rowLengths(task.heap, byItem).forEach((ratings, item) => (shares[item] = ratings / userCount));
    task.rows = itemCount;
    return { ...withoutFactors({ mean: 0, items }), predicts: 'preference', losses: [] };
  },
);

async function fitBiases(procedure: Procedure, ratings: Ratings): Promise<FactorWeights> {
  const { mean, min, max } = ratings.scale;
  const users = await procedure.zeros('f32', ratings.userCount);
  const items = procedure.allocate('f32', ratings.itemCount);
  const losses: number[] = [];
  for (let iteration = 1; iteration <= BIAS_ITERATIONS; iteration++) {
    const itemSums = await procedure.stage({
      name: 'Fit item biases',
      task: biasTask,
      shared: { own: items, other: users, mean, damping: ITEM_DAMPING },
      partitions: ratings.byItem,
    });
    const userSums = await procedure.stage({
      name: 'Fit user biases',
      task: biasTask,
      shared: { own: users, other: items, mean, damping: USER_DAMPING },
      partitions: ratings.byUser,
    });
    const loss =
      (sumOf(userSums.map((sums) => sums.objective)) + sumOf(itemSums.map((sums) => sums.penalty))) / ratings.count;
    losses.push(loss);
    procedure.reportIteration(iteration, { loss });
  }
  return { ...withoutFactors({ mean, users, items }), predicts: 'rating', range: [min, max], losses };
}

interface BiasInput {
  own: Slice<'f32'>;
  other: Slice<'f32'>;
  mean: number;
  damping: number;
}

const biasTask = defineTask('biases.fit', (task, { own, other, mean, damping }: BiasInput, block: RatingBlock) => {
  const { heap } = task;
  const [ownBiases, otherBiases] = [heap.view(own), heap.view(other)];
  const [offsets, others, values] = viewBlock(heap, block);
  let objective = 0;
  let penalty = 0;
  for (let row = 0; row < block.rows; row++) {
    let total = 0;
    for (let i = offsets[row], end = offsets[row + 1]; i < end; i++) {
      const residual = values[i] - mean - otherBiases[others[i]];
      total += residual;
      objective += residual * residual;
    }
    const bias = total / (damping + offsets[row + 1] - offsets[row]);
    ownBiases[block.firstRow + row] = bias;
    objective -= bias * total;
    penalty += damping * bias * bias;
  }
  task.rows = values.length;
  return { objective, penalty };
});
