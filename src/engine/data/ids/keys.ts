// A key is an id encoded so that byte order is id order: UTF-8 for text, and eight big-endian bytes with the sign bit
// flipped for an integer. One hash table and one sort therefore serve both.
import type { TaskContext } from '../../core/executor/task.ts';
import type { Allocator } from '../../core/memory/heap.ts';
import { hashBytes, RunsView } from '../columns/dictionary.ts';
import type { ByteRuns, Column } from '../columns/types.ts';

export const INTEGER_KEY_BYTES = 8;
const MAX_INTEGER_CHARACTERS = 20;
const WORD = 2 ** 32;
const SIGN = 1 << 31;

export type Keys = Pick<RunsView, 'offsets' | 'bytes'>;

export function hashKey({ offsets, bytes }: Keys, key: number): number {
  return hashBytes(bytes, offsets[key], offsets[key + 1]);
}

/** Copies entry `key` of `from` to entry `position` of `to`, whose earlier entries must be written already. */
export function appendKey(to: Keys, position: number, from: Keys, key: number): void {
  let out = to.offsets[position];
  for (let at = from.offsets[key], end = from.offsets[key + 1]; at < end; at++) to.bytes[out++] = from.bytes[at];
  to.offsets[position + 1] = out;
}

export function allocateKeys(allocator: Allocator, count: number, bytes: number): ByteRuns {
  const runs = { offsets: allocator.allocate('i32', count + 1), bytes: allocator.allocate('u8', bytes) };
  allocator.heap.view(runs.offsets)[0] = 0;
  return runs;
}

export function dataViewOf({ buffer, byteOffset, byteLength }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

export function writeIntegerKey(view: DataView, key: number, value: number | bigint): void {
  const at = key * INTEGER_KEY_BYTES;
  if (typeof value === 'bigint') {
    view.setBigInt64(at, value);
    view.setInt32(at, view.getInt32(at) ^ SIGN);
  } else {
    view.setInt32(at, Math.floor(value / WORD) ^ SIGN);
    view.setInt32(at + 4, value | 0);
  }
}

export function readIntegerKey(view: DataView, key: number): number {
  const at = key * INTEGER_KEY_BYTES;
  return (view.getInt32(at) ^ SIGN) * WORD + view.getUint32(at + 4);
}

export function readWideIntegerKey(view: DataView, key: number): bigint {
  return view.getBigUint64(key * INTEGER_KEY_BYTES) - 2n ** 63n;
}

/** One key for each row of a plain column: its integer, or with `text` that integer's digits. */
export function keysOfIntegers(task: TaskContext, column: Column & { encoding: 'plain' }, text: boolean): ByteRuns {
  const values = task.heap.view(column.values);
  const runs = allocateKeys(task, values.length, values.length * (text ? MAX_INTEGER_CHARACTERS : INTEGER_KEY_BYTES));
  const { offsets, bytes } = new RunsView(task.heap, runs);
  const view = dataViewOf(bytes);
  let end = 0;
  for (let row = 0; row < values.length; row++) {
    if (text) {
      const digits = String(values[row]).slice(0, MAX_INTEGER_CHARACTERS);
      for (let i = 0; i < digits.length; i++) bytes[end++] = digits.charCodeAt(i);
    } else {
      writeIntegerKey(view, row, values[row]);
      end += INTEGER_KEY_BYTES;
    }
    offsets[row + 1] = end;
  }
  return runs;
}
