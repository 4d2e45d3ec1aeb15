import type { TaskContext } from '../../core/executor/task.ts';
import type { Allocator } from '../../core/memory/heap.ts';
import { slicesIn, type Slice } from '../../core/memory/slice.ts';
import { copyingKernels, sequentialSlice } from '../../data/columns/copying.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';

/** An allocator for a kernel, with the task that the kernel runs in. */
export interface Workspace extends Allocator {
  readonly task: TaskContext;
}

export function workspaceOf(task: TaskContext): Workspace {
  return {
    task,
    heap: task.heap,
    allocate: (type, length) => task.allocate(type, length),
    free: (value) => task.free(value),
  };
}

/** Runs `work`, then frees whatever it allocated that its result does not refer to by a slice. */
export function withScratch<T>(outer: Workspace, work: (space: Workspace) => T): T {
  const live = new Map<number, Slice>();
  const result = work({
    task: outer.task,
    heap: outer.heap,
    allocate(type, length) {
      const slice = outer.allocate(type, length);
      live.set(slice.allocation, slice);
      return slice;
    },
    free: (value) => outer.free(slicesIn(value).filter((slice) => live.delete(slice.allocation))),
  });
  for (const slice of slicesIn(result)) live.delete(slice.allocation);
  outer.free([...live.values()]);
  outer.task.checkCancelled();
  return result;
}

/** The addresses of arrays in the shared memory, as arguments for a WebAssembly kernel. An absent one gives 0. */
export function viewAddresses(...views: (ArrayBufferView | undefined)[]): number[] {
  return views.map((view) => {
    if (view?.buffer instanceof ArrayBuffer && view.byteLength > 0) throw new TypeError('The array is not shared.');
    return view?.byteOffset ?? 0;
  });
}

/** An uninitialised array. */
export function newInts(space: Allocator, length: number): Int32Array {
  return allocateArray(space, 'i32', length)[0];
}

export function zeroInts(space: Allocator, length: number): Int32Array {
  return allocateZeros(space, 'i32', length)[0];
}

/** 0, 1, 2 and so on. */
export function sequentialInts(space: Allocator, length: number): Int32Array {
  return space.heap.view(sequentialSlice(space, length));
}

export function gatherInts(space: Allocator, source: Int32Array, positions: Int32Array): Int32Array {
  const gathered = newInts(space, positions.length);
  copyingKernels(space.heap).gatherWords(positions.length, ...viewAddresses(source, positions, gathered));
  return gathered;
}
