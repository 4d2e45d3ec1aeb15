import { KindlingError } from '../core/common/errors.ts';
import { formatBytes } from '../core/common/format.ts';
import { mix32 } from '../core/common/murmur.ts';
import type { TaskContext } from '../core/executor/task.ts';
import { allocateArray } from '../data/columns/scratch.ts';
import { ValueReader } from '../data/values/index.ts';
import { HeapGauge, HELD_BYTES_PER_PASS, MAX_HELD_BYTES } from './size-tracker.ts';
import { hashKey, KeyIndex } from './keys.ts';
import { concatRecords, countUp, decodedSize, END, flatMapRecords, mapRecords, type Records } from './records.ts';
import type { MapOutput } from './shuffle-write.ts';
import { showRecord, type Call, type Revived } from './user-function.ts';

/** One reducer's part of one map task's output. */
export interface Bucket {
  output: MapOutput;
  index: number;
}

const HEAP_BYTES_PER_KEY = 100;

/** A record's pass is kept in a byte. */
const MAX_PASSES = 256;

const RECORDS_BETWEEN_POLLS = 256;

function openBucket(task: TaskContext, { output, index }: Bucket): { reader: ValueReader; positions: Uint32Array } {
  const starts = task.heap.view(output.bucketStarts);
  const positions = task.heap.view(output.positions).subarray(starts[index], starts[index + 1]);
  return { reader: new ValueReader(task.heap.view(output.stream), task), positions };
}

/** In order of map task, then of writing, so that every attempt reads the same sequence. */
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

/** Gives a key's state once `value`, from the input numbered `side`, is taken in. */
type Absorb = (state: unknown, isFirst: boolean, value: unknown, side: number) => unknown;

function recordsIn(task: TaskContext, { output, index }: Bucket): number {
  const starts = task.heap.view(output.bucketStarts);
  return starts[index + 1] - starts[index];
}

function countPasses(task: TaskContext, buckets: Bucket[]): number {
  let heapBytes = 0;
  for (const bucket of buckets) {
    const records = recordsIn(task, bucket);
    const encodedBytes = task.heap.view(bucket.output.bucketBytes)[bucket.index];
    heapBytes += decodedSize(encodedBytes, records) + records * HEAP_BYTES_PER_KEY;
  }
  return Math.min(MAX_PASSES, Math.max(1, Math.ceil(heapBytes / HELD_BYTES_PER_PASS)));
}

/** The pass of each record of a bucket, so that no pass decodes the keys of another. */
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
function foldByKey(task: TaskContext, sides: Bucket[][], call: Call, absorb: Absorb): Records {
  const passes = countPasses(task, sides.flat());
  const assigned = new Map<Bucket, Uint8Array>();

  function runPass(pass: unknown): Records {
    const index = new KeyIndex();
    const states: unknown[] = [];
    const held = new HeapGauge();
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
          const state = (states[slot] = absorb(states[slot], slot === states.length, value, side));
          if (typeof state !== 'number' && held.add(value) > MAX_HELD_BYTES) throw tooLargeAGroup(call, key);
        }
      }
    });
    return mapRecords(countUp(states.length), (slot) => [index.keys[slot as number], states[slot as number]]);
  }

  return flatMapRecords(countUp(passes), runPass);
}

function tooLargeAGroup({ method, site }: Call, key: unknown): KindlingError {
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

/** Gives `[key, values]` for one input, and `[key, [values, values, ...]]` for several. */
export function groupByKey(task: TaskContext, sides: Bucket[][], call: Call): Records {
  return foldByKey(task, sides, call, (state, isFirst, value, side) => {
    const groups = (isFirst ? (sides.length > 1 ? sides.map(() => []) : []) : state) as unknown[];
    (sides.length > 1 ? (groups[side] as unknown[]) : groups).push(value);
    return groups;
  });
}
