// One pass through a packed file, which finds its size, verifies it, and notes where a later read can start.
import type { Procedure } from '../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { encodeValue } from '../../../engine/data/values/codec.ts';
import type { IndexSegment, PackedSource } from './packed-source.ts';
import { Unpacker, type Packed, type RestartPoint } from './unpacker.ts';

/** The length of a large file's splits. */
const MIN_SPACING = 8 * 2 ** 20;
/** A point lies a little before its split, whose parser looks back by up to 128 KiB. A step gives up to 192 KiB. */
const LEAD_BYTES = 3 * 2 ** 17;
const MAX_POINT_BYTES = 40_000;
const MAX_SHARE_OF_BUDGET = 1 / 8;

/** A pass over more than this is cut into stages, which show its progress. */
export const MIN_STAGE_BYTES = 64 * 2 ** 20;
const MAX_STAGES = 100;

export interface IndexRequest {
  packed: Packed;
  spacing: number;
}

interface Progress {
  segments: IndexSegment[];
  position: number;
  offset: number;
  /** Absent at the end of the file. */
  resume?: RestartPoint;
}

/** The distance between restart points at which the index of this much text is sure to fit. */
export function spacingFor(bytes: number, memoryBudget: number): number {
  const maxPoints = (memoryBudget * MAX_SHARE_OF_BUDGET) / MAX_POINT_BYTES;
  return MIN_SPACING * Math.max(1, Math.ceil(bytes / MIN_SPACING / maxPoints));
}

async function indexUpTo(
  task: TaskContext,
  request: IndexRequest,
  limit: number,
  from?: RestartPoint,
): Promise<Progress> {
  const unpacker = await Unpacker.open(task, request.packed, from);
  const splitAhead = (): number => Math.floor((unpacker.position + LEAD_BYTES) / request.spacing);
  const points: RestartPoint[] = [];
  let isOver = false;
  while (!isOver && unpacker.position < limit) {
    const before = splitAhead();
    isOver = (await unpacker.next()).length === 0;
    if (splitAhead() > before) points.push(await unpacker.save());
  }
  const segments = points.slice(0, 1).map(({ position }) => {
    const encoded = encodeValue(points);
    const slice = task.allocate('u8', encoded.length);
    task.heap.view(slice).set(encoded);
    return { start: position, points: slice };
  });
  const { position, offset } = unpacker;
  return { segments, position, offset, resume: isOver ? undefined : await unpacker.save() };
}

export async function indexWhole(task: TaskContext, request: IndexRequest): Promise<PackedSource> {
  const { packed } = request;
  const { segments, position } = await indexUpTo(task, request, Infinity);
  return { name: packed.file.name, size: position, packed, index: segments };
}

const indexOnward = defineTask(
  'files.index',
  (task, request: IndexRequest, { limit, from }: { limit: number; from: RestartPoint | undefined }) =>
    indexUpTo(task, request, limit, from),
);

export async function indexInStages(
  procedure: Procedure,
  request: IndexRequest & { guessedSize: number },
): Promise<PackedSource> {
  const { packed, spacing, guessedSize } = request;
  const { name, size } = packed.file;
  const stageBytes = Math.max(MIN_STAGE_BYTES, guessedSize / MAX_STAGES);
  const index: IndexSegment[] = [];
  let progress: Progress = { segments: [], position: 0, offset: 0 };
  do {
    [progress] = await procedure.stage({
      name: `Index ${name}, ${Math.floor((100 * progress.offset) / size)}% done`,
      task: indexOnward,
      shared: { packed, spacing },
      partitions: [{ limit: progress.position + stageBytes, from: progress.resume }],
    });
    index.push(...progress.segments);
  } while (progress.resume);
  return { name, size: progress.position, packed, index };
}
