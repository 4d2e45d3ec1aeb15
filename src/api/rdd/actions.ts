import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import { decodeValue, encodeValue } from '../../engine/data/values/codec.ts';
import { mergeMoments, noMoments, type Moments } from '../../engine/rdd/actions.ts';
import * as actions from '../../engine/rdd/actions.ts';
import { hashKey } from '../../engine/rdd/keys.ts';
import type { LoweredRdd, RddPlan } from '../../engine/rdd/lowered.ts';
import { reshape } from '../../engine/rdd/narrow.ts';
import type { StoredRecords } from '../../engine/rdd/records.ts';
import { choosePositions } from '../../engine/rdd/sampling.ts';
import { keyOrder } from '../../engine/rdd/sort.ts';
import { writeLines } from '../../io/files/write/write-parts.ts';
import { PlanHandle, sessionOf } from '../session/plan-handle.ts';
import { MODE_RULE, save, writeModeOf, type WriteOptions } from '../write/save.ts';
import { capture, sampleArguments, type SampleArguments } from './arguments.ts';
import { decodeAll } from './decode-records.ts';
import { withFunction, distinctCounts, rddPlan } from './plans.ts';

/** The key of an RDD's pairs. */
export type KeyOf<T> = T extends readonly [infer K, unknown] ? K : Untold;

/** The value of an RDD's pairs. */
export type ValueOf<T> = T extends readonly [unknown, infer V] ? V : Untold;

/** Pairs written as `[['a', 1]]` are typed as plain arrays, which does not say which half is which. */
// oxlint-disable-next-line typescript/no-explicit-any
type Untold = any;

export interface Statistics {
  count: number;
  mean: number;
  /** The population standard deviation, as in Spark. */
  stdev: number;
  min: number;
  max: number;
}

const COUNT = is.integer(0);

/** Limited because the positions of a sample are chosen in the kernel. */
const SAMPLE_SIZE = is.integer(0, 5_000_000);

function nonEmpty<T>(method: string, records: T[]): T[] {
  if (records.length > 0) return records;
  throw new KindlingError(`${method} needs at least one record, but the RDD is empty. Check with isEmpty() first.`);
}

/** The methods of an RDD that run a job. */
export abstract class RddActions<T> extends PlanHandle<LoweredRdd> {
  /** All the records, in order. A result too large for the notebook is refused. */
  collect(): Promise<T[]> {
    return this.#gather(actions.collect([rddPlan(this)], { method: 'collect' }));
  }

  /** The pairs as a Map. Of two pairs with the same key, the later wins. */
  collectAsMap(): Promise<Map<KeyOf<T>, ValueOf<T>>> {
    const isPair = {
      expected: 'a [key, value] pair',
      accepts: (pair: unknown) => Array.isArray(pair) && pair.length === 2,
    };
    const action = actions.collect([rddPlan(this)], { method: 'collectAsMap' });
    return this.#gatherThen(action, (pairs: [KeyOf<T>, ValueOf<T>][]) => {
      for (const pair of pairs) checkArgument('Each record given to collectAsMap', pair, isPair);
      return new Map(pairs);
    });
  }

  /** The number of records. */
  count(): Promise<number> {
    return this.#count(rddPlan(this), 'count');
  }

  /** How many pairs each key has. */
  countByKey(): Promise<Map<KeyOf<T>, number>> {
    return this.#countEach(reshape([rddPlan(this)], { method: 'countByKey', step: { kind: 'keys' } }), 'countByKey');
  }

  /** How often each record occurs. */
  countByValue(): Promise<Map<T, number>> {
    return this.#countEach(rddPlan(this), 'countByValue');
  }

  /** The first `count` records. It reads only as many partitions, and as much of each, as it needs. */
  take(count: number): Promise<T[]> {
    checkArgument('The count given to take', count, COUNT);
    return this.#gather(actions.take([rddPlan(this)], { method: 'take', wanted: count }), count);
  }

  /** The first record, or an error if there is none. */
  first(): Promise<T> {
    const action = actions.take([rddPlan(this)], { method: 'first', wanted: 1 });
    return this.#gatherThen(action, (records: T[]) => nonEmpty('first', records)[0], 1);
  }

  /** Whether there are no records. */
  async isEmpty(): Promise<boolean> {
    return (await this.take(1)).length === 0;
  }

  /** The `count` largest records, or those with the largest `key`, largest first. */
  top(count: number, key?: (record: T) => unknown): Promise<T[]> {
    return this.#best('top', count, key, false, (records) => records);
  }

  /** The `count` smallest records, or those with the smallest `key`, smallest first. */
  takeOrdered(count: number, key?: (record: T) => unknown): Promise<T[]> {
    return this.#best('takeOrdered', count, key, true, (records) => records);
  }

  /** The smallest record, or the first with the smallest `key`. */
  min(key?: (record: T) => unknown): Promise<T> {
    return this.#extreme('min', key, true);
  }

  /** The largest record, or the first with the largest `key`. */
  max(key?: (record: T) => unknown): Promise<T> {
    return this.#extreme('max', key, false);
  }

  /** This many random records, or all if fewer: `takeSample(5, { seed })`, or Spark's `takeSample(false, 5, seed)`. */
  async takeSample(...args: SampleArguments): Promise<T[]> {
    const method = 'takeSample';
    const { amount, seed, withReplacement } = sampleArguments(sessionOf(this), method, args);
    checkArgument('The count given to takeSample', amount, SAMPLE_SIZE);
    const counts = await sessionOf(this).run(actions.count([rddPlan(this)], { method }));
    let total = 0;
    const starts = counts.map((count) => (total += count) - count);
    const chosen = choosePositions(total, amount, seed, withReplacement);
    const ascending = Float64Array.from(chosen).sort();
    const positions = starts.map((start, i) =>
      ascending
        .filter((position) => position >= start && position < start + counts[i])
        .map((position) => position - start),
    );
    const picked = reshape([rddPlan(this)], { method, step: { kind: 'pick', positions } });
    const records = await this.#gather<T>(actions.collect([picked], { method }));
    const recordAt = new Map(records.map((record, i) => [ascending[i], record]));
    return chosen.map((position) => recordAt.get(position)!);
  }

  /** The values of one key. After `partitionBy` or a step by key it reads a single partition. */
  lookup(key: KeyOf<T>): Promise<ValueOf<T>[]> {
    return this.#gather(
      actions.lookup([rddPlan(this)], { method: 'lookup', key: encodeValue(key), hash: hashKey(key) }),
    );
  }

  /** Combines all the records with an associative function. */
  async reduce(combine: (a: T, b: T) => T): Promise<T> {
    return this.#gatherThen(this.#foldPlan('reduce', undefined, combine), (partials: T[]) =>
      nonEmpty('reduce', partials).reduce((a, b) => combine(a, b)),
    );
  }

  /** As `reduce`, from a copy of `zero` in each partition and once more to merge them, as in Spark. */
  fold(zero: T, combine: (a: T, b: T) => T): Promise<T> {
    return this.#aggregate('fold', zero, combine, combine);
  }

  /** Folds each partition with `add`, from a copy of `zero`, and merges the results with `merge`. */
  aggregate<U>(zero: U, add: (total: U, record: T) => U, merge: (a: U, b: U) => U): Promise<U> {
    return this.#aggregate('aggregate', zero, add, merge);
  }

  /** The sum of the numbers, or 0 for an empty RDD. */
  async sum(): Promise<number> {
    return (await this.#moments('sum')).sum;
  }

  /** The mean of the numbers, or NaN for an empty RDD. */
  async mean(): Promise<number> {
    const { sum, count } = await this.#moments('mean');
    return sum / count;
  }

  /** The population variance. */
  async variance(): Promise<number> {
    const { m2, count } = await this.#moments('variance');
    return m2 / count;
  }

  /** The population standard deviation. */
  async stdev(): Promise<number> {
    return Math.sqrt(await this.variance());
  }

  /** The count, mean, population standard deviation, minimum and maximum of the numbers. */
  async stats(): Promise<Statistics> {
    const { count, sum, m2, min, max } = await this.#moments('stats');
    return { count, mean: sum / count, stdev: Math.sqrt(m2 / count), min, max };
  }

  /** Runs a function on each record, on the executors. Use an accumulator to bring something back. */
  async foreach(visit: (record: T) => void): Promise<void> {
    await this.#count(withFunction(this, 'map', visit, { method: 'foreach' }), 'foreach');
  }

  /** Runs a function on the records of each partition, on the executors. */
  async foreachPartition(visit: (records: Iterable<T>) => void): Promise<void> {
    await this.#count(withFunction(this, 'foreachPartition', visit), 'foreachPartition');
  }

  /** Writes one file with a line for each record: text as it is, and arrays and objects as JSON. A `.gz` is compressed. */
  async saveAsTextFile(name: string, options: WriteOptions = {}): Promise<void> {
    checkArgument('The file name given to saveAsTextFile', name, is.text);
    const { mode } = checkOptions('saveAsTextFile', options, { mode: MODE_RULE });
    const lines = actions.toText([rddPlan(this)], { method: 'saveAsTextFile' });
    await save(sessionOf(this), writeLines([lines], {}), name, writeModeOf(mode));
  }

  /** The number of partitions. It is a promise, since a file's partitions depend on its size. */
  getNumPartitions(): Promise<number> {
    return sessionOf(this).run(actions.countPartitions([rddPlan(this)], { method: 'getNumPartitions' }));
  }

  #gather<U>(action: Plan, limit?: number): Promise<U[]> {
    return this.#gatherThen(action, (records: U[]) => records, limit);
  }

  /** An error from `finish` points at the action's line, even if the action is not awaited there. */
  #gatherThen<U, Result>(action: Plan, finish: (records: U[]) => Result, limit?: number): Promise<Result> {
    return sessionOf(this).run(action, (stored, heap) => finish(decodeAll<U>(stored as StoredRecords[], heap, limit)));
  }

  async #count(plan: RddPlan, method: string): Promise<number> {
    const counts = await sessionOf(this).run(actions.count([plan], { method }));
    return sumOf(counts);
  }

  async #countEach<K>(plan: RddPlan, method: string): Promise<Map<K, number>> {
    return new Map(await this.#gather<[K, number]>(actions.collect([distinctCounts(plan, method)], { method })));
  }

  async #best<Result>(
    method: string,
    wanted: number,
    key: unknown,
    ascending: boolean,
    finish: (records: T[]) => Result,
  ): Promise<Result> {
    checkArgument(`The count given to ${method}`, wanted, COUNT);
    const keyed =
      key === undefined
        ? reshape([rddPlan(this)], { method, step: { kind: 'asKey' } })
        : withFunction(this, 'keyBy', key, { method });
    const compare = keyOrder(ascending);
    return this.#gatherThen(actions.best([keyed], { method, wanted, ascending }), (pairs: [T, T][]) => {
      const sorted = pairs.sort((a, b) => compare(a[0], b[0])).slice(0, wanted);
      return finish(sorted.map((pair) => pair[key === undefined ? 0 : 1]));
    });
  }

  #extreme(method: string, key: unknown, ascending: boolean): Promise<T> {
    return this.#best(method, 1, key, ascending, (records) => nonEmpty(method, records)[0]);
  }

  #foldPlan(method: string, zero: Uint8Array | undefined, add: unknown): Plan {
    return actions.fold([rddPlan(this)], { method, zero, closure: capture(sessionOf(this), method, add) });
  }

  async #aggregate<U>(method: string, zero: U, add: unknown, merge: (a: U, b: U) => U): Promise<U> {
    checkArgument(`The merging function given to ${method}`, merge, is.function);
    const encoded = encodeValue(zero);
    const partials = await this.#gather<U>(this.#foldPlan(method, encoded, add));
    return partials.reduce((a, b) => merge(a, b), decodeValue(encoded) as U);
  }

  async #moments(method: string): Promise<Moments> {
    const partials = await sessionOf(this).run(actions.moments([rddPlan(this)], { method }));
    return partials.reduce(mergeMoments, noMoments());
  }
}
