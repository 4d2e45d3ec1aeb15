import { format } from 'node-inspect-extracted';
import { KindlingError } from '../../core/common/errors.ts';
import { fingerprint } from '../../core/common/fingerprint.ts';
import { sfc32 } from '../../core/common/random.ts';
import type { AccumulatorUpdate, TaskContext } from '../../core/executor/task.ts';
import { decodeValue, encodeValue } from '../values/codec.ts';
import { addTo } from './shared-variables.ts';

export type AddFunction = (total: unknown, value: unknown) => unknown;

/** Uniform numbers in [0, 1), with 53 random bits each. */
function seededRandom(...seed: unknown[]): () => number {
  const state = Int32Array.from(fingerprint(seed).match(/.{8}/g)!, (word) => parseInt(word, 16));
  const next = sfc32(state);
  return () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}

function mathWith(random: () => number): Math {
  const members = Object.getOwnPropertyDescriptors(Math);
  return Object.defineProperties({}, { ...members, random: { value: random } }) as Math;
}

/** Every method that prints does so as `log` does. The rest, such as `groupEnd`, do nothing. */
function consoleOf(task: TaskContext | undefined): object {
  const log = (...values: unknown[]): void => task?.printout.add(() => format(...values));
  const assert = (condition: unknown, ...values: unknown[]): void => {
    if (!condition) log('Assertion failed', ...values);
  };
  const silent = Object.keys(console).map((method) => [method, () => {}]);
  const printing = ['log', 'info', 'debug', 'warn', 'error', 'trace', 'dir', 'table'].map((method) => [method, log]);
  return { ...Object.fromEntries([...silent, ...printing]), assert };
}

/** An accumulator as a task sees it. */
class TaskAccumulator {
  #additions = 0;
  #total: unknown;
  readonly #zero: () => unknown;
  readonly #add: AddFunction;

  constructor(zero: () => unknown, add: AddFunction) {
    this.#zero = zero;
    this.#add = add;
  }

  get value(): never {
    throw new KindlingError(
      'A task cannot read an accumulator, only add to it. Read its value in the cell, once the action has finished.',
    );
  }

  add(value: unknown): void {
    if (this.#additions++ === 0) this.#total = this.#zero();
    this.#total = addTo(this.#total, value, this.#add);
  }

  reset(): never {
    throw new KindlingError('A task cannot reset an accumulator, only add to it. Reset it in the cell.');
  }

  static progressOf(accumulator: TaskAccumulator): Pick<AccumulatorUpdate, 'additions' | 'value'> | undefined {
    const additions = accumulator.#additions;
    return additions > 0 ? { additions, value: encodeValue(accumulator.#total) } : undefined;
  }
}

/** Which function is running over which partition. */
export interface Invocation {
  seed: number;
  /** The capture's number in its kernel. A class that arrives with its instances has none. */
  capture: number | undefined;
  partition: number | string;
}

/** The `Math.random`, console and accumulators that one function sees while it runs over one partition. */
export class TaskEnvironment {
  private readonly accumulators = new Map<number, TaskAccumulator>();
  private ownGlobals: object | undefined;

  constructor(
    private readonly task: TaskContext | undefined,
    private readonly invocation: Invocation,
  ) {}

  get globals(): object {
    const { seed, partition } = this.invocation;
    return (this.ownGlobals ??= { Math: mathWith(seededRandom(seed, partition)), console: consoleOf(this.task) });
  }

  accumulator(id: number, zero: Uint8Array, add: AddFunction): object {
    const start = this.invocation.capture === undefined ? refuseUncounted : () => decodeValue(zero, this.task);
    if (!this.accumulators.has(id)) this.accumulators.set(id, new TaskAccumulator(start, add));
    return this.accumulators.get(id)!;
  }

  accumulatorUpdates(): AccumulatorUpdate[] {
    const source = `${this.invocation.capture}/${this.invocation.partition}`;
    return [...this.accumulators].flatMap(([accumulator, inTask]) => {
      const progress = TaskAccumulator.progressOf(inTask);
      return progress ? { accumulator, source, ...progress } : [];
    });
  }
}

function refuseUncounted(): never {
  throw new KindlingError(
    'A method of a stored record added to an accumulator, which could then be counted twice or not at all. ' +
      'Add to it in the function that calls the method.',
  );
}
