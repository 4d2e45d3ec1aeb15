// YᵀY, which stands in implicit ALS for all the pairs that have no rating.
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { Allocator } from '../../../engine/core/memory/heap.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import type { Range } from '../../../engine/data/columns/partitioning.ts';
import { FLOAT_BYTES, kernelsOf } from '../kernels.ts';
import { taskRanges } from './task-ranges.ts';

const MULTIPLICATIONS_PER_TASK = 2 ** 20;
/** Each task has a matrix of its own, which must cost little beside its rows. */
const MIN_ROWS_PER_TASK = 512;

export interface Gram {
  stride: number;
  matrix: Slice<'f32'>;
  /** The rows of Y that each task sums. */
  ranges: Range[];
  /** Their upper triangles, one matrix after another. */
  parts: Slice<'f32'>;
}

export function allocateGram(allocator: Allocator, rows: number, stride: number): Gram {
  const size = stride * stride;
  const ranges = taskRanges(rows, Math.max(MIN_ROWS_PER_TASK, MULTIPLICATIONS_PER_TASK / size));
  const matrix = allocator.allocate('f32', size);
  return { stride, matrix, ranges, parts: allocator.allocate('f32', ranges.length * size) };
}

export function sumGramPart(task: TaskContext, { stride, matrix, ranges, parts }: Gram, factors: Slice<'f32'>): void {
  const { heap, partition } = task;
  const { start, end } = ranges[partition];
  const part = subslice(parts, partition * matrix.length, (partition + 1) * matrix.length);
  const rowBytes = stride * FLOAT_BYTES;
  heap.clear(part);
  task.rows = end - start;
  kernelsOf(heap).addOuterProducts(part.offset, factors.offset + start * rowBytes, task.rows, rowBytes);
}

export function mergeGramParts(task: TaskContext, { stride, matrix, parts }: Gram): void {
  const [entries, triangles] = [task.heap.view(matrix), task.heap.view(parts)];
  for (let i = 0; i < stride; i++) {
    for (let j = i; j < stride; j++) {
      let sum = 0;
      for (let at = i * stride + j; at < triangles.length; at += entries.length) sum += triangles[at];
      entries[i * stride + j] = entries[j * stride + i] = sum;
    }
  }
  task.rows = stride;
}
