import { allocateArray, allocateZeros, GrowingArray } from '../data/columns/scratch.ts';
import type { TaskContext } from '../core/executor/task.ts';
import type { Slice } from '../core/memory/slice.ts';
import { ValueWriter } from '../data/values/index.ts';
import { reviveAdding, type Combiner } from './combiner.ts';
import { HeapGauge, HELD_BYTES_PER_PASS } from './size-tracker.ts';
import { KeyIndex, partitionOfKey } from './keys.ts';
import { END, type Records } from './records.ts';
import { drawsFor } from './sampling.ts';
import { asPair, type Call } from './user-function.ts';

/** One map task's records, in the order that they came, with an index of which belong to each reducer. */
export interface MapOutput {
  /** A pair is written as its key and then its value, so that a key can be read alone. */
  stream: Slice<'u8'>;
  /** Where the records start, bucket by bucket. */
  positions: Slice<'u32'>;
  /** Bucket b has the positions from `bucketStarts[b]` up to `bucketStarts[b + 1]`. */
  bucketStarts: Slice<'i32'>;
  bucketBytes: Slice<'f64'>;
}

/** The combining table is on the JavaScript heap, so it is written out and begun again before it grows large. */
const MAX_KEYS_HELD = 200_000;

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

/** Deals records out in turn. Each map task begins at a bucket of its own, so that short ones do not all fill the first. */
export function dealEvenly(task: TaskContext, next: Records, buckets: number, partition: number): MapOutput {
  const writer = new BucketWriter(task, buckets);
  let bucket = Math.floor(drawsFor(0, partition)() * buckets);
  for (let record = next(); record !== END; record = next()) writer.writeRecord(bucket++ % buckets, record);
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
      const held = new HeapGauge();
      while (record !== END && held.bytes < HELD_BYTES_PER_PASS && combined.length < MAX_KEYS_HELD) {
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
