import { checkArgument, checkOptions, is } from '../../engine/core/common/options.ts';
import type { Closure } from '../../engine/data/closures/closure.ts';
import { encodeValue } from '../../engine/data/values/codec.ts';
import type { RddPlan } from '../../engine/rdd/lowered.ts';
import * as narrow from '../../engine/rdd/narrow.ts';
import type { Combiner } from '../../engine/rdd/shuffle.ts';
import type { BuiltInStep, JoinKind } from '../../engine/rdd/steps.ts';
import { toTable } from '../../engine/rdd/to-table.ts';
import * as wide from '../../engine/rdd/wide.ts';
import { splitBounds } from '../dataframe/arguments.ts';
import { DataFrame } from '../dataframe/dataframe.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { sessionOf } from '../session/plan-handle.ts';
import { RddActions, type KeyOf, type ValueOf } from './actions.ts';
import { capture, checkPartitions, sampleArguments, sortOptions } from './arguments.ts';
import type { SampleArguments, SortOptions } from './arguments.ts';
import { describeLineage, showRdd } from './lineage.ts';
import { withFunction, distinctCounts, rddPlan } from './plans.ts';

type Joined<T, U, Left = never, Right = never> = RDD<[KeyOf<T>, [ValueOf<T> | Left, ValueOf<U> | Right]]>;

export function planOfOther(method: string, other: unknown): RddPlan {
  checkArgument(`What is given to ${method}`, other, is.instanceOf(RDD, 'an RDD'));
  return rddPlan(other as RDD<unknown>);
}

function reshaped(plan: RddPlan, method: string, step: BuiltInStep): RddPlan {
  return narrow.reshape([plan], { method, step });
}

function cogrouped(plans: RddPlan[], method: string, partitions: number | undefined): RddPlan {
  return wide.byKey(plans, { method, partitions: checkPartitions(method, partitions), grouped: true });
}

function joined(plans: RddPlan[], method: string, how: JoinKind, partitions: number | undefined): RddPlan {
  return reshaped(cogrouped(plans, method, partitions), method, { kind: 'join', how });
}

/**
 * A resilient distributed dataset: JavaScript values in partitions. Transformations are lazy and give a new RDD at once;
 * actions run a job and give a promise. A pair is an array of a key and a value, and keys compare by value.
 */
export class RDD<T> extends RddActions<T> {
  // The `| []` makes TypeScript infer a returned `[word, 1]` as a pair, not as an array of strings and numbers.
  /** What the function gives for each record. */
  map<U extends object | string | number | bigint | boolean | null | undefined | []>(change: (record: T) => U): RDD<U> {
    return this.#derive(withFunction(this, 'map', change));
  }

  /** The records that pass the test. */
  filter(keep: (record: T) => unknown): RDD<T> {
    return this.#derive(withFunction(this, 'filter', keep, { preservesPartitioning: true }));
  }

  /** The elements of what the function gives for each record. It may return any iterable, including a generator. */
  flatMap<U>(expand: (record: T) => Iterable<U>): RDD<U> {
    return this.#derive(withFunction(this, 'flatMap', expand));
  }

  /** The function gets a partition's records as an iterator, and returns an iterable. */
  mapPartitions<U>(change: (records: IterableIterator<T>) => Iterable<U>): RDD<U> {
    return this.#derive(withFunction(this, 'mapPartitions', change));
  }

  /** As `mapPartitions`, and the function is first given the partition's number. */
  mapPartitionsWithIndex<U>(change: (partition: number, records: IterableIterator<T>) => Iterable<U>): RDD<U> {
    return this.#derive(withFunction(this, 'mapPartitionsWithIndex', change));
  }

  /** Each partition as one array. */
  glom(): RDD<T[]> {
    return this.#reshape('glom', { kind: 'glom' });
  }

  /** Makes each record the pair `[key, record]`. */
  keyBy<K>(key: (record: T) => K): RDD<[K, T]> {
    return this.#derive(withFunction(this, 'keyBy', key));
  }

  /** Pairs of each key and an array of its records. Every record goes through a shuffle. */
  groupBy<K>(key: (record: T) => K, numPartitions?: number): RDD<[K, T[]]> {
    return this.#derive(cogrouped([withFunction(this, 'keyBy', key, { method: 'groupBy' })], 'groupBy', numPartitions));
  }

  /** The records without repeats, compared by value. */
  distinct(numPartitions?: number): RDD<T> {
    const counts = distinctCounts(rddPlan(this), 'distinct', checkPartitions('distinct', numPartitions));
    return this.#derive(reshaped(counts, 'distinct', { kind: 'keys' }));
  }

  /** The records of both, duplicates included. */
  union<U>(other: RDD<U>): RDD<T | U> {
    return this.#derive(narrow.union([rddPlan(this), planOfOther('union', other)], { method: 'union' }));
  }

  /** The records that are in both, once each. */
  intersection(other: RDD<T>, numPartitions?: number): RDD<T> {
    return this.#derive(this.#compareRecords('intersection', other, 'commonKeys', numPartitions));
  }

  /** The records that are not in `other`, duplicates included. */
  subtract(other: RDD<T>, numPartitions?: number): RDD<T> {
    const remaining = this.#compareRecords('subtract', other, 'onlyLeft', numPartitions);
    return this.#derive(reshaped(remaining, 'subtract', { kind: 'keys' }));
  }

  /** Every pair of a record of this RDD and one of the other. */
  cartesian<U>(other: RDD<U>): RDD<[T, U]> {
    return this.#pairUp('cartesian', other);
  }

  /** Pairs records by position. Both must have as many partitions, of the same lengths. */
  zip<U>(other: RDD<U>): RDD<[T, U]> {
    return this.#pairUp('zip', other);
  }

  /** Pairs each record with its position, from 0. */
  zipWithIndex(): RDD<[T, number]> {
    return this.#derive(narrow.number([rddPlan(this)], { method: 'zipWithIndex', dense: true }));
  }

  /** Pairs each record with a unique number. The numbers may have gaps, but need no extra stage. */
  zipWithUniqueId(): RDD<[T, number]> {
    return this.#derive(narrow.number([rddPlan(this)], { method: 'zipWithUniqueId', dense: false }));
  }

  /**
   * About this fraction of the records: `sample(0.1, { seed })`, or as in Spark `sample(false, 0.1, seed)`. With one seed
   * and no replacement, a smaller sample is part of a larger.
   */
  sample(...args: SampleArguments): RDD<T> {
    const { amount, seed, withReplacement } = sampleArguments(sessionOf(this), 'sample', args);
    checkArgument('The fraction given to sample', amount, is.number(0, withReplacement ? 1000 : 1));
    if (withReplacement) return this.#reshape('sample', { kind: 'resample', seed, mean: amount });
    return this.#reshape('sample', { kind: 'sample', seed, low: 0, high: amount });
  }

  /** Parts in proportion to `weights`. They never overlap, and together they are the whole. */
  randomSplit(weights: number[], options: { seed?: number } | number = {}): RDD<T>[] {
    const bounds = splitBounds(weights);
    const given = typeof options === 'number' ? { seed: options } : options;
    const { seed = sessionOf(this).nextSeed() } = checkOptions('randomSplit', given, { seed: is.integer() });
    return weights.map((_, i) =>
      this.#reshape('randomSplit', { kind: 'sample', seed, low: bounds[i], high: bounds[i + 1] }),
    );
  }

  /** Spreads the records evenly, with a shuffle. */
  repartition(numPartitions: number): RDD<T> {
    const partitions = checkPartitions('repartition', numPartitions ?? null);
    return this.#derive(wide.repartition([rddPlan(this)], { method: 'repartition', partitions }));
  }

  /** Joins neighbouring partitions, without a shuffle unless one is asked for. */
  coalesce(numPartitions: number, shuffle = false): RDD<T> {
    checkArgument('The second argument of coalesce', shuffle, is.boolean);
    if (shuffle) return this.repartition(numPartitions);
    const partitions = checkPartitions('coalesce', numPartitions ?? null);
    return this.#derive(narrow.coalesce([rddPlan(this)], { method: 'coalesce', partitions }));
  }

  /** Orders by a number, string, date or array of them. Records with equal keys keep their order. */
  sortBy(key: (record: T) => unknown, options: SortOptions | boolean = {}, numPartitions?: number): RDD<T> {
    const method = 'sortBy';
    const sorted = this.#sort(
      withFunction(this, 'keyBy', key, { method }),
      method,
      sortOptions(method, options, numPartitions),
    );
    return this.#derive(reshaped(sorted, method, { kind: 'values' }));
  }

  /** The pairs in the order of their keys. */
  sortByKey(options: SortOptions | boolean = {}, numPartitions?: number): RDD<T> {
    return this.#derive(this.#sort(rddPlan(this), 'sortByKey', sortOptions('sortByKey', options, numPartitions)));
  }

  /** The key of each pair. */
  keys(): RDD<KeyOf<T>> {
    return this.#reshape('keys', { kind: 'keys' });
  }

  /** The value of each pair. */
  values(): RDD<ValueOf<T>> {
    return this.#reshape('values', { kind: 'values' });
  }

  /** Maps the value of each pair. Unlike `map`, this keeps the partitioning by key. */
  mapValues<U>(change: (value: ValueOf<T>) => U): RDD<[KeyOf<T>, U]> {
    return this.#derive(withFunction(this, 'mapValues', change, { preservesPartitioning: true }));
  }

  /** A pair for each value that the function gives, under the same key. */
  flatMapValues<U>(expand: (value: ValueOf<T>) => Iterable<U>): RDD<[KeyOf<T>, U]> {
    return this.#derive(withFunction(this, 'flatMapValues', expand, { preservesPartitioning: true }));
  }

  /** Combines each key's values with an associative function, first within partitions and then across the shuffle. */
  reduceByKey(combine: (a: ValueOf<T>, b: ValueOf<T>) => ValueOf<T>, numPartitions?: number): RDD<T> {
    const closure = capture(sessionOf(this), 'reduceByKey', combine);
    return this.#combine('reduceByKey', { add: closure, merge: closure }, numPartitions);
  }

  /** As `reduceByKey`, from a copy of `zero` for each key and partition. */
  foldByKey(zero: ValueOf<T>, combine: (a: ValueOf<T>, b: ValueOf<T>) => ValueOf<T>, numPartitions?: number): RDD<T> {
    const closure = capture(sessionOf(this), 'foldByKey', combine);
    return this.#combine('foldByKey', { zero: encodeValue(zero), add: closure, merge: closure }, numPartitions);
  }

  /** Folds each key's values with `add`, from a copy of `zero` in each partition, and merges the results with `merge`. */
  aggregateByKey<U>(
    zero: U,
    add: (total: U, value: ValueOf<T>) => U,
    merge: (a: U, b: U) => U,
    numPartitions?: number,
  ): RDD<[KeyOf<T>, U]> {
    const [adding, merging] = [add, merge].map((fn) => capture(sessionOf(this), 'aggregateByKey', fn));
    return this.#combine('aggregateByKey', { zero: encodeValue(zero), add: adding, merge: merging }, numPartitions);
  }

  /** As `aggregateByKey`, with `create` turning a key's first value in a partition into the initial total. */
  combineByKey<U>(
    create: (value: ValueOf<T>) => U,
    add: (total: U, value: ValueOf<T>) => U,
    merge: (a: U, b: U) => U,
    numPartitions?: number,
  ): RDD<[KeyOf<T>, U]> {
    const [creating, adding, merging] = [create, add, merge].map((fn) => capture(sessionOf(this), 'combineByKey', fn));
    return this.#combine('combineByKey', { create: creating, add: adding, merge: merging }, numPartitions);
  }

  /** Each key with an array of its values. Every value is shuffled, so prefer `reduceByKey` where it will do. */
  groupByKey(numPartitions?: number): RDD<[KeyOf<T>, ValueOf<T>[]]> {
    return this.#derive(cogrouped([rddPlan(this)], 'groupByKey', numPartitions));
  }

  /**
   * Puts each pair in the partition that its key hashes to, so that later steps by key need no shuffle. With `place`,
   * its result for the key is hashed instead, and a whole number picks the partition, modulo their count.
   */
  partitionBy(numPartitions: number, place?: (key: KeyOf<T>) => unknown): RDD<T> {
    return this.#derive(this.#partition('partitionBy', numPartitions, place));
  }

  /** As `partitionBy`, with each partition in order of its keys. With `place`, this is a secondary sort. */
  repartitionAndSortWithinPartitions(
    numPartitions: number,
    place?: (key: KeyOf<T>) => unknown,
    options: { ascending?: boolean } | boolean = {},
  ): RDD<T> {
    const method = 'repartitionAndSortWithinPartitions';
    const given = typeof options === 'boolean' ? { ascending: options } : options;
    const { ascending = true } = checkOptions(method, given, { ascending: is.boolean });
    return this.#derive(reshaped(this.#partition(method, numPartitions, place), method, { kind: 'sort', ascending }));
  }

  /** Each key of any of the RDDs, with an array of its values from each. */
  cogroup<U>(other: RDD<U>, numPartitions?: number): RDD<[KeyOf<T>, [ValueOf<T>[], ValueOf<U>[]]]>;
  cogroup(...others: RDD<unknown>[]): RDD<[KeyOf<T>, unknown[][]]>;
  cogroup(first: unknown, ...rest: unknown[]): RDD<unknown> {
    const partitions = typeof rest.at(-1) === 'object' ? undefined : (rest.pop() as number | undefined);
    const others = [first, ...rest].map((other) => planOfOther('cogroup', other));
    return this.#derive(cogrouped([rddPlan(this), ...others], 'cogroup', partitions));
  }

  /** `[key, [left, right]]` for every two pairs with one key. */
  join<U>(other: RDD<U>, numPartitions?: number): Joined<T, U> {
    return this.#join('join', other, 'inner', numPartitions);
  }

  /** As `join`, with `null` on the right where `other` lacks the key. */
  leftOuterJoin<U>(other: RDD<U>, numPartitions?: number): Joined<T, U, never, null> {
    return this.#join('leftOuterJoin', other, 'left', numPartitions);
  }

  /** As `join`, with `null` on the left where this RDD lacks the key. */
  rightOuterJoin<U>(other: RDD<U>, numPartitions?: number): Joined<T, U, null> {
    return this.#join('rightOuterJoin', other, 'right', numPartitions);
  }

  /** As `join`, with `null` on whichever side lacks the key. */
  fullOuterJoin<U>(other: RDD<U>, numPartitions?: number): Joined<T, U, null, null> {
    return this.#join('fullOuterJoin', other, 'full', numPartitions);
  }

  /** The pairs whose key is not in `other`. */
  subtractByKey<U>(other: RDD<U>, numPartitions?: number): RDD<T> {
    return this.#join('subtractByKey', other, 'onlyLeft', numPartitions);
  }

  /** A DataFrame of the records: objects by their fields, and arrays by position. `names` renames the columns. */
  toDF(...names: string[] | [string[]]): DataFrame {
    checkArgument('The names given to toDF', names.flat(), is.arrayOf(is.text));
    return new DataFrame(sessionOf(this), toTable([rddPlan(this)], { method: 'toDF', names: names.flat() }));
  }

  /** The lineage, newest step first, indented at each shuffle. It runs nothing. */
  toDebugString(): string {
    return describeLineage(rddPlan(this));
  }

  /** Showing an RDD runs nothing, as in Spark's shell. */
  [toOutput](): Output {
    return showRdd(rddPlan(this));
  }

  #derive<U>(plan: RddPlan): RDD<U> {
    return new RDD(sessionOf(this), plan);
  }

  #reshape<U>(method: string, step: BuiltInStep): RDD<U> {
    return this.#derive(reshaped(rddPlan(this), method, step));
  }

  #pairUp<U>(kind: 'cartesian' | 'zip', other: RDD<U>): RDD<[T, U]> {
    return this.#derive(narrow.pairUp([rddPlan(this), planOfOther(kind, other)], { method: kind, kind }));
  }

  #partition(method: string, numPartitions: number, place: unknown): RddPlan {
    const options = { method, partitions: checkPartitions(method, numPartitions ?? null), grouped: false };
    if (place === undefined) return wide.byKey([rddPlan(this)], options);
    return reshaped(wide.byKey([withFunction(this, 'placeBy', place, { method })], options), method, {
      kind: 'values',
    });
  }

  #sort(pairs: RddPlan, method: string, { ascending = true, numPartitions }: SortOptions): RddPlan {
    return wide.sortByKey([pairs], { method, ascending, partitions: numPartitions });
  }

  #combine<U>(method: string, combiner: Combiner<Closure>, numPartitions: number | undefined): RDD<U> {
    const partitions = checkPartitions(method, numPartitions);
    return this.#derive(wide.byKey([rddPlan(this)], { method, partitions, grouped: false, combiner }));
  }

  #join<U>(method: string, other: unknown, how: JoinKind, numPartitions: number | undefined): RDD<U> {
    return this.#derive(joined([rddPlan(this), planOfOther(method, other)], method, how, numPartitions));
  }

  #compareRecords(method: string, other: unknown, how: JoinKind, numPartitions: number | undefined): RddPlan {
    const asKeys = [rddPlan(this), planOfOther(method, other)].map((plan) => reshaped(plan, method, { kind: 'asKey' }));
    return joined(asKeys, method, how, numPartitions);
  }
}
