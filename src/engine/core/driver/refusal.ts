import { fromErrorData, toErrorData } from '../common/errors.ts';
import { formatBytes, formatCount } from '../common/format.ts';
import { OutOfMemoryError } from '../memory/heap.ts';
import type { MemoryManager } from '../memory/memory-manager.ts';
import { byteLength, slicesIn } from '../memory/slice.ts';
import type { Block } from './dataset.ts';
import { expectedBytesOf } from './flow.ts';
import type { ReadLocks } from './read-locks.ts';

/** Blocks that take less of the budget than this are not what filled it. */
const MIN_BLAMED_SHARE = 1 / 4;

export function isOutOfMemory(error: unknown): error is Error {
  return error instanceof Error && error.name === 'OutOfMemoryError';
}

export function mayFillBudget(blocks: readonly Block[], budget: number): boolean {
  return expectedBytesOf(blocks) >= MIN_BLAMED_SHARE * budget;
}

export function withAdvice(refusal: Error, advice: Iterable<string>): Error {
  return fromErrorData({ ...toErrorData(refusal), message: [refusal.message, ...advice].join(' ') });
}

/** Says that what a step must keep is larger than the budget, and what the user can do, unless it took little of it. */
export function tooMuchToKeep(
  step: string,
  { done, total, bytes }: { done: number; total: number; bytes: number },
  { budget, heap }: Pick<MemoryManager, 'budget' | 'heap'>,
): OutOfMemoryError | undefined {
  if (bytes < MIN_BLAMED_SHARE * budget) return undefined;
  // The next step reads all of it, and may give as much again.
  const needed = (2 * bytes * total) / done;
  const raise = budget < heap.maxBudget && needed < heap.maxBudget;
  return new OutOfMemoryError(
    `All that "${step}" gives has to be in memory at once, but the first ${formatCount(done)} of its ` +
      `${formatCount(total)} partitions take ${formatBytes(bytes)}, which leaves no room for the rest in the memory ` +
      `budget of ${formatBytes(budget)}. Filter, sample or select fewer columns before this step` +
      `${raise ? `, or raise the budget with spark.configure({ memory: '4g' })` : ''}.`,
  );
}

/** A task was refused memory while `blocks` were being gathered. If they are what filled it, the error says so. */
export function blameGathered(
  error: unknown,
  blocks: readonly Block[],
  locks: ReadLocks,
  memory: MemoryManager,
): unknown {
  if (!isOutOfMemory(error)) return error;
  const lacking = blocks.find((block) => block.flow && !locks.has(block));
  if (!lacking) return error;
  const distinct = new Map(blocks.map((block) => [block.$fingerprint, block]));
  const flowing = [...distinct.values()].filter(({ flow }) => flow?.depth === lacking.flow!.depth);
  const made = flowing.filter((block) => locks.has(block));
  // Columns may share their memory.
  const sizes = new Map(slicesIn(locks.resolve(made)).map((slice) => [slice.offset, byteLength(slice)]));
  const bytes = [...sizes.values()].reduce((total, size) => total + size, 0);
  const refusal = tooMuchToKeep(lacking.dataset.name, { done: made.length, total: flowing.length, bytes }, memory);
  if (!refusal) return error;
  refusal.details = { site: lacking.dataset.site };
  return refusal;
}
