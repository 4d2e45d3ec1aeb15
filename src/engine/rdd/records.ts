import { countBytesRead, type TaskContext } from '../core/executor/task.ts';
import type { Slice } from '../core/memory/slice.ts';
import { ValueReader, ValueWriter } from '../data/values/codec.ts';

export const END = Symbol('end of the records');

/**
 * An iterator without allocations: each call returns a partition's next record, or `END` once there are no more. Narrow
 * steps wrap one another, so a record passes through all of them before the next is read, and no step holds a
 * partition.
 */
export type Records = () => unknown;

export const noRecords: Records = () => END;

export function recordsOfArray(values: readonly unknown[]): Records {
  let position = 0;
  return () => (position < values.length ? values[position++] : END);
}

export function recordsOf(values: Iterable<unknown>): Records {
  if (Array.isArray(values)) return recordsOfArray(values);
  const iterator = values[Symbol.iterator]();
  let done: boolean | undefined;
  return () => {
    if (done) return END;
    const result = iterator.next();
    done = result.done;
    return done ? END : result.value;
  };
}

export function mapRecords(next: Records, change: (record: unknown) => unknown): Records {
  return () => {
    const record = next();
    return record === END ? END : change(record);
  };
}

export function filterRecords(next: Records, keep: (record: unknown) => unknown): Records {
  return () => {
    let record = next();
    while (record !== END && !keep(record)) record = next();
    return record;
  };
}

export function flatMapRecords(next: Records, expand: (record: unknown) => Records): Records {
  let inner = noRecords;
  return () => {
    for (;;) {
      const value = inner();
      if (value !== END) return value;
      const record = next();
      if (record === END) return END;
      inner = expand(record);
    }
  };
}

/** The records of each item in turn. An item is opened only when it is reached. */
export function concatRecords<T>(items: readonly T[], open: (item: T) => Records): Records {
  return flatMapRecords(recordsOfArray(items), open as (item: unknown) => Records);
}

export function countUp(length: number): Records {
  let position = 0;
  return () => (position < length ? position++ : END);
}

/** A poll for cancellation costs as much as a cheap step, but a user's function may take milliseconds. */
const RECORDS_BETWEEN_POLLS = 16;

export function cancellable(task: TaskContext, next: Records): Records {
  let untilPoll = RECORDS_BETWEEN_POLLS;
  return () => {
    if (--untilPoll === 0) {
      untilPoll = RECORDS_BETWEEN_POLLS;
      task.checkCancelled();
    }
    return next();
  };
}

/** As `cancellable`, and counts a task's input for the monitor, as far as it is read. */
export function counted(task: TaskContext, next: Records): Records {
  return () => {
    const record = next();
    if (record !== END && ++task.rows % RECORDS_BETWEEN_POLLS === 0) task.checkCancelled();
    return record;
  };
}

/** Records encoded end to end in shared memory. */
export interface StoredRecords {
  count: number;
  stream: Slice<'u8'>;
}

export function storeRecords(task: TaskContext, next: Records, limit = Infinity): StoredRecords {
  const writer = new ValueWriter(task);
  let count = 0;
  for (let record; count < limit && (record = next()) !== END; count++) writer.write(record);
  return { count, stream: writer.finish() };
}

/** `start` is the position in the stream of the first of the `count` records. */
export function readRecords(task: TaskContext, { count, stream }: StoredRecords, start = 0): Records {
  const reader = new ValueReader(task.heap.view(stream), task);
  reader.position = start;
  return decode(reader, count);
}

/** As `readRecords`, for a task's input: the bytes that it reads are counted. */
export function readInput(task: TaskContext, { count, stream }: StoredRecords, start = 0): Records {
  const reader = new ValueReader(task.heap.view(stream), task);
  reader.position = start;
  task.finishers.push(() => countBytesRead(task, reader.position - start));
  return decode(reader, count);
}

function decode(reader: ValueReader, count: number): Records {
  let left = count;
  return () => (left-- > 0 ? reader.read() : END);
}

/** Estimates the size of encoded records as JavaScript values. */
export function decodedSize(encodedBytes: number, records: number): number {
  return encodedBytes * 4 + records * 16;
}
