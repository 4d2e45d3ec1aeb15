import type { Slice } from '../memory/slice.ts';
import { defineTask } from './task.ts';

export const clearSlice = defineTask('memory.clear', (task, _shared: undefined, slice: Slice) =>
  task.heap.clear(slice),
);
