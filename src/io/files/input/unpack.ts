import { KindlingError } from '../../../engine/core/common/errors.ts';
import { formatBytes } from '../../../engine/core/common/format.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { fileError, notInEncoding } from './errors.ts';
import { CHUNK_BYTES, readBytes, streamBytes, type Source } from './source.ts';

export interface UnpackInput {
  source: Source;
  gzip: boolean;
  /** Absent for UTF-8. */
  encoding?: string;
}

/** The highest compression ratio that deflate can reach. */
const MAX_GZIP_RATIO = 1032;

/** The input of one step is small, since its output can be a thousand times larger. */
const GZIP_STEP_BYTES = 65_536;

function tooLarge({ name }: Source, limit: number, caveat = ''): KindlingError {
  return fileError(
    name,
    `it unpacks to more than ${formatBytes(limit)}, which is half the memory budget${caveat}. ` +
      'Unpack it to a plain UTF-8 file first, which is read in pieces.',
  );
}

/** A gzip file ends with its unpacked size modulo 4 GiB. */
async function checkStatedSize(task: TaskContext, source: Source, limit: number): Promise<void> {
  if (source.size < 4) return;
  const trailer = await readBytes(task, source, source.size - 4, source.size);
  const stated = new DataView(trailer.buffer, trailer.byteOffset).getUint32(0, true);
  if (stated > limit && stated <= source.size * MAX_GZIP_RATIO) {
    throw tooLarge(source, limit, ', or else it was cut short');
  }
}

async function* gunzip(task: TaskContext, source: Source): AsyncGenerator<Uint8Array> {
  let position = 0;
  const packed = new ReadableStream<BufferSource>({
    async pull(controller): Promise<void> {
      if (position >= source.size) return controller.close();
      controller.enqueue((await readBytes(task, source, position, position + GZIP_STEP_BYTES)) as BufferSource);
      position += GZIP_STEP_BYTES;
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
  try {
    for (let step = await reader.read(); !step.done; step = await reader.read()) yield step.value;
  } catch (error) {
    if (error instanceof KindlingError) throw error;
    throw fileError(source.name, 'this gzip file is damaged or cut short. Download it again, or unpack it first.');
  } finally {
    await reader.cancel().catch(() => {});
  }
}

async function* toUtf8(name: string, parts: AsyncIterable<Uint8Array>, encoding: string): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const encoder = new TextEncoder();
  const recode = (part?: Uint8Array): Uint8Array => {
    try {
      return encoder.encode(decoder.decode(part, { stream: part !== undefined }));
    } catch {
      throw fileError(name, notInEncoding(encoding));
    }
  };
  for await (const part of parts) yield recode(part);
  yield recode();
}

/** Converts a file that can only be read sequentially to UTF-8 in shared memory, which can be split. */
export const unpack = defineTask(
  'files.unpack',
  async (task, { limit }: { limit: number }, { source, gzip, encoding }: UnpackInput): Promise<Source> => {
    if (gzip) await checkStatedSize(task, source, limit);
    const raw = gzip ? gunzip(task, source) : streamBytes(task, source);
    const chunks: Slice<'u8'>[] = [];
    let size = 0;
    for await (let part of encoding ? toUtf8(source.name, raw, encoding) : raw) {
      task.checkCancelled();
      if (size + part.length > limit) throw tooLarge(source, limit);
      while (part.length > 0) {
        const offset = size % CHUNK_BYTES;
        if (offset === 0) chunks.push(task.allocate('u8', CHUNK_BYTES));
        const fitting = part.subarray(0, CHUNK_BYTES - offset);
        task.heap.view(chunks[chunks.length - 1]).set(fitting, offset);
        size += fitting.length;
        part = part.subarray(fitting.length);
      }
    }
    if (size % CHUNK_BYTES > 0) chunks.push(subslice(chunks.pop()!, 0, size % CHUNK_BYTES));
    return { name: source.name, size, chunks };
  },
);
