import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { allocateCopy } from '../../../engine/core/memory/heap.ts';
import type { Chunks } from './encode.ts';
import { deflatePiece, type Checksum } from './gzip.ts';

const BYTES_PER_STEP = 2 ** 18;

/** What one partition adds to one file. */
export interface Piece<Note = unknown> {
  /** Its values of the columns that name folders, as text. */
  key: (string | null)[];
  chunks: Chunks;
  /** Its length before any gzip. */
  size: number;
  /** Present if it is compressed. */
  checksum?: Checksum;
  /** What the file's end must say of it. */
  note?: Note;
}

/** Compresses `chunks` if the file is gzipped. `consumed` is called with each one that is then no longer needed. */
export async function packChunks(
  task: TaskContext,
  chunks: Chunks,
  isGzipped: boolean,
  consumed?: (chunk: Chunks[number]) => void,
): Promise<Omit<Piece, 'key' | 'note'>> {
  if (!isGzipped) return { chunks, size: chunks.reduce((size, { length }) => size + length, 0) };
  const packed: Chunks = [];
  function* steps(): Generator<Uint8Array> {
    for (const chunk of chunks) {
      for (let start = 0; start < chunk.length; start += BYTES_PER_STEP) {
        task.checkCancelled();
        yield task.heap.view(chunk).slice(start, start + BYTES_PER_STEP);
      }
      consumed?.(chunk);
    }
  }
  const checksum = await deflatePiece(steps(), (bytes) => packed.push(allocateCopy(task, 'u8', bytes)));
  return { chunks: packed, size: checksum.size, checksum };
}
