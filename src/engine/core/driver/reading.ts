import type { Block } from './dataset.ts';
import { expectedBytesOf } from './flow.ts';
import { isOutOfMemory } from './refusal.ts';
import type { ReadLocks } from './read-locks.ts';
import type { Scope } from './scope.ts';
import { needsWindows } from './window-plan.ts';
import { WindowedRun } from './windowed-run.ts';

// Readers on the driver that need each block only for a moment.

/** A reader may run stages of its own, so what is computed ahead for it gets half of the usual room. */
const READ_AHEAD_FACTOR = 2;

type Read = (value: unknown, index: number) => void | Promise<void>;
type Digest = () => Promise<void>;

/** The blocks' values, by key. Their slices may be freed at any time. */
export async function valuesOf(scope: Scope, blocks: readonly Block[]): Promise<Map<string, unknown>> {
  const values = new Map<string, unknown>();
  const note = (block: Block, value: unknown): void => void values.set(block.$fingerprint, value);
  if (await readTogether(scope, blocks, (value, index) => note(blocks[index], value))) return values;
  await WindowedRun.over(scope, blocks, (run) =>
    run.forEach(blocks, (block) => readOne(scope, run, block, (value) => note(block, value))),
  );
  return values;
}

/** See `Planner.forEachInOrder`. */
export async function readInOrder(scope: Scope, blocks: readonly Block[], read: Read, digest?: Digest): Promise<void> {
  const readAndDigest: Read = async (value, index) => {
    await read(value, index);
    await digest?.();
  };
  if (await readTogether(scope, blocks, readAndDigest)) return;
  await WindowedRun.over(scope, blocks, (run) => {
    const turns: Promise<void>[] = [];
    let readCount = 0;
    const runLane = async (block: Block, index: number): Promise<void> => {
      if (index >= readCount) {
        await readOne(scope, run, block, async (value) => {
          await turns[index - 1];
          scope.job.throwIfStopped();
          await read(value, index);
          readCount++;
        });
      }
      await digest?.();
    };
    return run.runLanes(
      blocks.map((block, index) => ({
        index,
        bytes: READ_AHEAD_FACTOR * expectedBytesOf([block]),
        run: () => (turns[index] = runLane(block, index)),
      })),
    );
  });
}

/** Reads the blocks under one lock, unless they are too large for that. Says whether it did. */
async function readTogether(scope: Scope, blocks: readonly Block[], read: Read): Promise<boolean> {
  const { job } = scope;
  if (needsWindows(job, blocks)) return false;
  let locks: ReadLocks;
  try {
    locks = await scope.lockForReading(blocks);
  } catch (error) {
    if (isOutOfMemory(error) && job.noteShortOfMemory(blocks)) return false;
    throw error;
  }
  try {
    for (const [index, block] of blocks.entries()) {
      const reading = read(locks.get(block).value, index);
      if (!reading) continue;
      await reading;
      job.throwIfStopped();
    }
    return true;
  } finally {
    locks.release();
  }
}

async function readOne(
  scope: Scope,
  run: WindowedRun,
  block: Block,
  read: (value: unknown) => void | Promise<void>,
): Promise<void> {
  const locks = await scope.lockForReading([block], run);
  try {
    await read(locks.get(block).value);
    run.noteRead([block], locks);
  } finally {
    locks.release();
  }
}
