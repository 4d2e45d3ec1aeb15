// Reads any range of a packed file by unpacking from the restart point before it, so that no copy need be kept.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { decodeValue } from '../../../engine/data/values/codec.ts';
import { Unpacker, type Packed, type RestartPoint } from './unpacker.ts';

/** Some restart points in order, encoded. The first is at `start`. */
export interface IndexSegment {
  start: number;
  points: Slice<'u8'>;
}

export interface PackedSource {
  name: string;
  /** Unpacked. It is a guess until there is an index. */
  size: number;
  packed: Packed;
  index?: IndexSegment[];
}

/** What can be read without an index: a file's first split, and the line that ends it. */
const HEAD_BYTES = 10 * 2 ** 20;

/** Has the job planned again, once the file has been read through. */
export class NotIndexedError extends KindlingError {
  override name = 'NotIndexedError';

  constructor(file: string) {
    super(`${file} has to be unpacked further than its start. Run this again.`, { file: { name: file } });
  }
}

interface Cursor {
  version: string;
  unpacker: Unpacker;
  /** The bytes just before the unpacker's position. */
  step: Uint8Array;
}

/** Where each task's last read ended, so that reading in order unpacks nothing twice. */
const cursors = new WeakMap<TaskContext, Cursor>();

function pointBefore(task: TaskContext, index: IndexSegment[], position: number): RestartPoint | undefined {
  const segment = index.findLast(({ start }) => start <= position);
  const points = segment && (decodeValue(task.heap.view(segment.points).slice()) as RestartPoint[]);
  return points?.findLast((point) => point.position <= position);
}

async function cursorAt(task: TaskContext, { packed, index = [] }: PackedSource, start: number): Promise<Cursor> {
  const version = packed.file.$fingerprint;
  const last = cursors.get(task);
  cursors.delete(task);
  const point = pointBefore(task, index, start);
  const isNearer =
    last?.version === version &&
    last.unpacker.position - last.step.length <= start &&
    last.unpacker.position >= (point?.position ?? 0);
  return isNearer ? last : { version, unpacker: await Unpacker.open(task, packed, point), step: new Uint8Array(0) };
}

/** `end` is no more than the source's size. */
export async function readPacked(
  task: TaskContext,
  source: PackedSource,
  start: number,
  end: number,
): Promise<Uint8Array> {
  if (!source.index && end > HEAD_BYTES) throw new NotIndexedError(source.name);
  const cursor = await cursorAt(task, source, start);
  const { unpacker } = cursor;
  const bytes = new Uint8Array(end - start);
  for (;;) {
    const stepStart = unpacker.position - cursor.step.length;
    if (unpacker.position > start)
      bytes.set(cursor.step.subarray(Math.max(0, start - stepStart), end - stepStart), Math.max(0, stepStart - start));
    if (unpacker.position >= end) break;
    cursor.step = await unpacker.next();
    if (cursor.step.length === 0) throw new NotIndexedError(source.name);
  }
  // Reading on proves a guessed size, and verifies the last checksum.
  if (end === source.size && (unpacker.position > end || (await unpacker.next()).length > 0))
    throw new NotIndexedError(source.name);
  cursors.set(task, cursor);
  return bytes;
}
