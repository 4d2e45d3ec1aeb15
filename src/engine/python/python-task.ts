// Runs shipped Python functions in a task. `_kindling/tasks.py` is the other end.
import { fromErrorData, type ErrorData } from '../core/common/errors.ts';
import { callServiceAndWait } from '../core/executor/service-calls.ts';
import type { TaskContext } from '../core/executor/task.ts';
import { limitMemory } from './boot.ts';
import type { ShippedBytes, ShippedPython } from './functions.ts';
import { interpreter, type Interpreter } from './interpreter.ts';
import { PACKAGE_SERVICE } from './package-requests.ts';

const SIGINT = 2;
const STOP_CHECK_MS = 20;

/** An interpreter never gives memory back, and each executor has one. */
const MAX_PYTHON_BYTES = 1.5 * 2 ** 30;

/** Gives the next bytes, or undefined at the end. */
export type Pull = () => Uint8Array | undefined;

/** Text is an error, as JSON. */
type Outcome<T> = T | string;

interface Tasks {
  start(partition: number, seed: number, read: (key: string) => Uint8Array | undefined): Outcome<undefined>;
  load(key: string): Outcome<number>;
  call(fn: number, input: Uint8Array): Outcome<Uint8Array>;
  iterate(fn: number, index: number, inputs: number, pull: (input: number) => Uint8Array | undefined): Outcome<number>;
  advance(iterator: number): Outcome<Uint8Array | undefined>;
  updates(): Outcome<[accumulator: number, additions: number, total: Uint8Array][]>;
  end(): [omitted: number, ...lines: string[]];
}

let connected: Tasks | undefined;

/** An executor runs one task at a time. */
let running: PythonTask | undefined;

/** For `time.sleep`, which would otherwise spin, and could not be stopped. */
function sleep(neverWoken: Int32Array, milliseconds: number): number {
  Atomics.wait(neverWoken, 0, 0, Math.min(milliseconds, STOP_CHECK_MS));
  running?.task.checkCancelled();
  return 0;
}

function connect(python: Interpreter): Tasks {
  // Python polls the first element. Reading the task's own flag there lets Stop end an endless function.
  const signal = {
    get 0(): number {
      return running?.takeInterrupt() ? SIGINT : 0;
    },
    set 0(_cleared: number) {},
  };
  python.setInterruptBuffer(signal as unknown as Int32Array);
  python
    .pyimport('_kindling.packages')
    .ask_through((request: string) =>
      callServiceAndWait(PACKAGE_SERVICE, JSON.parse(request), () => running?.task.checkCancelled()),
    );
  limitMemory(MAX_PYTHON_BYTES);
  const {
    connect: connectTasks,
    start,
    load,
    call,
    iterate,
    advance,
    updates,
    end,
  } = python.pyimport('_kindling.tasks');
  connectTasks(sleep.bind(undefined, new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))));
  return { start, load, call, iterate, advance, updates, end };
}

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
      const outcome = work(this.tasks);
      if (typeof outcome === 'string') throw fromErrorData(JSON.parse(outcome) as ErrorData);
      if (this.failure) throw this.failure.error;
      return outcome;
    } catch (error) {
      this.failure ??= { error };
      if (this.depth === 1) this.end();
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

  private finish(): void {
    if (this.source === undefined) return;
    for (const [accumulator, additions, value] of this.enter((tasks) => tasks.updates()))
      this.task.accumulatorUpdates.push({ accumulator, source: this.source, additions, value });
    this.end();
  }

  private end(): void {
    running = undefined;
    const [omitted, ...lines] = this.tasks.end();
    for (const line of lines) this.task.printout.add(() => line);
    this.task.printout.omitted += omitted;
  }
}

async function pythonOf(task: TaskContext): Promise<PythonTask> {
  const python = await interpreter();
  if (running?.task === task) return running;
  // A task that failed outside Python is still here, and must not interrupt this one.
  running = undefined;
  return (running = new PythonTask(task, (connected ??= connect(python))));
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
    return python.enter((tasks) => tasks.advance(begun));
  };
}
