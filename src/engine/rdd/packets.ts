// Python's records never cross between the languages singly. To the engine, each record of a Python RDD is a packet of
// them: a header, and a body that only Python reads. `_kindling/rdds/packets.py` has the same layout.
import type { TaskContext } from '../core/executor/task.ts';
import { END, type Records } from './records.ts';

const ROWS_OFFSET = 0;
const BUCKET_OFFSET = 4;
const HEADER_BYTES = 8;

function wordOf({ buffer, byteOffset }: Uint8Array, offset: number): number {
  return new DataView(buffer, byteOffset).getUint32(offset, true);
}

export function packet(rows: number, ...body: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(body.reduce((total, { length }) => total + length, HEADER_BYTES));
  new DataView(bytes.buffer).setUint32(ROWS_OFFSET, rows, true);
  let offset = HEADER_BYTES;
  for (const part of body) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

export function rowsIn(packed: Uint8Array): number {
  return wordOf(packed, ROWS_OFFSET);
}

/** The partition that a shuffle sends it to. */
export function bucketOf(packed: Uint8Array): number {
  return wordOf(packed, BUCKET_OFFSET);
}

export function bodyOf(packed: Uint8Array): Uint8Array {
  return packed.subarray(HEADER_BYTES);
}

/** As `counted`, by the records in each packet. */
export function countedPackets(task: TaskContext, next: Records): Records {
  return () => {
    task.checkCancelled();
    const packed = next();
    if (packed !== END) task.rows += rowsIn(packed as Uint8Array);
    return packed;
  };
}
