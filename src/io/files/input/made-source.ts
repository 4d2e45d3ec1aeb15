import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { CHUNK_BYTES, type Source } from './source.ts';

/** Copies bytes that a task has made into shared memory, where other tasks can read them as they would a file. */
export function sourceOfBytes(task: TaskContext, name: string, bytes: Uint8Array): Source {
  const chunks = Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, i) => {
    const part = bytes.subarray(i * CHUNK_BYTES, (i + 1) * CHUNK_BYTES);
    const chunk = task.allocate('u8', part.length);
    task.heap.view(chunk).set(part);
    return chunk;
  });
  return { name, size: bytes.length, chunks };
}
