import type { Block } from '../../engine/driver/dataset.ts';
import type { Planner, Procedure } from '../../engine/driver/job.ts';
import { defineTask, type TaskContext } from '../../engine/executor/task.ts';
import type { Slice } from '../../engine/memory/slice.ts';
import { XorShift } from './als/xor-shift.ts';
import { FLOAT_BYTES, kernelsOf, strideOf } from './kernels.ts';
import { NumericalError } from './numerical-error.ts';
import type { FactorWeights } from './model/weights.ts';
import { taskRanges, sum, type Range } from './ranges.ts';
import type { RatingBlock, Ratings, RatingScale } from './ratings/ratings.ts';

/** Averaging more copies than this slows learning by more than the extra cores make up for. */
const MOST_COPIES = 8;
const START_DEVIATION = 0.02;
const BIAS_REG_PARAM = 0.05;
const ROWS_PER_TASK = 4096;
const USERS_BETWEEN_POLLS = 256;

export interface SvdSettings {
  rank: number;
  maxIter: number;
  learningRate: number;
  regParam: number;
  seed: number;
}

export const SVD_DEFAULTS: SvdSettings = { rank: 20, maxIter: 40, learningRate: 0.01, regParam: 0.1, seed: 0 };

/**
 * SVD++ (Koren, 2008), which learns from which items a user rated as well as from the ratings:
 *
 *   rating = mean + b[user] + b[item] + q[item] · (p[user] + Σ y[j] / √count), over the items j that the user rated
 *
 * Each iteration is one pass of stochastic gradient descent, in O(ratings · rank). Tasks take a share of the users and
 * their own copy of the items. An item then becomes the mean of its copies, weighted by the ratings that each saw, so
 * that a popular item's steps never add up, and a rare item's are not watered down.
 */
export function trainSvdPlusPlus(
  planner: Planner,
  ratings: Ratings,
  settings: SvdSettings,
  name = 'SVD++',
): Block<FactorWeights> {
  return planner.procedure(name, descend, { ratings, settings }, ratings.retention);
}

interface Parameters {
  factors: Slice<'f32'>;
  biases: Slice<'f32'>;
}

interface ItemParameters extends Parameters {
  implied: Slice<'f32'>;
}

interface Pass {
  items: ItemParameters;
  ratingsOfItem: Slice<'i32'>;
  squaredErrors: number;
}

async function descend(
  procedure: Procedure,
  { ratings, settings }: { ratings: Ratings; settings: SvdSettings },
): Promise<FactorWeights> {
  const { rank, maxIter, regParam, learningRate } = settings;
  const { userCount, itemCount, byUser } = ratings;
  const scale = { ...ratings.scale, deviation: ratings.scale.deviation || 1 };
  const stride = strideOf(rank);
  const zeros = async (rows: number): Promise<Parameters> => ({
    factors: await procedure.zeros('f32', rows * stride),
    biases: await procedure.zeros('f32', rows),
  });
  let [users, nextUsers] = [await zeros(userCount), await zeros(userCount)];
  const items = { ...(await zeros(itemCount)), implied: await procedure.zeros('f32', itemCount * stride) };
  const itemRanges = taskRanges(itemCount, ROWS_PER_TASK);
  const shares = taskRanges(byUser.blocks.length, Math.ceil(byUser.blocks.length / MOST_COPIES)).map(({ start, end }) =>
    byUser.blocks.slice(start, end),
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
      name: 'Average items',
      task: averageTask,
      shared: { passes, items, stride },
      partitions: itemRanges,
    });
    procedure.free(passes);
    [users, nextUsers] = [nextUsers, users];
    // The ratings are standardised, so always guessing the mean has a loss of 1.
    const standardLoss = sum(passes.map((pass) => pass.squaredErrors)) / ratings.count;
    if (!(standardLoss < 4)) {
      throw new NumericalError(
        `SVD++ diverged in iteration ${iteration}: its error grew far beyond that of guessing the mean. ` +
          `Lower learningRate, which is ${learningRate}.`,
      );
    }
    const loss = standardLoss * scale.deviation ** 2;
    losses.push(loss);
    procedure.reportIteration(iteration, { loss, rmse: Math.sqrt(loss) });
  }

  const finished = {
    users: nextUsers,
    items: { ...(await zeros(itemCount)), implied: procedure.allocate('f32', itemCount * stride) },
  };
  const finish = { users, items, finished, stride, deviation: scale.deviation };
  await procedure.stage({ name: 'Finish users', task: finishUsersTask, shared: finish, partitions: byUser.blocks });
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
  (task, { items, settings }: { items: Parameters; settings: SvdSettings }, range: Range) => {
    const { rank, seed } = settings;
    const random = new XorShift((BigInt(seed) << 8n) + BigInt(task.partition));
    const factors = task.heap.view(items.factors);
    for (let item = range.start; item < range.end; item++) {
      for (let k = 0; k < rank; k++) factors[item * strideOf(rank) + k] = START_DEVIATION * random.nextGaussian();
    }
  },
);

function copyOf(task: TaskContext, slice: Slice<'f32'>): Slice<'f32'> {
  const copy = task.allocate('f32', slice.length);
  // Allocations are padded, so the kernel may round the length up.
  kernelsOf(task.heap).copy(copy.offset, slice.offset, slice.length * FLOAT_BYTES);
  return copy;
}

interface PassInput {
  users: Parameters;
  nextUsers: Parameters;
  items: ItemParameters;
  settings: SvdSettings;
  scale: RatingScale;
  iteration: number;
}

const passTask = defineTask('svd.pass', (task, input: PassInput, blocks: RatingBlock[]): Pass => {
  const { users, nextUsers, settings, scale, iteration } = input;
  const { heap } = task;
  const kernels = kernelsOf(heap);
  const rowBytes = strideOf(settings.rank) * FLOAT_BYTES;
  const { factors, implied, biases } = input.items;
  const items = { factors: copyOf(task, factors), implied: copyOf(task, implied), biases: copyOf(task, biases) };
  const ratingsOfItem = task.zeros('i32', biases.length);
  const scratch = task.allocate('u8', 2 * rowBytes);
  const [userBiases, nextUserBiases] = [heap.view(users.biases), heap.view(nextUsers.biases)];
  kernels.setItemParameters(items.factors.offset, items.implied.offset, items.biases.offset, rowBytes);
  kernels.setDescent(scale.mean, scale.deviation, settings.learningRate, settings.regParam, BIAS_REG_PARAM);
  let squaredErrors = 0;
  for (const { firstRow, rows, others, values, ...block } of blocks) {
    const offsets = heap.view(block.offsets);
    for (let row = 0; row < rows; row++) {
      if (row % USERS_BETWEEN_POLLS === 0) task.checkCancelled();
      const user = firstRow + row;
      const vector = nextUsers.factors.offset + user * rowBytes;
      const bias = nextUsers.biases.offset + user * FLOAT_BYTES;
      const skipped = offsets[row] * FLOAT_BYTES;
      const count = offsets[row + 1] - offsets[row];
      kernels.copy(vector, users.factors.offset + user * rowBytes, rowBytes);
      nextUserBiases[user] = userBiases[user];
      // The last ratings of a pass weigh most, so they must not be the same ones each time.
      const first = Math.floor(count * ((iteration * Math.SQRT2) % 1));
      squaredErrors += kernels.descendUser(
        vector,
        bias,
        others.offset + skipped,
        values.offset + skipped,
        count,
        first,
        scratch.offset,
      );
    }
    countEach(heap.view(ratingsOfItem), heap.view(others));
    task.rows += others.length;
  }
  return { items, ratingsOfItem, squaredErrors };
});

function countEach(counts: Int32Array, indices: Int32Array): void {
  for (let i = 0; i < indices.length; i++) counts[indices[i]]++;
}

interface AverageInput {
  passes: Pass[];
  items: ItemParameters;
  stride: number;
}

const averageTask = defineTask(
  'svd.average',
  (task, { passes, items, stride }: AverageInput, { start, end }: Range) => {
    const { heap } = task;
    const kernels = kernelsOf(heap);
    const rowBytes = stride * FLOAT_BYTES;
    const totals = new Int32Array(end - start);
    for (const pass of passes)
      heap
        .view(pass.ratingsOfItem)
        .subarray(start, end)
        .forEach((count, i) => (totals[i] += count));
    const biases = heap.view(items.biases).fill(0, start, end);
    for (const slice of [items.factors, items.implied]) heap.view(slice).fill(0, start * stride, end * stride);
    for (const { items: copy, ratingsOfItem } of passes) {
      const [counts, copyBiases] = [heap.view(ratingsOfItem), heap.view(copy.biases)];
      for (let item = start; item < end; item++) {
        if (counts[item] === 0) continue;
        const share = counts[item] / totals[item - start];
        const at = item * rowBytes;
        kernels.addScaled(items.factors.offset + at, share, copy.factors.offset + at, rowBytes);
        kernels.addScaled(items.implied.offset + at, share, copy.implied.offset + at, rowBytes);
        biases[item] += share * copyBiases[item];
      }
    }
    task.rows = end - start;
  },
);

interface FinishInput {
  users: Parameters;
  items: ItemParameters;
  finished: { users: Parameters; items: ItemParameters };
  stride: number;
  deviation: number;
}

function scaleInto(
  { heap }: TaskContext,
  target: Slice<'f32'>,
  scale: number,
  source: Slice<'f32'>,
  start: number,
  end: number,
): void {
  const [to, from] = [heap.view(target), heap.view(source)];
  for (let i = start; i < end; i++) to[i] = scale * from[i];
}

/** Goes back to the ratings' own scale, and adds what the rated items imply to each user's vector. */
const finishUsersTask = defineTask('svd.finishUsers', (task, input: FinishInput, block: RatingBlock) => {
  const { users, items, stride, deviation } = input;
  const { factors, biases } = input.finished.users;
  const { firstRow, rows } = block;
  const kernels = kernelsOf(task.heap);
  const rowBytes = stride * FLOAT_BYTES;
  const [offsets, rated] = [task.heap.view(block.offsets), task.heap.view(block.others)];
  scaleInto(task, biases, deviation, users.biases, firstRow, firstRow + rows);
  scaleInto(task, factors, Math.sqrt(deviation), users.factors, firstRow * stride, (firstRow + rows) * stride);
  for (let row = 0; row < rows; row++) {
    const share = Math.sqrt(deviation / (offsets[row + 1] - offsets[row]));
    for (let i = offsets[row]; i < offsets[row + 1]; i++) {
      kernels.addScaled(
        factors.offset + (firstRow + row) * rowBytes,
        share,
        items.implied.offset + rated[i] * rowBytes,
        rowBytes,
      );
    }
  }
  task.rows = rows;
});

const finishItemsTask = defineTask('svd.finishItems', (task, input: FinishInput, { start, end }: Range) => {
  const { items, finished, stride, deviation } = input;
  scaleInto(task, finished.items.biases, deviation, items.biases, start, end);
  for (const part of ['factors', 'implied'] as const) {
    scaleInto(task, finished.items[part], Math.sqrt(deviation), items[part], start * stride, end * stride);
  }
  task.rows = end - start;
});
