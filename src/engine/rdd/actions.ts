// Each action returns one partial result per partition. The kernel merges them in partition order.
import { KindlingError } from '../core/common/errors.ts';
import { formatBytes } from '../core/common/format.ts';
import type { Block, Dataset } from '../core/driver/dataset.ts';
import type { Job } from '../core/driver/job.ts';
import { defineOperator, type Operator } from '../core/driver/operator.ts';
import { subslice } from '../core/memory/slice.ts';
import type { Closure } from '../data/closures/closure.ts';
import { GrowingArray } from '../data/columns/scratch.ts';
import { decodeValue } from '../data/values/codec.ts';
import { checkOrderable, keysEqual, partitionOfKey } from './keys.ts';
import { callOf, defineSink, finishStage, shipFunction, storeSink } from './lowered.ts';
import type { LoweredRdd, RddOptions, RddPlan } from './lowered.ts';
import { END, filterRecords, mapRecords, recordsOfArray, storeRecords, type StoredRecords } from './records.ts';
import { SizeTracker, MAX_HELD_BYTES } from './size-tracker.ts';
import { keyOrder } from './sort.ts';
import { asPair, reviveCombining, withRecordContext } from './user-function.ts';
import type { Call, Pair, UserFunction } from './user-function.ts';

/** Running statistics that give a mean and a variance, and that merge without losing precision. */
export interface Moments {
  count: number;
  sum: number;
  mean: number;
  /** The sum of squared distances from the mean. */
  m2: number;
  min: number;
  max: number;
}

export function noMoments(): Moments {
  return { count: 0, sum: 0, mean: 0, m2: 0, min: Infinity, max: -Infinity };
}

/** Welford's update. */
export function addNumber(moments: Moments, value: number): void {
  const distance = value - moments.mean;
  moments.count++;
  moments.sum += value;
  moments.mean += distance / moments.count;
  moments.m2 += distance * (value - moments.mean);
  moments.min = Math.min(moments.min, value);
  moments.max = Math.max(moments.max, value);
}

/** Chan's formula. */
export function mergeMoments(a: Moments, b: Moments): Moments {
  if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a;
  const count = a.count + b.count;
  const distance = b.mean - a.mean;
  return {
    count,
    sum: a.sum + b.sum,
    mean: a.mean + (distance * b.count) / count,
    m2: a.m2 + b.m2 + (distance * distance * a.count * b.count) / count,
    min: Math.min(a.min, b.min),
    max: Math.max(a.max, b.max),
  };
}

function defineAction<Options, Lowered>(
  name: string,
  lower: (job: Job, rdd: LoweredRdd, options: Options) => Lowered | Promise<Lowered>,
): Operator<[RddPlan], Options & RddOptions, Lowered> {
  return defineOperator(`rdd.${name}`, async (job, [input]: [RddPlan], options: Options & RddOptions) =>
    lower(job, await job.lower(input), options),
  );
}

export const countPartitions = defineAction('getNumPartitions', (_job, rdd) => rdd.splits.length);

export const countSink = defineSink('rdd.count', (_task, next) => {
  let count = 0;
  while (next() !== END) count++;
  return count;
});

export const count = defineAction('count', (job, rdd) => finishStage(job, rdd, countSink, undefined));

export const collect = defineAction('collect', (job, rdd) => finishStage(job, rdd, storeSink, Infinity));

/** As in Spark: one partition first, then four times as many as have been read, until there are enough records. */
const TAKE_SCALE_UP = 4;

export const take = defineAction('take', async (job, rdd, { wanted }: { wanted: number }) => {
  const blocks: Block<StoredRecords>[] = [];
  for (let missing = wanted; missing > 0 && blocks.length < rdd.splits.length;) {
    const end = Math.max(1, blocks.length * (1 + TAKE_SCALE_UP));
    const round = finishStage(job, rdd, storeSink, missing).blocks.slice(blocks.length, end);
    for (const stored of await job.summarize(round)) missing -= stored.count;
    blocks.push(...round);
  }
  return blocks;
});

const foldSink = defineSink('rdd.fold', (task, next, { zero, fn }: { zero?: Uint8Array; fn: UserFunction }) => {
  const add = reviveCombining(task, fn, task.partition);
  let total = zero ? decodeValue(zero, task) : next();
  if (total === END) return storeRecords(task, next);
  for (let record = next(); record !== END; record = next()) total = add(total, record);
  return storeRecords(task, recordsOfArray([total]));
});

/** Without a zero, an empty partition gives no record. */
export const fold = defineAction('fold', (job, rdd, { zero, closure }: { zero?: Uint8Array; closure: Closure }) =>
  finishStage(job, rdd, foldSink, { zero, fn: shipFunction(job, closure) }),
);

interface Best {
  wanted: number;
  ascending: boolean;
}

/** Candidates are pruned by sorting, and very small sorts would be mostly overhead. */
const MIN_RECORDS_PER_SORT = 1024;

const bestSink = defineSink('rdd.best', (task, next, { wanted, ascending, call }: Best & { call: Call }) => {
  const compare = keyOrder(ascending);
  const check = withRecordContext(call, checkOrderable);
  let best: Pair[] = [];
  let worstKept: Pair | undefined;
  const held = new SizeTracker();
  const prune = (): Pair[] => best.sort((a, b) => compare(a[0], b[0])).slice(0, wanted);
  for (let record = next(); record !== END; record = next()) {
    const pair = record as Pair;
    const key = check(pair[0]);
    if (worstKept && compare(key, worstKept[0]) >= 0) continue;
    if (!worstKept && held.add(pair) > MAX_HELD_BYTES) {
      throw new KindlingError(
        `${call.method} would hold over ${formatBytes(MAX_HELD_BYTES)} of records at once. Ask for fewer, or use sortBy.`,
      );
    }
    if (best.push(pair) < 2 * wanted + MIN_RECORDS_PER_SORT) continue;
    best = prune();
    worstKept = best.at(-1);
  }
  return storeRecords(task, recordsOfArray(prune()));
});

/** The first `wanted` pairs of each partition, in key order. */
export const best = defineAction('takeOrdered', (job, rdd, { wanted, ascending }: Best) =>
  finishStage(job, rdd, bestSink, { wanted, ascending, call: callOf(job) }),
);

const momentsSink = defineSink('rdd.moments', (_task, next, call: Call) => {
  const moments = noMoments();
  const add = withRecordContext(call, (record) => {
    if (typeof record === 'number') return addNumber(moments, record);
    throw new KindlingError(`${call.method} needs numbers. Convert the records first, as with map(Number).`);
  });
  for (let record = next(); record !== END; record = next()) add(record);
  return moments;
});

export const moments = defineAction('stats', (job, rdd) => finishStage(job, rdd, momentsSink, callOf(job)));

const lookupSink = defineSink('rdd.lookup', (task, next, { key, call }: { key: Uint8Array; call: Call }) => {
  const wanted = decodeValue(key, task);
  const matches = filterRecords(next, (record) => keysEqual(asPair(record, call)[0], wanted));
  return storeRecords(
    task,
    mapRecords(matches, (record) => (record as Pair)[1]),
  );
});

/** Reads only one partition if the RDD is partitioned by key. */
export const lookup = defineAction('lookup', (job, rdd, { key, hash }: { key: Uint8Array; hash: number }) => {
  const found: Dataset<StoredRecords> = finishStage(job, rdd, lookupSink, { key, call: callOf(job) });
  return rdd.partitionedByKey ? [found.blocks[partitionOfKey(hash, rdd.splits.length)]] : found.blocks;
});

function asLine(record: unknown): string {
  if (record instanceof Date) return record.toJSON();
  if (typeof record !== 'object') return String(record as string);
  return JSON.stringify(record, (_name, value: unknown) => {
    if (typeof value === 'bigint') return String(value);
    return value instanceof Map || value instanceof Set ? [...value] : value;
  });
}

const CHARACTERS_PER_CHUNK = 1 << 16;

const textSink = defineSink('rdd.text', (task, next) => {
  const output = new GrowingArray(task, 'u8');
  const encoder = new TextEncoder();
  let length = 0;
  for (let record = next(); record !== END;) {
    let text = '';
    for (; record !== END && text.length < CHARACTERS_PER_CHUNK; record = next()) text += `${asLine(record)}\n`;
    const bytes = encoder.encode(text);
    output.reserve(length + bytes.length).set(bytes, length);
    length += bytes.length;
  }
  return subslice(output.slice, 0, length);
});

export const toText = defineAction('saveAsTextFile', (job, rdd) => finishStage(job, rdd, textSink, undefined, 'once'));
