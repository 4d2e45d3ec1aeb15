import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import type { IdIndex, Ids } from '../../../engine/data/ids/id-index.ts';
import { FLOAT_BYTES, strideOf, kernelsOf } from '../kernels.ts';
import { NumericalError } from '../numerical-error.ts';
import type { RatingBlock, RatingBlocks, Ratings } from '../ratings/ratings.ts';
import type { FactorWeights } from '../scoring/weights.ts';
import type { Objective } from '../solvers/normal-equations.ts';
import { RowSolver, type OtherSide, type SolverName } from '../solvers/row-solver.ts';
import { trainBiases } from './baselines.ts';
import { taskRanges } from './task-ranges.ts';
import { scramble, XorShift } from './xor-shift.ts';

const ROWS_BETWEEN_CHECKS = 32;

export interface AlsSettings {
  rank: number;
  maxIter: number;
  objective: Objective;
  solver: SolverName;
  biases: boolean;
  start: InitSettings;
}

/**
 * Alternating least squares: each iteration solves every item's vector from the users', then every user's from the
 * items', as `Objective` describes. A repeated pair counts as another rating. With `biases`, the bias-only model is
 * fitted first and the vectors explain what it leaves.
 *
 * An iteration takes O(ratings · rank² + rows · rank³) by Cholesky, and O(ratings · rank) by conjugate gradient.
 */
export function trainAls(
  planner: Planner,
  ratings: Ratings,
  settings: AlsSettings,
  name = 'ALS',
): Block<FactorWeights> {
  return planner.procedure(name, alternate, { ratings, settings }, ratings.retention);
}

interface Side {
  name: string;
  blocks: RatingBlocks;
  costs: number[];
  factors: Slice<'f32'>;
  biases: Slice<'f32'> | undefined;
  gram?: Slice<'f32'>;
}

async function alternate(
  procedure: Procedure,
  { ratings, settings }: { ratings: Ratings; settings: AlsSettings },
): Promise<FactorWeights> {
  const { rank, maxIter, objective } = settings;
  const isExplicit = objective.feedback === 'explicit';
  const baseline = settings.biases ? await procedure.hold(trainBiases(procedure, ratings)) : undefined;
  const biases = baseline?.biases ?? { mean: 0, items: await procedure.zeros('f32', ratings.itemCount) };
  const users: Side = {
    name: 'users',
    blocks: ratings.byUser,
    costs: await costsOf(procedure, ratings.byUser, settings),
    factors: await initialFactors(procedure, ratings.userCount, rank, settings.start),
    biases: baseline?.biases.users,
  };
  const items: Side = {
    name: 'items',
    blocks: ratings.byItem,
    costs: await costsOf(procedure, ratings.byItem, settings),
    factors: await procedure.zeros('f32', ratings.itemCount * strideOf(rank)),
    biases: baseline?.biases.items,
  };

  const losses: number[] = [];
  for (let iteration = 1; iteration <= maxIter; iteration++) {
    const itemSums = await solveSide(procedure, items, users, settings, biases.mean);
    const userSums = await solveSide(procedure, users, items, settings, biases.mean);
    const loss = (userSums.objective + itemSums.penalty) / ratings.count;
    if (!Number.isFinite(loss)) {
      throw new NumericalError(
        `ALS diverged in iteration ${iteration}: its numbers outgrew 32-bit floats. The ratings run from ` +
          `${ratings.scale.min} to ${ratings.scale.max}; scale them down, lower alpha or raise regParam.`,
      );
    }
    losses.push(loss);
    const rmse = Math.sqrt(Math.max(0, userSums.objective - userSums.penalty) / ratings.count);
    procedure.reportIteration(iteration, isExplicit ? { loss, rmse } : { loss });
  }
  return {
    kind: 'factors',
    rank,
    userFactors: users.factors,
    itemFactors: items.factors,
    biases,
    objective,
    itemGram: items.gram,
    predicts: isExplicit ? 'rating' : 'preference',
    range: baseline?.range,
    losses,
  };
}

/** Factorising a row's matrix costs about as much as adding `rank` ratings to it. */
async function costsOf(procedure: Procedure, blocks: RatingBlocks, { rank, solver }: AlsSettings): Promise<number[]> {
  const rowCost = solver === 'cholesky' ? rank : 1;
  return (await procedure.summarize(blocks)).map(({ rows, others }) => others.length + rows * rowCost);
}

interface LossSums {
  objective: number;
  penalty: number;
}

/** Half an iteration. It writes a new buffer, so a task that is run again starts from the same previous factors. */
async function solveSide(
  procedure: Procedure,
  side: Side,
  other: Side,
  settings: AlsSettings,
  mean: number,
): Promise<LossSums> {
  const { rank, objective, solver } = settings;
  if (objective.feedback !== 'explicit') {
    procedure.free(other.gram);
    other.gram = await gramOf(procedure, other.factors, strideOf(rank));
  }
  const previous = side.factors;
  side.factors = procedure.allocate('f32', previous.length);
  const sums = await procedure.stage({
    name: `Solve ${side.name}`,
    task: solveTask,
    shared: {
      objective,
      solver,
      other: { rank, factors: other.factors, gram: other.gram, biases: other.biases },
      previous,
      next: side.factors,
      mean,
      biases: side.biases,
    },
    partitions: side.blocks,
    weights: side.costs,
  });
  procedure.free(previous);
  return { objective: sumOf(sums.map((block) => block.objective)), penalty: sumOf(sums.map((block) => block.penalty)) };
}

interface SolveInput {
  objective: Objective;
  solver: SolverName;
  other: OtherSide;
  previous: Slice<'f32'>;
  next: Slice<'f32'>;
  mean: number;
  biases?: Slice<'f32'>;
}

const solveTask = defineTask('als.solve', (task, input: SolveInput, block: RatingBlock): LossSums => {
  const { other, previous, next, mean } = input;
  const solver = new RowSolver(task, input.objective, other, {
    solver: input.solver,
    maxRowLength: block.maxRowLength,
  });
  const offsets = task.heap.view(block.offsets);
  const biases = input.biases && task.heap.view(input.biases);
  const rowBytes = strideOf(other.rank) * FLOAT_BYTES;
  let objective = 0;
  let penalty = 0;
  for (let row = 0; row < block.rows; row++) {
    if (row % ROWS_BETWEEN_CHECKS === 0) task.checkCancelled();
    const index = block.firstRow + row;
    const x = next.offset + index * rowBytes;
    const ownBias = biases ? mean + biases[index] : 0;
    objective += solver.solve(block, offsets[row], offsets[row + 1], ownBias, x, previous.offset + index * rowBytes);
    penalty += solver.penaltyAt(x);
  }
  task.rows = block.others.length;
  return { objective, penalty };
});

export const SPARK_SEED = 1994790107;
export const SPARK_BLOCKS = 10;

interface InitSettings {
  seed: number | bigint;
  numBlocks: number;
  users: Block<IdIndex>;
}

interface InitInput extends Omit<InitSettings, 'users'> {
  users: IdIndex;
  factors: Slice<'f32'>;
  rank: number;
}

/**
 * The users' first vectors, as Spark draws them: random directions of length 1, from one generator for each block of
 * users. A user's block is their id modulo `numBlocks`, or their index where the ids are not Spark's 32-bit integers.
 */
async function initialFactors(
  procedure: Procedure,
  userCount: number,
  rank: number,
  start: InitSettings,
): Promise<Slice<'f32'>> {
  const factors = procedure.allocate('f32', userCount * strideOf(rank));
  const shared = { ...start, factors, rank };
  await procedure.stage({ name: 'Draw starting factors', task: startTask, shared, partitions: start.numBlocks });
  return factors;
}

const startTask = defineTask('als.start', (task, { seed, numBlocks, users, rank, ...input }: InitInput) => {
  const block = task.partition;
  const random = new XorShift(scramble(new XorShift(BigInt(seed)).nextLong() ^ BigInt(block)));
  const column = users.ids.encoding === 'plain' ? task.heap.view(users.ids.values) : undefined;
  const ids = column instanceof Int32Array ? column : undefined;
  const factors = task.heap.view(input.factors);
  const vector = new Float32Array(strideOf(rank));
  for (let user = 0; user < users.count; user++) {
    const remainder = (ids ? ids[user] : user) % numBlocks;
    if (remainder !== block && remainder + numBlocks !== block) continue;
    let square = 0;
    for (let k = 0; k < rank; k++) {
      vector[k] = random.nextGaussian();
      square += vector[k] * vector[k];
    }
    const length = Math.sqrt(square);
    for (let k = 0; k < vector.length; k++) factors[user * vector.length + k] = vector[k] / length;
    task.rows++;
  }
});

const ROWS_PER_TASK = 8192;

const outerProductsTask = defineTask('als.outerProducts', (task, stride: number, factors: Slice<'f32'>) => {
  const sum = task.zeros('f32', stride * stride);
  task.rows = factors.length / stride;
  kernelsOf(task.heap).addOuterProducts(sum.offset, factors.offset, task.rows, stride * FLOAT_BYTES);
  return sum;
});

/** YᵀY, which stands in implicit ALS for all the pairs that have no rating. */
async function gramOf(procedure: Procedure, factors: Slice<'f32'>, stride: number): Promise<Slice<'f32'>> {
  const ranges = taskRanges(factors.length / stride, ROWS_PER_TASK);
  const partitions = ranges.map(({ start, end }) => subslice(factors, start * stride, end * stride));
  const partials = await procedure.stage({ name: 'Sum YᵀY', task: outerProductsTask, shared: stride, partitions });
  const upperTriangles = partials.map((partial) => procedure.heap.view(partial));
  const gram = procedure.allocate('f32', stride * stride);
  const entries = procedure.heap.view(gram);
  for (let i = 0; i < stride; i++) {
    for (let j = i; j < stride; j++) {
      let sum = 0;
      for (const triangle of upperTriangles) sum += triangle[i * stride + j];
      entries[i * stride + j] = entries[j * stride + i] = sum;
    }
  }
  procedure.free(partials);
  return gram;
}

/** The settings of the ALS models that are trained when the user has given none. */
function preset(users: Ids, rank: number, objective: Pick<Objective, 'feedback' | 'alpha' | 'ridge'>): AlsSettings {
  return {
    rank,
    maxIter: 10,
    objective: { ...objective, regParam: 0, nonnegative: false },
    solver: 'cg',
    biases: objective.feedback === 'explicit',
    start: { seed: SPARK_SEED, numBlocks: SPARK_BLOCKS, users: users.index },
  };
}

/** Implicit ALS that treats every rating as a like. */
export function alsForRanking(users: Ids): AlsSettings {
  return preset(users, 32, { feedback: 'binary', alpha: 2, ridge: 20 });
}

export function alsForRating(users: Ids, ridge: number): AlsSettings {
  return preset(users, 20, { feedback: 'explicit', alpha: 0, ridge });
}
