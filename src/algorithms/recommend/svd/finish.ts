// Training works on standardised ratings. These tasks go back to the ratings' own scale.
import type { Range } from '../../../engine/data/columns/partitioning.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { FLOAT_BYTES, kernelsOf } from '../kernels.ts';
import type { RatingBlock } from '../ratings/ratings.ts';
import type { ItemParameters, SideParameters } from './parameters.ts';

interface FinishInput {
  users: SideParameters;
  items: ItemParameters;
  finished: { users: SideParameters; items: ItemParameters };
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

/** It also adds what the rated items imply to each user's vector. */
export const finishUsersTask = defineTask('svd.finishUsers', (task, input: FinishInput, block: RatingBlock) => {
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

export const finishItemsTask = defineTask('svd.finishItems', (task, input: FinishInput, { start, end }: Range) => {
  const { items, finished, stride, deviation } = input;
  scaleInto(task, finished.items.biases, deviation, items.biases, start, end);
  for (const part of ['factors', 'implied'] as const) {
    scaleInto(task, finished.items[part], Math.sqrt(deviation), items[part], start * stride, end * stride);
  }
  task.rows = end - start;
});
