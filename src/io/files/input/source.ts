import { countBytesRead, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { readPacked, type PackedSource } from './packed-source.ts';

/** Bytes that tasks can read at any position: a file as it is, a packed one, or what that was unpacked to. */
export type Source = ({ name: string; size: number } & ({ file: FileRef } | { chunks: Slice<'u8'>[] })) | PackedSource;

/** The length of each of a source's `chunks` but the last. */
export const CHUNK_BYTES = 2 ** 20;

export function sourceOf(file: FileRef): Source {
  return { name: file.name, size: file.size, file };
}

/** Returns a copy outside the shared memory, as decoders require. `end` may lie past the last byte. */
export async function readBytes(task: TaskContext, source: Source, start: number, end: number): Promise<Uint8Array> {
  end = Math.min(end, source.size);
  if (start >= end) return new Uint8Array(0);
  if ('file' in source) return task.readFile(source.file, start, end);
  if ('packed' in source) return readPacked(task, source, start, end);
  const bytes = new Uint8Array(end - start);
  countBytesRead(task, bytes.length);
  for (let position = start; position < end;) {
    const offset = position % CHUNK_BYTES;
    const chunk = task.heap.view(source.chunks[Math.floor(position / CHUNK_BYTES)]);
    const part = chunk.subarray(offset, offset + end - position);
    bytes.set(part, position - start);
    position += part.length;
  }
  return bytes;
}

export async function* streamBytes(task: TaskContext, source: Source): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < source.size; start += CHUNK_BYTES) {
    task.checkCancelled();
    yield await readBytes(task, source, start, start + CHUNK_BYTES);
  }
}
