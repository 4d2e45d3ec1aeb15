// Runs shipped Python functions in a task.
import { fromErrorData, KindlingError, type ErrorData } from '../core/common/errors.ts';
import type { TaskContext } from '../core/executor/task.ts';
import { prepareForTasks, type Outcome, type Stopping, type Tasks } from './executor-python.ts';
import type { ShippedBytes, ShippedPython } from './functions.ts';
import { discardInterpreter, interpreter } from './interpreter.ts';

/** Gives the next bytes, or undefined at the end. */
export type Pull = () => Uint8Array | undefined;

let connected: Tasks | undefined;

/** An executor runs one task at a time. */
let running: PythonTask | undefined;

const STOPPING: Stopping = {
  checkCancelled: () => running?.task.checkCancelled(),
  shouldInterrupt: () => running?.takeInterrupt() ?? false,
};

/** What all the Python functions of one task share: their random numbers, classes, accumulators and printed lines. */
class PythonTask {
  private readonly shipped = new Map<string, ShippedBytes['data']>();
  /** Names the task among those of its job, so that computing it again does not count again. */
  private source: string | undefined;
  private isInterrupted = false;
  /** What was thrown while Python pulled its input. It ends the task even if the user's function catches it. */
  private failure: { error: unknown } | undefined;
  private depth = 0;

  constructor(
    readonly task: TaskContext,
    private readonly tasks: Tasks,
  ) {
    task.finishers.push(() => this.finish());
  }

  /** The first function to be loaded, which is the last of the stage, seeds the task. */
  load({ identity, pickle, attachments }: ShippedPython): number {
    const { task, shipped } = this;
    for (const { key, data } of [pickle, ...attachments]) shipped.set(key, data);
    if (this.source === undefined) {
      this.source = `${identity.$fingerprint} ${task.partition}`;
      const read = (key: string): Uint8Array | undefined => {
        const data = shipped.get(key);
        return data && ('bytes' in data ? data.bytes : task.heap.view(data));
      };
      this.enter((tasks) => tasks.start(task.partition, identity.seed, read));
    }
    return this.enter((tasks) => tasks.load(pickle.key));
  }

  enter<T>(work: (tasks: Tasks) => Outcome<T>): T {
    this.depth++;
    try {
      const outcome = this.attempt(work);
      if (this.failure) throw this.failure.error;
      return outcome;
    } catch (error) {
      this.failure ??= { error };
      if (this.depth === 1 && running === this) this.end();
      this.task.checkCancelled();
      throw this.failure.error;
    } finally {
      this.depth--;
    }
  }

  pull(input: Pull): Uint8Array | undefined {
    try {
      return input();
    } catch (error) {
      this.failure ??= { error };
      throw error;
    }
  }

  /** True only once, so that Python can unwind. */
  takeInterrupt(): boolean {
    if (this.isInterrupted) return false;
    try {
      this.task.checkCancelled();
      return false;
    } catch {
      return (this.isInterrupted = true);
    }
  }

  private attempt<T>(work: (tasks: Tasks) => Outcome<T>): T {
    let outcome: Outcome<T>;
    let cause = 'it has ended';
    try {
      outcome = work(this.tasks);
    } catch (error) {
      // An interrupt may come just outside the code that reports Python's exceptions.
      if ((error as Error).name === 'PythonError') throw error;
      cause = (error as Error).message;
    }
    if (typeof outcome === 'string') throw fromErrorData(JSON.parse(outcome) as ErrorData);
    if (outcome !== undefined) return outcome;
    // The next task starts another interpreter.
    running = connected = undefined;
    discardInterpreter();
    throw new KindlingError(
      `Python crashed in partition ${this.task.partition} (${cause}). The usual cause is a recursion, or a record, ` +
        'that is thousands of levels deep. Use a loop and flat data.',
    );
  }

  private finish(): void {
    if (this.source === undefined) return;
    for (const [accumulator, additions, value] of this.enter((tasks) => tasks.updates()))
      this.task.accumulatorUpdates.push({ accumulator, source: this.source, additions, value });
    this.end();
  }

  private end(): void {
    running = undefined;
    const [omitted, ...lines] = this.attempt((tasks) => tasks.end());
    for (const line of lines) this.task.printout.add(() => line);
    this.task.printout.omitted += omitted;
  }
}

async function pythonOf(task: TaskContext): Promise<PythonTask> {
  const python = await interpreter();
  if (running?.task === task) return running;
  // A task that failed outside Python is still here, and must not interrupt this one.
  running = undefined;
  return (running = new PythonTask(task, (connected ??= prepareForTasks(python, STOPPING))));
}

/** A shipped function from bytes to bytes. */
export async function openPython(task: TaskContext, fn: ShippedPython): Promise<(input: Uint8Array) => Uint8Array> {
  const python = await pythonOf(task);
  const loaded = python.load(fn);
  return (input) => python.enter((tasks) => tasks.call(loaded, input));
}

/** A shipped function of a partition's index and a list of iterators, which gives an iterator. All are of bytes. */
export async function openPythonStream(
  task: TaskContext,
  fn: ShippedPython,
  index: number,
  inputs: Pull[],
): Promise<Pull> {
  const python = await pythonOf(task);
  let iterator: number | undefined;
  const begin = (): number => {
    const loaded = python.load(fn);
    return python.enter((tasks) => tasks.iterate(loaded, index, inputs.length, (input) => python.pull(inputs[input])));
  };
  return () => {
    const begun = (iterator ??= begin());
    return python.enter((tasks) => tasks.advance(begun)) || undefined;
  };
}
