import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Procedure } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { IdIndex } from '../../../engine/data/ids/id-index.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { strideOf } from '../kernels.ts';
import { scramble, XorShift } from './xor-shift.ts';

export const SPARK_SEED = 1994790107;
export const SPARK_BLOCKS = 10;

export interface Start {
  seed: number | bigint;
  numBlocks: number;
  users: Block<IdIndex>;
}

interface StartInput extends Omit<Start, 'users'> {
  users: IdIndex;
  factors: Slice<'f32'>;
  rank: number;
}

/**
 * The users' first vectors, as Spark draws them: random directions of length 1, from one generator for each block of
 * users. A user's block is their id modulo `numBlocks`, or their index where the ids are not Spark's 32-bit integers.
 */
export async function seededStart(
  procedure: Procedure,
  userCount: number,
  rank: number,
  start: Start,
): Promise<Slice<'f32'>> {
  const factors = procedure.allocate('f32', userCount * strideOf(rank));
  const shared = { ...start, factors, rank };
  await procedure.stage({ name: 'Draw starting factors', task: startTask, shared, partitions: start.numBlocks });
  return factors;
}

const startTask = defineTask('als.start', (task, { seed, numBlocks, users, rank, ...input }: StartInput) => {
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
