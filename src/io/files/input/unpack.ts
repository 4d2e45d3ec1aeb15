// Makes packed files readable at any position: from memory if they fit there, and else by an index.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { Remembered } from '../../../engine/core/driver/remembered.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { STEP_BYTES } from './gunzip.ts';
import { indexInStages, indexWhole, MIN_STAGE_BYTES, spacingFor, type IndexRequest } from './index-file.ts';
import { maxUnpackedBytes } from './limits.ts';
import { CHUNK_BYTES, type Source } from './source.ts';
import { Unpacker, type Packed } from './unpacker.ts';

/** Files that seem to unpack to no more than this in all are read through at once. It is well above a small file's size. */
const MAX_EAGER_BYTES = 96 * 2 ** 20;

/** A packed file, with what its start and its end say of its unpacked size. */
export interface Probed {
  packed: Packed;
  guessedSize: number;
  /** Whether its trailer states that size, as that of a whole gzip file of one member does. */
  isStated: boolean;
}

export interface Unpacked {
  size: number;
  source: Source | Block<Source>;
}

async function* stepsOf(task: TaskContext, packed: Packed): AsyncGenerator<Uint8Array> {
  const unpacker = await Unpacker.open(task, packed);
  for (let step = await unpacker.next(); step.length > 0; step = await unpacker.next()) yield step;
}

/** The platform's own inflater is about twice as fast as `Gunzip`, but a browser's takes only one member. */
async function* nativeStepsOf(task: TaskContext, file: FileRef): AsyncGenerator<Uint8Array> {
  let position = 0;
  const packed = new ReadableStream<BufferSource>({
    async pull(controller): Promise<void> {
      if (position >= file.size) return controller.close();
      const end = Math.min(file.size, position + STEP_BYTES);
      controller.enqueue((await task.readFile(file, position, end)) as BufferSource);
      position = end;
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
  try {
    for (let step = await reader.read(); !step.done; step = await reader.read()) yield step.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** Copies the steps into `chunks`, adding to them as needed. Gives their size, or Infinity once it is over the limit. */
async function fill(
  task: TaskContext,
  chunks: Slice<'u8'>[],
  steps: AsyncIterable<Uint8Array>,
  limit: number,
): Promise<number> {
  let size = 0;
  for await (let step of steps) {
    task.checkCancelled();
    if (size + step.length > limit) return Infinity;
    while (step.length > 0) {
      const offset = size % CHUNK_BYTES;
      const chunk = (chunks[(size - offset) / CHUNK_BYTES] ??= task.allocate(
        'u8',
        Math.min(CHUNK_BYTES, limit - size),
      ));
      const fitting = step.subarray(0, CHUNK_BYTES - offset);
      task.heap.view(chunk).set(fitting, offset);
      size += fitting.length;
      step = step.subarray(fitting.length);
    }
  }
  return size;
}

/** `limit` is the memory that the file may take. */
const unpack = defineTask(
  'files.unpack',
  async (task, _: undefined, request: IndexRequest & Probed & { limit: number }): Promise<Source> => {
    const { packed, guessedSize, isStated, limit } = request;
    if (guessedSize > limit) return indexWhole(task, request);
    const chunks: Slice<'u8'>[] = [];
    const isDone =
      isStated &&
      guessedSize ===
        (await fill(task, chunks, nativeStepsOf(task, packed.file), limit).catch((error: unknown) => {
          // `Gunzip` reads what the platform refuses, or else says what is wrong with it.
          if (error instanceof KindlingError) throw error;
        }));
    const size = isDone ? guessedSize : await fill(task, chunks, stepsOf(task, packed), limit);
    if (size > limit) return indexWhole(task, request);
    const used = chunks.slice(0, Math.ceil(size / CHUNK_BYTES));
    return {
      name: packed.file.name,
      size,
      chunks: used.map((chunk, i) => subslice(chunk, 0, Math.min(CHUNK_BYTES, size - i * CHUNK_BYTES))),
    };
  },
);

/** The blocks that read each file through. Each file gets its share of the memory, and keeps its text if that is enough. */
function readThrough(job: Job, name: string, files: Probed[]): Block<Source>[] {
  const total = sumOf(files.map(({ guessedSize }) => guessedSize));
  const spacing = spacingFor(total, job.memoryBudget);
  const requests = files.map((file) => {
    const share = (maxUnpackedBytes(job.memoryBudget) * file.guessedSize) / Math.max(1, total);
    // The guess bounds what a small file allocates.
    return { ...file, spacing, limit: Math.floor(Math.min(share, 2 * file.guessedSize)) };
  });
  const atOnce = requests.filter(({ guessedSize, limit }) => guessedSize <= Math.max(limit, MIN_STAGE_BYTES));
  const stage = { name: `Unpack ${name}`, task: unpack, shared: undefined, retention: 'kept' } as const;
  const { blocks } = job.dataset({ ...stage, partitions: atOnce });
  const blockOf = new Map(atOnce.map((request, i) => [request, blocks[i]]));
  return requests.map(
    (request) => blockOf.get(request) ?? job.procedure(`Index ${request.packed.file.name}`, indexInStages, request),
  );
}

const knownFiles = new Remembered<{ isWanted: boolean; sizes?: number[] }>();

/**
 * Large files are planned with their guessed sizes, and only their starts can be read. A job that needs more fails, and is
 * planned again with the true sizes. `isWhole` says that it will need more.
 */
export async function unpackFiles(job: Job, name: string, files: Probed[], isWhole: boolean): Promise<Unpacked[]> {
  const isSmall = sumOf(files.map(({ guessedSize }) => guessedSize)) <= MAX_EAGER_BYTES;
  const known = knownFiles.get(fingerprint(files), () => ({ isWanted: isSmall }));
  if ((known.isWanted ||= isWhole)) {
    const sources = readThrough(job, name, files);
    const sizes = (known.sizes ??= (await job.summarize(sources)).map(({ size }) => size));
    return sources.map((source, i) => ({ source, size: sizes[i] }));
  }
  job.onFailure(({ name: kind, details }) => {
    if (kind !== 'NotIndexedError' || !files.some(({ packed }) => packed.file.name === details.file?.name))
      return false;
    return (known.isWanted = true);
  });
  return files.map(({ packed, guessedSize: size }) => ({ size, source: { name: packed.file.name, size, packed } }));
}
