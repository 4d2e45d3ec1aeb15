// A look at the start of a file: its format, and if it is packed, about how much it holds.
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import { isUtf8 } from './bytes.ts';
import { detectFormat, DETECTION_BYTES, type Detection } from './format.ts';
import { readBytes, sourceOf } from './source.ts';
import type { Probed } from './unpack.ts';
import { Unpacker, type Packed } from './unpacker.ts';

export interface Probe {
  detection: Detection;
  /** Absent for a file that is read as it is. */
  probed?: Probed;
  /** Whether it is plainly UTF-8, though another encoding was named. */
  seemsUtf8?: boolean;
}

const SAMPLE_BYTES = 2 ** 19;
/** How far a stated size may be from the one that the start suggests. */
const MAX_SIZE_RATIO = 1.8;

async function readStart(
  task: TaskContext,
  packed: Packed,
): Promise<{ head: Uint8Array; size: number; isOver: boolean }> {
  const unpacker = await Unpacker.open(task, packed);
  const head = new Uint8Array(DETECTION_BYTES);
  let isOver = false;
  while (!isOver && unpacker.position < SAMPLE_BYTES) {
    const { position } = unpacker;
    const step = await unpacker.next();
    if (position < head.length) head.set(step.subarray(0, head.length - position), position);
    isOver = step.length === 0;
  }
  const size = Math.round((unpacker.position * packed.file.size) / Math.max(1, unpacker.offset));
  return { head: head.subarray(0, unpacker.position), size, isOver };
}

/** A gzip file ends with the size of its last member, modulo 4 GiB. */
async function statedSize(task: TaskContext, file: FileRef, estimate: number): Promise<number | undefined> {
  const trailer = await task.readFile(file, file.size - 4, file.size);
  const remainder = new DataView(trailer.buffer, trailer.byteOffset).getUint32(0, true);
  const size = remainder + 2 ** 32 * Math.max(0, Math.round((estimate - remainder) / 2 ** 32));
  return Math.max(size / estimate, estimate / size) <= MAX_SIZE_RATIO ? size : undefined;
}

function seemsUtf8(head: Uint8Array, encoding: string): boolean {
  const isTelling = encoding.startsWith('utf-16')
    ? head.length > 0 && !head.includes(0)
    : head.some((byte) => byte > 127);
  return isTelling && isUtf8(head, 0, head.findLastIndex((byte) => byte < 128) + 1 || head.length);
}

async function probeFile(task: TaskContext, encoding: string | undefined, file: FileRef): Promise<Probe> {
  const start = await readBytes(task, sourceOf(file), 0, DETECTION_BYTES);
  const outer = detectFormat(start);
  const isGzip = 'format' in outer && outer.format === 'gzip';
  if (!isGzip && !encoding) return { detection: outer };
  const packed = { file, isGzip, encoding };
  const { head, size, isOver } = await readStart(task, packed);
  const stated = isOver || encoding ? undefined : await statedSize(task, file, size);
  return {
    detection: detectFormat(head),
    probed: { packed, guessedSize: stated ?? size, isStated: stated !== undefined },
    seemsUtf8: !!encoding && seemsUtf8(isGzip ? (await readStart(task, { file, isGzip })).head : start, encoding),
  };
}

export const probe = defineTask('files.identify', async (task, encoding: string | undefined, file: FileRef) => ({
  probe: await probeFile(task, encoding, file),
}));
