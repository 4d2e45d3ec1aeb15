// Sets an interpreter up for tasks. `_kindling/tasks.py` is the other end.
import { callServiceAndWait } from '../core/executor/service-calls.ts';
import { limitMemory } from './boot.ts';
import type { Interpreter } from './interpreter.ts';
import { PACKAGE_SERVICE } from './package-requests.ts';

const SIGINT = 2;
const STOP_CHECK_MS = 20;

/** An interpreter never gives memory back, and each executor has one. */
const MAX_PYTHON_BYTES = 1.5 * 2 ** 30;

/** Text is an error, as JSON. Undefined is what Pyodide gives once it has crashed. */
export type Outcome<T> = T | string | undefined;

export interface Tasks {
  start(partition: number, seed: number, read: (key: string) => Uint8Array | undefined): Outcome<true>;
  load(key: string): Outcome<number>;
  call(fn: number, input: Uint8Array): Outcome<Uint8Array>;
  iterate(fn: number, index: number, inputs: number, pull: (input: number) => Uint8Array | undefined): Outcome<number>;
  advance(iterator: number): Outcome<Uint8Array | false>;
  updates(): Outcome<[accumulator: number, additions: number, total: Uint8Array][]>;
  end(): Outcome<[omitted: number, ...lines: string[]]>;
}

/** How Python learns that the running task was stopped. */
export interface Stopping {
  checkCancelled: () => void;
  shouldInterrupt: () => boolean;
}

export function prepareForTasks(python: Interpreter, { checkCancelled, shouldInterrupt }: Stopping): Tasks {
  // Python polls the first element. Reading the task's own flag there lets Stop end an endless function.
  const signal = {
    get 0(): number {
      return shouldInterrupt() ? SIGINT : 0;
    },
    set 0(_cleared: number) {},
  };
  python.setInterruptBuffer(signal as unknown as Int32Array);
  python.setStdin({ read: () => 0 });
  // What tasks print is caught in Python. Only the dump of a crash comes here.
  python.setStdout({ write: ({ length }) => length });
  python.setStderr({ write: ({ length }) => length });
  limitMemory(MAX_PYTHON_BYTES);
  python
    .pyimport('_kindling.packages')
    .ask_through((request: string) => callServiceAndWait(PACKAGE_SERVICE, JSON.parse(request), checkCancelled));

  const { connect, start, load, call, iterate, advance, updates, end } = python.pyimport('_kindling.tasks');
  const neverWoken = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  connect((milliseconds: number) => {
    Atomics.wait(neverWoken, 0, 0, Math.min(milliseconds, STOP_CHECK_MS));
    checkCancelled();
    return 0;
  });
  return { start, load, call, iterate, advance, updates, end };
}
