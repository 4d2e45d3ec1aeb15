import { mix32 } from '../columns/scratch.ts';
import { KindlingError } from '../errors.ts';
import type { TaskContext } from '../executor/task.ts';
import { formatBytes } from '../memory/format-bytes.ts';
import { ValueReader } from '../values/index.ts';
import { hashKey, KeyIndex } from './keys.ts';
import { concatRecords, countUp, decodedSize, END, flatMapRecords, mapRecords, type Records } from './records.ts';
import type { MapOutput } from './shuffle-write.ts';
import { showRecord, type Call, type Revived } from './user-function.ts';

/** One reducer's part of one map task's output. */
export interface Bucket {
  output: MapOutput;
  index: number;
}

/** Groups are built on the JavaScript heap, whose exhaustion kills the tab. So a large partition is grouped in passes. */
const HEAP_BYTES_PER_PASS = 192 * 2 ** 20;
const HEAP_BYTES_PER_KEY = 100;

/** No number of passes divides one key's values. */
const MOST_HEAP_BYTES = 1024 * 2 ** 20;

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

function countPasses(task: TaskContext, buckets: Bucket[]): number {
  let heapBytes = 0;
  for (const { output, index } of buckets) {
    const starts = task.heap.view(output.bucketStarts);
    const records = starts[index + 1] - starts[index];
    heapBytes += decodedSize(task.heap.view(output.bucketBytes)[index], records) + records * HEAP_BYTES_PER_KEY;
  }
  return Math.max(1, Math.ceil(heapBytes / HEAP_BYTES_PER_PASS));
}

function foldByKey(task: TaskContext, sides: Bucket[][], call: Call, absorb: Absorb): Records {
  const passes = countPasses(task, sides.flat());

  function runPass(pass: unknown): Records {
    const index = new KeyIndex();
    const states: unknown[] = [];
    let heapBytes = 0;
    sides.forEach((buckets, side) => {
      for (const bucket of buckets) {
        const { reader, positions } = openBucket(task, bucket);
        for (let i = 0; i < positions.length; i++) {
          if (i % RECORDS_BETWEEN_POLLS === 0) task.checkCancelled();
          reader.position = positions[i];
          const key = reader.read();
          if (passes > 1 && (mix32(hashKey(key)) >>> 0) % passes !== pass) continue;
          const slot = index.indexOf(key);
          const valueStart = reader.position;
          const state = (states[slot] = absorb(states[slot], slot === states.length, reader.read(), side));
          if (typeof state !== 'number') heapBytes += decodedSize(reader.position - valueStart, 1);
          if (heapBytes > MOST_HEAP_BYTES) throw tooLargeAGroup(call, key);
        }
      }
    });
    return mapRecords(countUp(states.length), (slot) => [index.keys[slot as number], states[slot as number]]);
  }

  return flatMapRecords(countUp(passes), runPass);
}

function tooLargeAGroup({ method, site }: Call, key: unknown): KindlingError {
  return new KindlingError(
    `${method} would hold over ${formatBytes(MOST_HEAP_BYTES)} of values for the key ${showRecord(key)} and its ` +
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
