// The hash shuffle: combiners, the map side that writes buckets, and the reduce side that reads them.
import { KindlingError } from '../core/common/errors.ts';
import { formatBytes } from '../core/common/format.ts';
import { mix32 } from '../core/common/murmur.ts';
import { countBytesRead, type TaskContext } from '../core/executor/task.ts';
import type { Slice } from '../core/memory/slice.ts';
import { allocateArray, allocateZeros, GrowingArray } from '../data/columns/scratch.ts';
import { decodeValue } from '../data/values/codec.ts';
import { ValueReader } from '../data/values/value-reader.ts';
import { ValueWriter } from '../data/values/value-writer.ts';
import { KeyIndex, partitionOfKey, hashKey } from './keys.ts';
import { bucketOf } from './packets.ts';
import { concatRecords, countUp, decodedSize, END, flatMapRecords, mapRecords, type Records } from './records.ts';
import { uniformSampler } from './sampling.ts';
import { SizeTracker, MAX_BYTES_PER_PASS, MAX_HELD_BYTES } from './size-tracker.ts';
import { asPair, revive, reviveCombining, showRecord, withRecordContext } from './user-function.ts';
import type { Call, Revived, UserFunction } from './user-function.ts';

/** How values fold into one. `Fn` is a closure in a plan, and a shipped function in a task. */
export interface Combiner<Fn = UserFunction> {
  /** The initial value, to which a key's first value is added. It is encoded, so that each key gets a copy. */
  zero?: Uint8Array;
  /** Turns a key's first value into a combined value. Without this or `zero`, that value is used as it is. */
  create?: Fn;
  /** Adds a value to a combined value. */
  add: Fn | 'sum';
  /** Merges two combined values. */
  merge: Fn | 'sum';
}

export function mapCombiner<A, B>(combiner: Combiner<A>, change: (fn: A) => B): Combiner<B> {
  const { zero, create, add, merge } = combiner;
  const changed = (fn: A | 'sum'): B | 'sum' => (fn === 'sum' ? 'sum' : change(fn as A));
  return { zero, create: create && change(create), add: changed(add), merge: changed(merge) };
}

export function reviveMerging(task: TaskContext, fn: UserFunction | 'sum', label: string): Revived {
  return fn === 'sum' ? (a, b) => (a as number) + (b as number) : reviveCombining(task, fn, label);
}

/** The map side's functions: `start` for a key's first value, and `add` for the rest. */
function reviveAdding(task: TaskContext, combiner: Combiner, label: string): { start: Revived; add: Revived } {
  const { zero, create } = combiner;
  const add = reviveMerging(task, combiner.add, label);
  if (create) return { add, start: withRecordContext(create, revive(task, create, label)) };
  return { add, start: zero ? (value) => add(decodeValue(zero, task), value) : (value) => value };
}

/** One map task's records in arrival order, with an index of each reducer's bucket. */
export interface MapOutput {
  /** A pair is written as its key and then its value, so that a key can be read alone. */
  stream: Slice<'u8'>;
  /** Where the records start, bucket by bucket. */
  positions: Slice<'u32'>;
  /** Bucket b has the positions from `bucketStarts[b]` up to `bucketStarts[b + 1]`. */
  bucketStarts: Slice<'i32'>;
  bucketBytes: Slice<'f64'>;
}

/** The combining table is on the JavaScript heap, so it is flushed when it reaches this size. */
const MAX_COMBINER_KEYS = 200_000;

class BucketWriter {
  private readonly writer: ValueWriter;
  /** A bucket and a position for each record. */
  private readonly entries: GrowingArray<'i32'>;
  private count = 0;

  constructor(
    private readonly task: TaskContext,
    private readonly buckets: number,
  ) {
    this.writer = new ValueWriter(task);
    this.entries = new GrowingArray(task, 'i32');
  }

  writeRecord(bucket: number, record: unknown): void {
    const entries = this.entries.reserve(2 * this.count + 2);
    entries[2 * this.count] = bucket;
    entries[2 * this.count++ + 1] = this.writer.position;
    this.writer.write(record);
  }

  writePair(key: unknown, value: unknown): void {
    this.writeRecord(partitionOfKey(key, this.buckets), key);
    this.writer.write(value);
  }

  finish(): MapOutput {
    const { task, count, buckets, writer } = this;
    const entries = this.entries.array;
    const [starts, bucketStarts] = allocateZeros(task, 'i32', buckets + 1);
    const [bytes, bucketBytes] = allocateZeros(task, 'f64', buckets);
    const [sorted, positions] = allocateArray(task, 'u32', count);
    for (let i = 0; i < count; i++) {
      starts[entries[2 * i] + 1]++;
      bytes[entries[2 * i]] += ((i + 1 < count ? entries[2 * i + 3] : writer.position) - entries[2 * i + 1]) >>> 0;
    }
    for (let bucket = 0; bucket < buckets; bucket++) starts[bucket + 1] += starts[bucket];
    const nextFree = starts.slice();
    for (let i = 0; i < count; i++) sorted[nextFree[entries[2 * i]]++] = entries[2 * i + 1];
    task.free(this.entries.slice);
    return { stream: writer.finish(), positions, bucketStarts, bucketBytes };
  }
}

/** Each map task starts at a pseudo-random bucket, so that short partitions do not all fill the first. */
export function writeRoundRobin(task: TaskContext, next: Records, buckets: number, partition: number): MapOutput {
  const writer = new BucketWriter(task, buckets);
  let bucket = Math.floor(uniformSampler(0, partition)() * buckets);
  for (let record = next(); record !== END; record = next()) writer.writeRecord(bucket++ % buckets, record);
  return writer.finish();
}

/** Python has chosen each packet's bucket. */
export function writePackets(task: TaskContext, next: Records, buckets: number): MapOutput {
  const writer = new BucketWriter(task, buckets);
  for (let record = next(); record !== END; record = next()) writer.writeRecord(bucketOf(record as Uint8Array), record);
  return writer.finish();
}

export interface KeyedWrite extends Call {
  combiner?: Combiner;
}

/** Sends pairs to the bucket of their key, combining those of one key first if there is a combiner. */
export function writeByKey(
  task: TaskContext,
  next: Records,
  { buckets, partition, how }: { buckets: number; partition: number; how: KeyedWrite },
): MapOutput {
  const writer = new BucketWriter(task, buckets);
  if (how.combiner) {
    const { start, add } = reviveAdding(task, how.combiner, `map side ${partition}`);
    for (let record = next(); record !== END;) {
      const index = new KeyIndex();
      const combined: unknown[] = [];
      const held = new SizeTracker();
      while (record !== END && held.bytes < MAX_BYTES_PER_PASS && combined.length < MAX_COMBINER_KEYS) {
        const pair = asPair(record, how);
        held.add(pair);
        const slot = index.indexOf(pair[0]);
        combined[slot] = slot < combined.length ? add(combined[slot], pair[1]) : start(pair[1]);
        record = next();
      }
      index.keys.forEach((key, slot) => writer.writePair(key, combined[slot]));
    }
  } else {
    for (let record = next(); record !== END; record = next()) {
      const pair = asPair(record, how);
      writer.writePair(pair[0], pair[1]);
    }
  }
  return writer.finish();
}

/** One reducer's part of one map task's output. */
export interface Bucket {
  output: MapOutput;
  index: number;
}

const HEAP_BYTES_PER_KEY = 100;

/** Each record's pass number is stored in a byte. */
const MAX_PASSES = 256;

const RECORDS_BETWEEN_POLLS = 256;

function openBucket(task: TaskContext, { output, index }: Bucket): { reader: ValueReader; positions: Uint32Array } {
  const starts = task.heap.view(output.bucketStarts);
  const positions = task.heap.view(output.positions).subarray(starts[index], starts[index + 1]);
  return { reader: new ValueReader(task.heap.view(output.stream), task), positions };
}

/** Reads in order of map task and then of writing, so that every attempt sees the same sequence. */
export function readBuckets(task: TaskContext, buckets: Bucket[], arePairs: boolean): Records {
  return concatRecords(buckets, (bucket) => {
    const { reader, positions } = openBucket(task, bucket);
    let i = 0;
    return () => {
      if (i >= positions.length) return END;
      reader.position = positions[i++];
      return arePairs ? [reader.read(), reader.read()] : reader.read();
    };
  });
}

/** Returns a key's state after adding `value`, which comes from the input numbered `side`. */
type MergeValue = (state: unknown, isFirst: boolean, value: unknown, side: number) => unknown;

function recordsIn(task: TaskContext, { output, index }: Bucket): number {
  const starts = task.heap.view(output.bucketStarts);
  return starts[index + 1] - starts[index];
}

function bytesInBucket(task: TaskContext, { output, index }: Bucket): number {
  return task.heap.view(output.bucketBytes)[index];
}

/** A reducer's part of every map task's output, which is counted as its input. */
export function fetchBuckets(task: TaskContext, outputs: MapOutput[], index: number): Bucket[] {
  const buckets = outputs.map((output) => ({ output, index }));
  for (const bucket of buckets) {
    task.rows += recordsIn(task, bucket);
    countBytesRead(task, bytesInBucket(task, bucket));
  }
  return buckets;
}

function countPasses(task: TaskContext, buckets: Bucket[]): number {
  let heapBytes = 0;
  for (const bucket of buckets) {
    const records = recordsIn(task, bucket);
    heapBytes += decodedSize(bytesInBucket(task, bucket), records) + records * HEAP_BYTES_PER_KEY;
  }
  return Math.min(MAX_PASSES, Math.max(1, Math.ceil(heapBytes / MAX_BYTES_PER_PASS)));
}

/** Assigns each record of a bucket to a pass once, so that no pass decodes another's keys. */
function assignPasses(task: TaskContext, bucket: Bucket, passes: number): Uint8Array {
  const { reader, positions } = openBucket(task, bucket);
  const [passOf] = allocateArray(task, 'u8', positions.length);
  for (let i = 0; i < positions.length; i++) {
    if (i % RECORDS_BETWEEN_POLLS === 0) task.checkCancelled();
    reader.position = positions[i];
    passOf[i] = (mix32(hashKey(reader.read())) >>> 0) % passes;
  }
  return passOf;
}

/** Groups are built on the JavaScript heap, so a large partition takes several passes, each over a share of the keys. */
function foldByKey(task: TaskContext, sides: Bucket[][], call: Call, mergeValue: MergeValue): Records {
  const passes = countPasses(task, sides.flat());
  const assigned = new Map<Bucket, Uint8Array>();

  function runPass(pass: unknown): Records {
    const index = new KeyIndex();
    const states: unknown[] = [];
    const held = new SizeTracker();
    sides.forEach((buckets, side) => {
      for (const bucket of buckets) {
        if (passes > 1 && pass === 0) assigned.set(bucket, assignPasses(task, bucket, passes));
        const passOf = assigned.get(bucket);
        const { reader, positions } = openBucket(task, bucket);
        for (let i = 0; i < positions.length; i++) {
          if (i % RECORDS_BETWEEN_POLLS === 0) task.checkCancelled();
          if (passOf && passOf[i] !== pass) continue;
          reader.position = positions[i];
          const key = reader.read();
          const value = reader.read();
          const slot = index.indexOf(key);
          const state = (states[slot] = mergeValue(states[slot], slot === states.length, value, side));
          if (typeof state !== 'number' && held.add(value) > MAX_HELD_BYTES) throw groupTooLargeError(call, key);
        }
      }
    });
    return mapRecords(countUp(states.length), (slot) => [index.keys[slot as number], states[slot as number]]);
  }

  return flatMapRecords(countUp(passes), runPass);
}

function groupTooLargeError({ method, site }: Call, key: unknown): KindlingError {
  return new KindlingError(
    `${method} would hold over ${formatBytes(MAX_HELD_BYTES)} of values for the key ${showRecord(key)} and its ` +
      'neighbours at once, which could crash the tab. Reduce them as they come, with reduceByKey or aggregateByKey, ' +
      'or filter that key out.',
    { site },
  );
}

export function mergeByKey(task: TaskContext, buckets: Bucket[], call: Call, merge: Revived): Records {
  return foldByKey(task, [buckets], call, (state, isFirst, value) => (isFirst ? value : merge(state, value)));
}

/** Yields `[key, values]` for one input, and `[key, [values, values, ...]]` for several. */
export function groupByKey(task: TaskContext, sides: Bucket[][], call: Call): Records {
  return foldByKey(task, sides, call, (state, isFirst, value, side) => {
    const groups = (isFirst ? (sides.length > 1 ? sides.map(() => []) : []) : state) as unknown[];
    (sides.length > 1 ? (groups[side] as unknown[]) : groups).push(value);
    return groups;
  });
}
