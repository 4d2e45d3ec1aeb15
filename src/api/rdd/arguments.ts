import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is, refuseUnused } from '../../engine/core/common/options.ts';
import { builtInPath } from '../../engine/data/closures/built-ins.ts';
import { captureClosure, type Closure } from '../../engine/data/closures/closure.ts';
import { PARTITION_COUNT } from '../../engine/data/columns/partitioning.ts';
import { refuseSurplus } from '../guard/calls.ts';
import type { Session } from '../session/session.ts';

export interface SortOptions {
  /** True by default. */
  ascending?: boolean;
  numPartitions?: number;
}

export interface SampleOptions {
  /** By default it comes from the cell, so a rerun repeats. */
  seed?: number;
  /** Whether a record may be drawn more than once. */
  withReplacement?: boolean;
}

export function checkPartitions<T extends number | undefined>(method: string, partitions: T): T {
  if (partitions !== undefined)
    checkArgument(`The number of partitions given to ${method}`, partitions, PARTITION_COUNT);
  return partitions;
}

export function capture(session: Session, method: string, fn: unknown): Closure {
  checkArgument(`What is given to ${method}`, fn, is.function);
  if (Object.prototype.toString.call(fn).includes('Async')) {
    throw new KindlingError(`${method} cannot take an async function: a task does not wait. Remove "async".`);
  }
  return captureClosure(fn as () => unknown, session.nextSeed(), { discardsResult: method.startsWith('foreach') });
}

const ORDERING_METHODS = ['sortBy', 'top', 'takeOrdered', 'min', 'max'];

/** Rejects array-style callbacks, a comparator or `(record, index)`, whose second argument would be undefined. */
export function checkParameters(method: string, fn: unknown): void {
  if (typeof fn !== 'function' || fn.length < 2 || builtInPath(fn)) return;
  if (ORDERING_METHODS.includes(method)) {
    throw new KindlingError(
      `${method} takes a function that gives one record's key, such as person => person.age, not one that compares two.`,
    );
  }
  // A named function may have optional parameters for its other callers.
  if (fn.name !== '') return;
  throw new KindlingError(
    `${method} gives its function one value, but this one takes ${fn.length}. To take a pair apart, write ` +
      '([key, value]) => ...; for positions, call zipWithIndex() first.',
  );
}

/** Accepts an options object, or Spark's `ascending, numPartitions`. */
export function sortOptions(method: string, given: SortOptions | boolean, numPartitions?: number): SortOptions {
  const rules = { ascending: is.boolean, numPartitions: PARTITION_COUNT };
  const options = checkOptions<SortOptions>(method, typeof given === 'boolean' ? { ascending: given } : given, rules);
  if (numPartitions === undefined) return options;
  refuseUnused(method, options, ['numPartitions'], 'when the last argument gives their number');
  return { ...options, numPartitions: checkPartitions(method, numPartitions) };
}

export type SampleArguments =
  [amount: number, options?: SampleOptions] | [withReplacement: boolean, amount: number, seed?: number];

/** Accepts `amount, options`, or Spark's `withReplacement, amount, seed`. */
export function sampleArguments(
  session: Session,
  method: string,
  args: SampleArguments,
): Required<SampleOptions> & { amount: number } {
  const [first, second, third] = args;
  const isSparkOrder = typeof first === 'boolean';
  refuseSurplus(method, args, isSparkOrder ? 3 : 2);
  const options = isSparkOrder ? { withReplacement: first, seed: third } : ((second as SampleOptions) ?? {});
  const { seed = session.nextSeed(), withReplacement = false } = checkOptions<SampleOptions>(method, options, {
    seed: is.integer(),
    withReplacement: is.boolean,
  });
  return { amount: isSparkOrder ? (second as number) : first, seed, withReplacement };
}
