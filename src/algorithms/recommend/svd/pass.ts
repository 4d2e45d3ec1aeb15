import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { FLOAT_BYTES, kernelsOf, strideOf } from '../kernels.ts';
import type { RatingBlock, RatingScale } from '../ratings/ratings.ts';
import type { ItemParameters, SideParameters, SvdSettings } from './parameters.ts';

const BIAS_REG_PARAM = 0.05;
const USERS_BETWEEN_POLLS = 256;

/** One task's copy of the items, after a step for each of its users' ratings. */
export interface Pass {
  items: ItemParameters;
  ratingsOfItem: Slice<'i32'>;
  squaredErrors: number;
}

function copyOf(task: TaskContext, slice: Slice<'f32'>): Slice<'f32'> {
  const copy = task.allocate('f32', slice.length);
  // Allocations are padded, so the kernel may round the length up.
  kernelsOf(task.heap).copy(copy.offset, slice.offset, slice.length * FLOAT_BYTES);
  return copy;
}

interface PassInput {
  users: SideParameters;
  nextUsers: SideParameters;
  items: ItemParameters;
  settings: SvdSettings;
  scale: RatingScale;
  iteration: number;
}

export const passTask = defineTask('svd.pass', (task, input: PassInput, blocks: RatingBlock[]): Pass => {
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
