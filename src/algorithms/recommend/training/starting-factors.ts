import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import type { IdIndex } from '../../../engine/data/ids/id-index.ts';
import { strideOf } from '../kernels.ts';
import { scramble, XorShift } from './xor-shift.ts';

export const SPARK_SEED = 1994790107;
export const SPARK_BLOCKS = 10;

export interface StartSettings {
  seed: number | bigint;
  numBlocks: number;
  users: IdIndex;
}

/**
 * The first vectors of one block of users, as Spark draws them: random directions of length 1, from one generator for
 * each block. A user's block is their id modulo `numBlocks`, or their index where the ids are not Spark's 32-bit integers.
 */
export function drawStartingFactors(
  task: TaskContext,
  { seed, numBlocks, users }: StartSettings,
  rank: number,
  userFactors: Slice<'f32'>,
): void {
  const block = task.partition;
  const random = new XorShift(scramble(new XorShift(BigInt(seed)).nextLong() ^ BigInt(block)));
  const column = users.ids.encoding === 'plain' ? task.heap.view(users.ids.values) : undefined;
  const ids = column instanceof Int32Array ? column : undefined;
  const factors = task.heap.view(userFactors);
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
}
