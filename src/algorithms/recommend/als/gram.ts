import type { Procedure } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { FLOAT_BYTES, kernelsOf } from '../kernels.ts';
import { taskRanges } from '../ranges.ts';

const ROWS_PER_TASK = 8192;

const outerProductsTask = defineTask('als.outerProducts', (task, stride: number, factors: Slice<'f32'>) => {
  const sum = task.zeros('f32', stride * stride);
  task.rows = factors.length / stride;
  kernelsOf(task.heap).addOuterProducts(sum.offset, factors.offset, task.rows, stride * FLOAT_BYTES);
  return sum;
});

/** YᵀY, which stands in implicit ALS for all the pairs that have no rating. */
export async function gramOf(procedure: Procedure, factors: Slice<'f32'>, stride: number): Promise<Slice<'f32'>> {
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
