import { sumOf } from '../../../engine/data/columns/concat.ts';
import type { Range } from '../../../engine/data/columns/partitioning.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { XorShift } from '../als/xor-shift.ts';
import { strideOf } from '../kernels.ts';
import type { FactorWeights } from '../model/weights.ts';
import { NumericalError } from '../numerical-error.ts';
import { taskRanges } from '../ranges.ts';
import type { Ratings } from '../ratings/ratings.ts';
import { finishItemsTask, finishUsersTask } from './finish.ts';
import { mergeTask } from './merge.ts';
import type { ItemParameters, SideParameters, SvdSettings } from './parameters.ts';
import { passTask } from './pass.ts';

/** Each copy of the items costs memory, and time to merge. */
const MAX_COPIES = 8;
const START_DEVIATION = 0.05;
const ROWS_PER_TASK = 4096;

/** Of standardised ratings, for which always guessing the mean has a loss of 1. */
const DIVERGED_LOSS = 4;

export const SVD_DEFAULTS: SvdSettings = { rank: 20, maxIter: 40, learningRate: 0.01, regParam: 0.07, seed: 0 };

/**
 * SVD++ (Koren, 2008), which learns from which items a user rated as well as from the ratings:
 *
 *   rating = mean + b[user] + b[item] + q[item] · (p[user] + Σ y[j] / √count), over the items j that the user rated
 *
 * Each iteration is one pass of stochastic gradient descent, in O(ratings · rank). Tasks take a share of the users and
 * their own copy of the items. The copies are then merged.
 */
export function trainSvdPlusPlus(
  planner: Planner,
  ratings: Ratings,
  settings: SvdSettings,
  name = 'SVD++',
): Block<FactorWeights> {
  return planner.procedure(name, descend, { ratings, settings }, ratings.retention);
}

async function zeroParameters(
  procedure: Procedure,
  { userCount, itemCount }: Ratings,
  stride: number,
): Promise<[users: SideParameters, items: ItemParameters]> {
  const zeros = async (rows: number): Promise<SideParameters> => ({
    factors: await procedure.zeros('f32', rows * stride),
    biases: await procedure.zeros('f32', rows),
  });
  return [
    await zeros(userCount),
    { ...(await zeros(itemCount)), implied: await procedure.zeros('f32', itemCount * stride) },
  ];
}

async function descend(
  procedure: Procedure,
  { ratings, settings }: { ratings: Ratings; settings: SvdSettings },
): Promise<FactorWeights> {
  const { rank, maxIter, regParam, learningRate } = settings;
  const { itemCount, byUser } = ratings;
  const scale = { ...ratings.scale, deviation: ratings.scale.deviation || 1 };
  const stride = strideOf(rank);
  let [users, items] = await zeroParameters(procedure, ratings, stride);
  let [nextUsers, nextItems] = await zeroParameters(procedure, ratings, stride);
  const itemRanges = taskRanges(itemCount, ROWS_PER_TASK);
  const shares = taskRanges(byUser.length, Math.ceil(byUser.length / MAX_COPIES)).map(({ start, end }) =>
    byUser.slice(start, end),
  );
  await procedure.stage({
    name: 'Draw starting factors',
    task: startTask,
    shared: { items, settings },
    partitions: itemRanges,
  });

  const losses: number[] = [];
  for (let iteration = 1; iteration <= maxIter; iteration++) {
    const passes = await procedure.stage({
      name: 'Descend by user',
      task: passTask,
      shared: { users, nextUsers, items, settings, scale, iteration },
      partitions: shares,
    });
    await procedure.stage({
      name: 'Merge items',
      task: mergeTask,
      shared: { passes, items, nextItems, stride, learningRate },
      partitions: itemRanges,
    });
    procedure.free(passes);
    [users, nextUsers, items, nextItems] = [nextUsers, users, nextItems, items];
    const standardLoss = sumOf(passes.map((pass) => pass.squaredErrors)) / ratings.count;
    if (!(standardLoss < DIVERGED_LOSS)) {
      throw new NumericalError(
        `SVD++ diverged in iteration ${iteration}: its error grew far beyond that of guessing the mean. ` +
          `Lower learningRate, which is ${learningRate}.`,
      );
    }
    const loss = standardLoss * scale.deviation ** 2;
    losses.push(loss);
    procedure.reportIteration(iteration, { loss, rmse: Math.sqrt(loss) });
  }

  const finished = { users: nextUsers, items: nextItems };
  const finish = { users, items, finished, stride, deviation: scale.deviation };
  await procedure.stage({ name: 'Finish users', task: finishUsersTask, shared: finish, partitions: byUser });
  await procedure.stage({ name: 'Finish items', task: finishItemsTask, shared: finish, partitions: itemRanges });
  return {
    kind: 'factors',
    rank,
    userFactors: finished.users.factors,
    itemFactors: finished.items.factors,
    impliedFactors: finished.items.implied,
    biases: { mean: scale.mean, users: finished.users.biases, items: finished.items.biases },
    objective: { feedback: 'explicit', alpha: 0, regParam: regParam * scale.deviation, ridge: 0, nonnegative: false },
    predicts: 'rating',
    range: [scale.min, scale.max],
    losses,
  };
}

/** Only q starts at random: that is enough to tell the factors apart. */
const startTask = defineTask(
  'svd.start',
  (task, { items, settings }: { items: SideParameters; settings: SvdSettings }, range: Range) => {
    const { rank, seed } = settings;
    const random = new XorShift((BigInt(seed) << 8n) + BigInt(task.partition));
    const factors = task.heap.view(items.factors);
    for (let item = range.start; item < range.end; item++) {
      for (let k = 0; k < rank; k++) factors[item * strideOf(rank) + k] = START_DEVIATION * random.nextGaussian();
    }
  },
);
