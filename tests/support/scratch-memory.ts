import { TaskMemory } from '../../src/engine/core/executor/task-memory.ts';
import { createSharedMemory, Heap, HEAP_START } from '../../src/engine/core/memory/heap.ts';

/** A task's memory, with no driver behind it. */
export function scratchMemory() {
  const heap = new Heap(createSharedMemory());
  let end = HEAP_START;
  return new TaskMemory(heap, (_, bytes) => {
    heap.growTo((end += bytes));
    // Allocations promise nothing about their contents.
    new Uint8Array(heap.memory.buffer, end - bytes, bytes).fill(0x5a);
    return { offset: end - bytes, bytes };
  });
}
