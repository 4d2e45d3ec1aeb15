// Builds the entries of a dictionary from stored bytes.
import type { Allocator } from '../../../../engine/core/memory/heap.ts';
import { subslice } from '../../../../engine/core/memory/slice.ts';
import { sumOf } from '../../../../engine/data/columns/concat.ts';
import { RunsBuilder } from '../../../../engine/data/columns/dictionary.ts';
import { allocateArray } from '../../../../engine/data/columns/scratch.ts';
import type { ByteRuns } from '../../../../engine/data/columns/types.ts';
import { isUtf8 } from '../../input/bytes.ts';
import { Unreadable } from '../../input/errors.ts';
import { viewOf } from '../pages/bit-packing.ts';
import type { StoredValues } from '../pages/encodings.ts';
import { forEachValue, totalCount } from './numbers.ts';

const MAX_BYTES = 2 ** 31 - 1;
const SLACK = 8;
const HIGH_BITS = 0x80808080 | 0;
const encoder = new TextEncoder();

export function hexadecimal(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

function withBounds({ count, bytes, starts, ends }: StoredValues, width: number): Required<StoredValues> {
  if (starts) return { count, bytes, starts, ends: ends! };
  const offsets = Int32Array.from({ length: count + 1 }, (_, i) => i * width);
  return { count, bytes, starts: offsets.subarray(0, count), ends: offsets.subarray(1) };
}

/**
 * Appends a run to entries whose next starts at `offsets[0]`. It copies whole words, and so may write up to `SLACK`
 * bytes too many, which the next value overwrites.
 */
function append({ count, bytes, starts, ends }: Required<StoredValues>, offsets: Int32Array, target: DataView): void {
  const source = viewOf(bytes);
  const lastEnd = bytes.length - SLACK;
  let at = offsets[0];
  for (let i = 0; i < count; i++) {
    const start = starts[i];
    const end = ends[i];
    if (end > lastEnd) for (let from = start; from < end; from++) target.setUint8(at + from - start, bytes[from]);
    else {
      for (let from = start, to = at; from < end; from += SLACK, to += SLACK) {
        target.setInt32(to, source.getInt32(from, true), true);
        target.setInt32(to + 4, source.getInt32(from + 4, true), true);
      }
    }
    at = (at + end - start) | 0;
    offsets[i + 1] = at;
  }
}

function isAscii({ buffer, byteOffset, length }: Uint8Array): boolean {
  const words = new Int32Array(buffer, byteOffset, Math.ceil(length / 4));
  let seen = 0;
  for (let i = 0; i < words.length; i++) seen |= words[i];
  return (seen & HIGH_BITS) === 0;
}

function lengthOf({ count, starts, ends }: Required<StoredValues>): number {
  let length = 0;
  for (let i = 0; i < count; i++) length = (length + ends[i] - starts[i]) | 0;
  return length;
}

/** Each value is UTF-8 if they are so together, and none starts in the middle of a character. */
function areUtf8(bytes: Uint8Array, offsets: Int32Array): boolean {
  return offsets.every((start) => (bytes[start] & 0xc0) !== 0x80) && isUtf8(bytes.slice(), 0, bytes.length);
}

/** The values as they are, or undefined if they must be text and are not. */
export function copyEntries(
  allocator: Allocator,
  stored: readonly StoredValues[],
  width: number,
  mustBeText: boolean,
): ByteRuns | undefined {
  const runs = stored.map((run) => withBounds(run, width));
  const length = sumOf(runs.map(lengthOf));
  if (length > MAX_BYTES) throw new Unreadable('has over 2 GB in one partition. Export it with smaller row groups.');
  const [offsets, offsetsSlice] = allocateArray(allocator, 'i32', totalCount(runs) + 1);
  const [padded, paddedSlice] = allocateArray(allocator, 'u8', length + SLACK);
  offsets[0] = 0;
  let entry = 0;
  for (const run of runs) {
    append(run, offsets.subarray(entry), viewOf(padded));
    entry += run.count;
  }
  const bytes = padded.fill(0, length).subarray(0, length);
  const entries = { offsets: offsetsSlice, bytes: subslice(paddedSlice, 0, length) };
  if (!mustBeText || isAscii(bytes) || areUtf8(bytes, offsets)) return entries;
  allocator.free(entries);
  return undefined;
}

/** The text that `write` gives for each value. */
export function writeEntries(
  allocator: Allocator,
  runs: readonly StoredValues[],
  width: number,
  write: (value: Uint8Array) => string,
): ByteRuns {
  const builder = new RunsBuilder(allocator);
  forEachValue(runs, width, ({ buffer, byteOffset }, start, end) => {
    const text = encoder.encode(write(new Uint8Array(buffer, byteOffset + start, end - start)));
    builder.append(text, 0, text.length);
  });
  return builder.finish();
}
