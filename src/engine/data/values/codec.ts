import type { TaskContext } from '../../core/executor/task.ts';
import { ValueReader } from './value-reader.ts';
import { ValueWriter } from './value-writer.ts';

export { fieldKeysOf } from './classes.ts';
export { ValueReader, ValueWriter };

/** A stream of one value. */
export function encodeValue(value: unknown): Uint8Array {
  const writer = new ValueWriter();
  writer.write(value);
  return writer.finishBytes();
}

/** A fresh copy of a stream's first value. Give the task, if this runs in one. */
export function decodeValue(bytes: Uint8Array, task?: TaskContext): unknown {
  return new ValueReader(bytes, task).read();
}
