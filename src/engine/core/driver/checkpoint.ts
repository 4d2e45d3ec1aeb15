// The driver's side of a checkpoint: a lowered value whose lineage is a copy that the kernel keeps.
import { KindlingError } from '../common/errors.ts';
import type { Fingerprinted } from '../common/fingerprint.ts';
import { findAll, replaceAll } from '../common/nested-values.ts';
import { byteLength, type ElementType, type Slice } from '../memory/slice.ts';
import type { Plan } from '../plan/plan.ts';
import { blocksIn, Dataset, isReference, type Block, type ProcedureRecipe } from './dataset.ts';
import type { Job, Procedure } from './job.ts';
import { defineOperator } from './operator.ts';

/**
 * The key is the checkpoint's own. Under the keys of its lineage, a later job could store other contents, if a task
 * reads something like the clock.
 */
export interface CheckpointId extends Fingerprinted {
  /** For the monitor and for errors, such as "ALS model". */
  name: string;
}

/** A lowered value with `{ $block: partition }` in place of each block, and those blocks. */
export interface Captured {
  outline: unknown;
  blocks: Dataset;
  /** The key of the block that each of them came from. */
  originals: string[];
}

export interface Checkpoint {
  id: CheckpointId;
  outline: unknown;
  partitions: number;
}

/** What stands for a slice in the kernel's copy of a block. `array` numbers it within the checkpoint. */
export interface SavedSlice {
  $saved: ElementType;
  length: number;
  array: number;
}

/** Asks the kernel for a block's value, or for some bytes of one array, or to make an early copy. */
export type CheckpointRequest = { key: string } & (
  { partition: number } | { array: number; start: number; end: number } | EarlyCopy
);

/** Has the kernel copy these blocks' values now. They are listed by their keys. */
export interface EarlyCopy {
  key: string;
  values: [string, unknown][];
}

/** The name for `Job.callService` that reaches the kernel's checkpoints. */
export const CHECKPOINT_SERVICE = 'checkpoints';

/** The bytes pass through the main thread, which a larger message would hold up. */
const MAX_BYTES_PER_REQUEST = 4 * 2 ** 20;

function datasetOf(id: CheckpointId, partitions: number, plan: Plan, recipe: ProcedureRecipe): Dataset {
  const origin = {
    plan: { ...plan, isTransient: false },
    operators: [{ name: id.name, site: plan.site }],
  };
  return new Dataset({ ...id, ...origin, partitions, retention: 'kept', recipe });
}

/** Computes all of `value`, which is the plan's, and describes the checkpoint's blocks, which share its memory. */
export async function capture(job: Job, plan: Plan, value: unknown, id: CheckpointId): Promise<Captured> {
  const originals = [...new Map(blocksIn(value).map((block) => [block.$fingerprint, block])).values()];
  // Asked for together, a dataset's blocks take one stage. If there is no room for all its inputs beside the rest of the
  // value, the checkpoint's own recipe asks for them one at a time.
  await job.summarize(originals).catch((error: Error) => {
    if (error.name !== 'OutOfMemoryError') throw error;
  });
  const partitionOf = new Map(originals.map((block, partition) => [block.$fingerprint, partition]));
  const placeholder = (block: Block): object => ({ $block: partitionOf.get(block.$fingerprint) });
  return {
    outline: replaceAll(value, isReference, (found) =>
      found instanceof Dataset ? found.blocks.map(placeholder) : placeholder(found),
    ),
    blocks: datasetOf(id, originals.length, plan, (procedure, partition) => procedure.hold(originals[partition])),
    originals: [...partitionOf.keys()],
  };
}

/** For blocks that will be captured and are ready early: the kernel copies them while the executors make the rest. */
export async function copyEarly(job: Job, { $fingerprint: key }: CheckpointId, blocks: Block[]): Promise<void> {
  const copy = async (procedure: Procedure): Promise<void> => {
    const values = (await procedure.hold(blocks)).map((value, i): [string, unknown] => [blocks[i].$fingerprint, value]);
    await job.callService(CHECKPOINT_SERVICE, { key, values } satisfies EarlyCopy);
  };
  await job.summarize(job.procedure('Copy for a checkpoint', copy, key, 'once'));
}

/** An action that only captures its input. */
export const takeCheckpoint = defineOperator('checkpoint.take', async (job, [plan]: [Plan], id: CheckpointId) => ({
  captured: await capture(job, plan, await job.lower(plan), id),
}));

/** The value that was captured. Its blocks are filled from the kernel's copy if they are not in memory. */
export function lowerCheckpoint(job: Job, { id, outline, partitions }: Checkpoint): unknown {
  const { blocks } = datasetOf(id, partitions, job.plan, (procedure, partition) =>
    restore(job, procedure, id, partition),
  );
  const isPlaceholder = (part: object): part is { $block: number } => '$block' in part;
  return replaceAll(outline, isPlaceholder, ({ $block }) => blocks[$block]);
}

export const checkpointed = defineOperator('checkpoint', (job, _: [], checkpoint: Checkpoint) =>
  lowerCheckpoint(job, checkpoint),
);

function isSavedSlice(part: object): part is SavedSlice {
  return '$saved' in part;
}

async function restore(job: Job, procedure: Procedure, id: CheckpointId, partition: number): Promise<unknown> {
  const key = id.$fingerprint;
  const ask = async (request: CheckpointRequest): Promise<unknown> => {
    const answer = await job.callService(CHECKPOINT_SERVICE, request);
    if (answer !== undefined) return answer;
    throw new KindlingError(`The notebook no longer has its copy of this ${id.name}. Fit or load it again.`);
  };
  const value = await ask({ key, partition });
  const slices = new Map<number, Slice>();
  for (const { $saved, length, array } of findAll(value, isSavedSlice)) {
    if (slices.has(array)) continue;
    const slice = procedure.allocate($saved, length);
    slices.set(array, slice);
    const bytes = procedure.heap.view({ ...slice, $slice: 'u8', length: byteLength(slice) });
    for (let start = 0; start < bytes.length; start += MAX_BYTES_PER_REQUEST) {
      bytes.set((await ask({ key, array, start, end: start + MAX_BYTES_PER_REQUEST })) as Uint8Array, start);
    }
  }
  return replaceAll(value, isSavedSlice, ({ array }) => slices.get(array));
}
