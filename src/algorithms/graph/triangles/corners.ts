// Two ways to count triangles from one corner. Once every vertex has been the corner, each rank has its whole count.
import { allocateZeros } from '../../../engine/data/columns/scratch.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { addressesOf, type Slice } from '../../../engine/core/memory/slice.ts';
import { kernelsOf } from '../kernels.ts';
import { kernelArrays, type Oriented } from './orientation.ts';

type Closer = (corner: number) => void;

/** Each corner gains 1. */
export function triangleCloser(task: TaskContext, oriented: Oriented, gains: Slice<'i32'>): Closer {
  const kernels = kernelsOf(task.heap);
  const arrays = [...kernelArrays(task, oriented), ...addressesOf(task.zeros('i32', gains.length), gains)];
  return (corner) => kernels.closeTriangles(corner, ...arrays);
}

/** Each corner gains the arcs of the side opposite to it. */
export function arcCloser(task: TaskContext, { orientation }: Oriented, slice: Slice<'i32'>): Closer {
  const { heap } = task;
  const [ranks, bounds] = [heap.view(orientation.ranks), heap.view(orientation.bounds)];
  const [above, arcs, gains] = [heap.view(orientation.above), heap.view(orientation.arcs!), heap.view(slice)];
  const [arcsTo] = allocateZeros(task, 'u8', gains.length);
  return (corner) => {
    const lowest = ranks[corner];
    const [start, end] = [bounds[2 * lowest], bounds[2 * lowest + 1]];
    for (let i = start; i < end; i++) arcsTo[above[i]] = arcs[i];
    for (let i = start; i < end; i++) {
      const middle = above[i];
      for (let j = bounds[2 * middle], last = bounds[2 * middle + 1]; j < last; j++) {
        const top = above[j];
        if (arcsTo[top] === 0) continue;
        gains[lowest] += arcs[j];
        gains[middle] += arcsTo[top];
        gains[top] += arcs[i];
      }
    }
    for (let i = start; i < end; i++) arcsTo[above[i]] = 0;
  };
}
