import { checkArgument, checkOptions, is } from '../engine/core/common/options.ts';
import { PARTITION_COUNT } from '../engine/data/columns/partitioning.ts';
import { union } from '../engine/rdd/narrow.ts';
import { encodeLocalRecords, parallelize, range } from '../engine/rdd/sources.ts';
import { textFile } from '../io/files/text/text-file.ts';
import { checkPartitions } from './rdd/arguments.ts';
import { planOfOther, RDD } from './rdd/rdd.ts';
import { checkNames, type FileNames } from './session/file-names.ts';
import type { Session } from './session/session.ts';
import { Accumulator, type AccumulatorOptions, Broadcast } from './shared-variables.ts';

const ITERABLE = {
  expected: 'an array or another iterable',
  accepts: (value: unknown) => Symbol.iterator in Object(value),
};

/** The entry point to RDDs and shared variables: `sc` in a cell. */
export class SparkContext {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** An RDD of a copy of the values, split into partitions as Spark splits them. */
  parallelize<T>(values: Iterable<T>, numPartitions?: number): RDD<T> {
    checkArgument('What is given to parallelize', values, ITERABLE);
    const array = Array.isArray(values) ? values : [...values];
    const records = encodeLocalRecords(array, checkPartitions('parallelize', numPartitions));
    return new RDD(this.#session, parallelize([], { method: 'parallelize', ...records }));
  }

  /** The numbers from `start` up to `end`, or with one argument from 0 up to it. They are made on the executors. */
  range(start: number, end?: number, step = 1, numPartitions?: number): RDD<number> {
    const [from, to] = end === undefined ? [0, start] : [start, end];
    checkArgument('The bounds given to range', [from, to], is.arrayOf(is.integer()));
    checkArgument('The step given to range', step, is.either(is.integer(1), is.integer(Number.MIN_SAFE_INTEGER, -1)));
    const count = Math.max(0, Math.ceil((to - from) / step));
    const partitions = checkPartitions('range', numPartitions);
    return new RDD(this.#session, range([], { method: 'range', start: from, count, step, partitions }));
  }

  /** The lines of a text file, which may be gzipped, or of a folder, a pattern or a list of them. A number in place of the options is `minPartitions`. */
  textFile(names: FileNames, options: number | { minPartitions?: number; encoding?: string } = {}): RDD<string> {
    const name = checkNames('textFile', names, options);
    const given = typeof options === 'number' ? { minPartitions: options } : options;
    const { minPartitions, encoding } = checkOptions('textFile', given, {
      minPartitions: PARTITION_COUNT,
      encoding: is.text,
    });
    return new RDD(this.#session, textFile([], { method: 'textFile', name, minSplits: minPartitions, encoding }));
  }

  /** An RDD with no records. */
  emptyRDD<T>(): RDD<T> {
    return this.parallelize<T>([], 1);
  }

  /** The records of all these RDDs, in order and with repeats. */
  union<T>(rdds: RDD<T>[]): RDD<T> {
    checkArgument('What is given to sc.union', rdds, ITERABLE);
    const plans = Array.from(rdds, (rdd) => planOfOther('union', rdd));
    return new RDD(this.#session, union(plans, { method: 'union' }));
  }

  /** A read-only value that each executor gets once. Tasks read it as `.value`. */
  broadcast<T>(value: T): Broadcast<T> {
    return new Broadcast(this.#session, value);
  }

  /** A total that tasks add to. For anything but a number, also give a function that adds, or `{ add, merge }`. */
  accumulator<Total = number, Item = Total>(
    zero?: Total,
    custom?: AccumulatorOptions<Total, Item> | AccumulatorOptions<Total, Item>['add'],
  ): Accumulator<Total, Item> {
    return new Accumulator(this.#session, zero, custom);
  }
}
