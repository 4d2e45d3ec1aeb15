import type { TaskContext } from '../core/executor/task.ts';
import type { Slice } from '../core/memory/slice.ts';
import { allocateArray } from '../data/columns/scratch.ts';
import { ValueReader, ValueWriter } from '../data/values/codec.ts';
import { checkOrderable, compareKeys } from './keys.ts';
import { concatRecords, END, noRecords, readRecords, recordsOfArray, storeRecords } from './records.ts';
import type { Records, StoredRecords } from './records.ts';
import { asPair, withRecordContext, type Call } from './user-function.ts';

// A sort in three steps, none of which holds a partition on the JavaScript heap: map tasks write sorted runs, one task
// chooses the keys at which to cut, and each output partition merges its part of every run. Ties keep their order.

export interface SortedRuns {
  /** Each key, followed by its value. */
  stream: Slice<'u8'>;
  /** For each run, the positions of its keys in sorted order. */
  runs: Slice<'u32'>[];
}

const MAX_RECORDS_PER_RUN = 250_000;
const MAX_BYTES_PER_RUN = 32 * 2 ** 20;

/** Enough that partitions come out within a few percent of even. */
const SAMPLES_PER_PARTITION = 100;

type Compare = (a: unknown, b: unknown) => number;

export function keyOrder(ascending: boolean): Compare {
  return ascending ? compareKeys : (a, b) => compareKeys(b, a);
}

export function writeSortedRuns(task: TaskContext, next: Records, call: Call, compare: Compare): SortedRuns {
  const writer = new ValueWriter(task);
  const runs: Slice<'u32'>[] = [];
  const keyOf = withRecordContext(call, (record) => checkOrderable(asPair(record, call)[0]));
  for (let record = next(); record !== END;) {
    const entries: { key: unknown; position: number }[] = [];
    const end = writer.position + MAX_BYTES_PER_RUN;
    for (; record !== END && entries.length < MAX_RECORDS_PER_RUN && writer.position < end; record = next()) {
      const key = keyOf(record);
      entries.push({ key, position: writer.position });
      writer.write(key);
      writer.write((record as unknown[])[1]);
    }
    entries.sort((a, b) => compare(a.key, b.key));
    const [positions, run] = allocateArray(task, 'u32', entries.length);
    entries.forEach(({ position }, i) => (positions[i] = position));
    runs.push(run);
  }
  return { stream: writer.finish(), runs };
}

class RunCursor {
  key: unknown;
  index = 0;
  end: number;

  constructor(
    private readonly reader: ValueReader,
    private readonly positions: Uint32Array,
    /** Breaks ties between runs. */
    readonly order: number,
  ) {
    this.end = positions.length;
  }

  keyAt(index: number): unknown {
    this.reader.position = this.positions[index];
    return this.reader.read();
  }

  /** The size of the pair at `index`, which must be the last thing that was read. */
  sizeAt(index: number): number {
    return this.reader.position - this.positions[index];
  }

  pairAt(index: number): unknown[] {
    return [this.keyAt(index), this.reader.read()];
  }

  /** The number of keys up to and including `bound`. */
  countUpTo(bound: unknown, compare: Compare): number {
    let [low, high] = [0, this.positions.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compare(this.keyAt(middle), bound) <= 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function openRuns(task: TaskContext, outputs: SortedRuns[]): RunCursor[] {
  let order = 0;
  return outputs.flatMap(({ stream, runs }) => {
    const reader = new ValueReader(task.heap.view(stream), task);
    return runs.map((run) => new RunCursor(reader, task.heap.view(run), order++));
  });
}

/** Returns the upper bound of every partition but the last, or nothing if there are no records. */
export function chooseBounds(
  task: TaskContext,
  outputs: SortedRuns[],
  partitions: number,
  compare: Compare,
): StoredRecords {
  const cursors = openRuns(task, outputs);
  const total = cursors.reduce((sum, cursor) => sum + cursor.end, 0);
  const stride = Math.ceil(total / (partitions * SAMPLES_PER_PARTITION));
  const samples: unknown[] = [];
  let index = 0;
  for (const cursor of cursors) {
    for (; index < cursor.end; index += stride) samples.push(cursor.keyAt(index));
    index -= cursor.end;
  }
  samples.sort(compare);
  const bounds = Array.from(
    { length: total > 0 ? partitions - 1 : 0 },
    (_, i) => samples[Math.ceil((samples.length * (i + 1)) / partitions) - 1],
  );
  return storeRecords(task, recordsOfArray(bounds));
}

/** One output partition's pairs, in order. `onRead` is told the size of each. */
export function mergeRuns(
  task: TaskContext,
  { outputs, bounds }: { outputs: SortedRuns[]; bounds: StoredRecords },
  partition: number,
  compare: Compare,
  onRead?: (bytes: number) => void,
): Records {
  const allBounds = Array.from({ length: bounds.count }, readRecords(task, bounds));
  const cursors = openRuns(task, outputs).filter((cursor) => {
    if (partition > 0) cursor.index = cursor.countUpTo(allBounds[partition - 1], compare);
    if (partition < allBounds.length) cursor.end = cursor.countUpTo(allBounds[partition], compare);
    return cursor.index < cursor.end;
  });
  for (const cursor of cursors) cursor.key = cursor.keyAt(cursor.index);
  const compareCursors = (a: RunCursor, b: RunCursor): number => compare(a.key, b.key) || a.order - b.order;
  // A sorted array is a binary heap already.
  cursors.sort(compareCursors);

  return () => {
    if (cursors.length === 0) return END;
    const smallest = cursors[0];
    const pair = smallest.pairAt(smallest.index++);
    onRead?.(smallest.sizeAt(smallest.index - 1));
    if (smallest.index < smallest.end) smallest.key = smallest.keyAt(smallest.index);
    else {
      cursors[0] = cursors[cursors.length - 1];
      cursors.pop();
    }
    siftDown(cursors, compareCursors);
    return pair;
  };
}

/** Sorts one partition's pairs, when the first is read. */
export function sortPartition(task: TaskContext, next: Records, call: Call, compare: Compare): Records {
  return concatRecords([next], (records) => {
    const outputs = [writeSortedRuns(task, records, call, compare)];
    return mergeRuns(task, { outputs, bounds: storeRecords(task, noRecords) }, 0, compare);
  });
}

function siftDown<T>(heap: T[], compare: (a: T, b: T) => number): void {
  for (let parent = 0, child = 1; child < heap.length; parent = child, child = 2 * parent + 1) {
    if (child + 1 < heap.length && compare(heap[child + 1], heap[child]) < 0) child++;
    const sinking = heap[parent];
    if (compare(sinking, heap[child]) <= 0) return;
    heap[parent] = heap[child];
    heap[child] = sinking;
  }
}
