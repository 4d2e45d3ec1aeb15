// Two ways to close the triangles whose lowest corner is one vertex, given each vertex's neighbours of higher degree.
import { allocateZeros } from '../../../engine/columns/scratch.ts';
import type { TaskContext } from '../../../engine/executor/task.ts';
import { viewAdjacency, type Adjacency } from '../../../engine/graph/storage/adjacency.ts';
import { defineKernels } from '../../../engine/memory/kernels.ts';
import type { Slice } from '../../../engine/memory/slice.ts';
import code from './assembly/close-triangles.ts?wasm';

const kernelsOf = defineKernels<{ closeTriangles: (u: number, ...addresses: number[]) => void }>(code);

/** Each corner gains 1. */
export function triangleCloser(task: TaskContext, upward: Adjacency, gains: Slice<'i32'>): (u: number) => void {
  const { closeTriangles } = kernelsOf(task.heap);
  const room = Math.ceil(Math.sqrt(upward.neighbors.length)) + 1;
  const marks = task.zeros('u16', gains.length).offset;
  const found = task.allocate('u16', room).offset;
  const tally = task.zeros('i32', room).offset;
  const { starts, ends, neighbors } = upward;
  return (u) => closeTriangles(u, starts.offset, ends.offset, neighbors.offset, marks, found, tally, gains.offset);
}

/** Each corner gains the weight of the side opposite to it. */
export function arcCloser(task: TaskContext, upward: Adjacency, slice: Slice<'i32'>): (u: number) => void {
  const { starts, ends, neighbors, weights } = viewAdjacency(task.heap, upward);
  const gains = task.heap.view(slice);
  const [weightTo] = allocateZeros(task, 'u8', gains.length);
  return (u) => {
    for (let i = starts[u]; i < ends[u]; i++) weightTo[neighbors[i]] = weights![i];
    for (let i = starts[u]; i < ends[u]; i++) {
      const v = neighbors[i];
      for (let j = starts[v], end = ends[v]; j < end; j++) {
        const w = neighbors[j];
        if (weightTo[w] === 0) continue;
        gains[u] += weights![j];
        gains[v] += weightTo[w];
        gains[w] += weights![i];
      }
    }
    for (let i = starts[u]; i < ends[u]; i++) weightTo[neighbors[i]] = 0;
  };
}
