import type { Task } from '../executor/task.ts';
import { byteLength, slicesIn } from '../memory/slice.ts';
import type { Block, Lazy, StageSpec } from './dataset.ts';
import type { Planner, Procedure } from './job.ts';
import { isOutOfMemory, tooMuchToKeep } from './refusal.ts';

/** What is held when one more block has arrived. */
export interface Pile {
  /** The outputs of the last round of combining. */
  combinedBytes: number;
  /** The blocks that have arrived since. */
  pendingBytes: number;
  pendingBlocks: number;
  /** How much of the pending bytes the last round added to the combined ones: 0 if they brought no new key. */
  growth: number;
  /** The bytes that are still to arrive, to judge by those that have. */
  bytesToCome: number;
}

export interface CombineInput<T, Options> {
  options: Options;
  /** The outputs of the round before, and then the blocks that have arrived since, in order. */
  outputs: T[];
  round: number;
}

export interface Combining<T, Options, Own> extends Pick<StageSpec, 'name' | 'operators'> {
  /** Its outputs together must stand for its inputs. */
  task: Task<CombineInput<T, Options>, Own, T>;
  options: NoInfer<Lazy<Options>>;
  /** Each task's share of the keys. */
  partitions: NoInfer<readonly Own[]>;
  isDue(pile: Pile): boolean;
}

const combined = new WeakSet<Block>();

/** Whether the block stands for all the outputs of a stage, as a shuffle does. */
export function isCombined(block: Block): boolean {
  return combined.has(block);
}

/**
 * The values of `blocks`, with the earlier ones combined whenever they pile up, so that only the combined result has to
 * fit in memory. It is always a prefix that is combined, so a reader that folds from the left gets the same answer.
 */
export function combinedInOrder<T, Options, Own>(
  planner: Planner,
  blocks: readonly Block<T>[],
  combining: Combining<T, Options, Own>,
): Block<T[]> {
  const { name, task, options, partitions } = combining;
  const input = { blocks, task: task.name, options, partitions };
  const block = planner.procedure(name, (procedure) => combine(procedure, blocks, combining), input, 'recent');
  combined.add(block);
  return block;
}

/** Values that a procedure keeps, and their size, in which memory that they share counts once. */
class Kept<T> {
  readonly values: T[] = [];
  bytes = 0;
  private readonly addresses = new Set<number>();

  add(value: T): void {
    this.values.push(value);
    for (const slice of slicesIn(value)) {
      if (!this.addresses.has(slice.offset)) this.bytes += byteLength(slice);
      this.addresses.add(slice.offset);
    }
  }
}

async function combine<T, Options, Own>(
  procedure: Procedure,
  blocks: readonly Block<T>[],
  combining: Combining<T, Options, Own>,
): Promise<T[]> {
  const { name, operators, task, options, partitions } = combining;
  let [earlier, pending] = [new Kept<T>(), new Kept<T>()];
  let [round, growth, done, bytesCombined] = [0, 1, 0, 0];

  async function combinePending(): Promise<void> {
    const outputs = [...earlier.values, ...pending.values];
    const shared = { options, outputs, round } as Lazy<CombineInput<T, Options>>;
    const next = new Kept<T>();
    for (const value of await procedure.stage({ name, operators, task, shared, partitions })) next.add(value);
    const reused = new Set(slicesIn(next.values).map(({ allocation }) => allocation));
    procedure.free(slicesIn(outputs).filter(({ allocation }) => !reused.has(allocation)));
    growth = Math.max(0, next.bytes - earlier.bytes) / Math.max(1, pending.bytes);
    bytesCombined += pending.bytes;
    round++;
    [earlier, pending] = [next, new Kept<T>()];
  }

  function keep(value: T): void {
    procedure.retain(value);
    pending.add(value);
    done++;
  }

  async function combineIfDue(): Promise<void> {
    const left = blocks.length - done;
    const bytesToCome = ((bytesCombined + pending.bytes) / done) * left;
    const pile = { combinedBytes: earlier.bytes, pendingBytes: pending.bytes, pendingBlocks: pending.values.length };
    if (left > 0 && combining.isDue({ ...pile, growth, bytesToCome })) await combinePending();
  }

  try {
    await procedure.forEachInOrder(blocks, keep, combineIfDue);
  } catch (error) {
    const progress = { done, total: blocks.length, bytes: earlier.bytes + pending.bytes };
    const memory = { budget: procedure.memoryBudget, heap: procedure.heap };
    throw (isOutOfMemory(error) && tooMuchToKeep(blocks[0].dataset.name, progress, memory)) || error;
  }
  return [...earlier.values, ...pending.values];
}
