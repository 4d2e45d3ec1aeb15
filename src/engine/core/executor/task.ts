import type { ReadFile } from '../host/host.ts';
import type { Allocator } from '../memory/heap.ts';
import type { ElementType, Slice } from '../memory/slice.ts';
import type { Printout } from './printout.ts';

/** What one function of the user's added to one accumulator while it ran over one partition. */
export interface AccumulatorUpdate {
  accumulator: number;
  /** Names the function and the partition, so that computing them again does not count again. */
  source: string;
  /** How often `add` was called: of two updates from one source, the one with more additions counts. */
  additions: number;
  value: unknown;
  /** Added by the driver: the key of the task's dataset, if that outlasts the job and is recomputed only after a loss. */
  keptAs?: string;
}

/** A running task's view of its executor. Whatever it allocates and does not return is freed when it ends. */
export interface TaskContext extends Allocator {
  readonly partition: number;
  readonly readFile: ReadFile;
  zeros<T extends ElementType>(type: T, length: number): Slice<T>;
  /** Throws if the job was stopped. Long loops call it every few milliseconds, or their executor is terminated. */
  checkCancelled(): void;
  /** The rows, pairs, vertices, edges or ratings that it has read, for the monitor. */
  rows: number;
  /** See `countBytesRead`. */
  bytesRead?: number;
  /** Reaches the kernel only if this attempt is committed. */
  readonly accumulatorUpdates: AccumulatorUpdate[];
  /** Shown under the cell, even if the task fails. */
  readonly printout: Printout;
  /** Called once the task's function has returned. If one throws, the task fails. */
  readonly finishers: (() => void)[];
}

/**
 * For a task that reads part of a block, such as its share of a shuffle. Files are counted as they are read, and a task
 * that counts nothing is taken to read its own partition.
 */
export function countBytesRead(task: TaskContext, bytes: number): void {
  task.bytesRead = (task.bytesRead ?? 0) + bytes;
}

/**
 * Work on one partition. `shared` is the same for the whole stage, and `own` is this partition's. Both, and the
 * output, are small plain data: bulk data travels as slices. The output must depend on the inputs alone, since a lost
 * block is rebuilt by running its task again.
 */
export type TaskFunction<Shared, Own, Output> = (
  task: TaskContext,
  shared: Shared,
  own: Own,
) => Output | Promise<Output>;

export interface Task<Shared, Own, Output> {
  readonly name: string;
  readonly run: TaskFunction<Shared, Own, Output>;
}

const tasks = new Map<string, TaskFunction<never, never, unknown>>();

/** Registers a task under a name by which the driver asks executors for it. */
export function defineTask<Shared, Own = undefined, Output = void>(
  name: string,
  run: TaskFunction<Shared, Own, Output>,
): Task<Shared, Own, Output> {
  if (tasks.has(name)) throw new Error(`The task ${name} is defined twice.`);
  tasks.set(name, run);
  return { name, run };
}

export function findTask(name: string): TaskFunction<unknown, unknown, unknown> {
  const run = tasks.get(name);
  if (!run) throw new Error(`This executor has no task ${name}.`);
  return run as TaskFunction<unknown, unknown, unknown>;
}

export const clearSlice = defineTask('memory.clear', (task, _shared: undefined, slice: Slice) =>
  task.heap.clear(slice),
);
