import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { afterLineBreak, BYTE_ORDER_MARK_BYTES, byteOrderMarkLength, CR, endOfLine, LF } from './bytes.ts';
import { MAX_RECORD_BYTES } from './limits.ts';
import { readBytes, type Source } from './source.ts';

/** The records that start in bytes `from` up to `to` of a source. The last may end past `to`. */
export interface Range {
  from: number;
  to: number;
}

const MAX_SPLIT_BYTES = 8 * 2 ** 20;
export const MIN_SPLITS = 4;

/** Cuts by size alone, into a multiple of `least`, which keeps two or four executors evenly busy. */
export function splitRanges(start: number, end: number, least: number): Range[] {
  const count = least * Math.max(1, Math.ceil((end - start) / MAX_SPLIT_BYTES / least));
  const boundary = (i: number): number => start + Math.floor(((end - start) * i) / count);
  return Array.from({ length: count }, (_, i) => ({ from: boundary(i), to: boundary(i + 1) }));
}

/** Whole lines of a source, around a range. Positions are in `bytes`. */
export interface Lines {
  bytes: Uint8Array;
  /** Where `bytes` lie in the source. */
  offset: number;
  /** Of the first line that starts in the range. */
  start: number;
  /** Lines that start here or later belong to the next range. */
  limit: number;
  /** Whether nothing more will be read: the source ends here, or a record that goes on is too long. */
  isFinal: boolean;
  /** Whether `bytes` end before the range does, because the next line is too long. */
  isCutShort: boolean;
}

const OVERHANGS = [2 ** 14, 2 ** 20, MAX_RECORD_BYTES];

/** The length of `bytes` without a last line that may go on. A CR at the very end may be half of a CRLF. */
function wholeLinesLength(bytes: Uint8Array): number {
  let end = bytes.length - (bytes[bytes.length - 1] === CR ? 1 : 0);
  while (end > 0 && bytes[end - 1] !== LF && bytes[end - 1] !== CR) end--;
  return end;
}

/** Gives a range's lines to `parse`, and again with more of what follows for as long as it returns nothing. */
export async function withLines<T>(
  task: TaskContext,
  source: Source,
  { from, to }: Range,
  parse: (lines: Lines) => T | undefined,
): Promise<T> {
  // The byte before the range shows whether a line starts with it.
  const offset = from <= BYTE_ORDER_MARK_BYTES ? 0 : from - 1;
  for (const overhang of OVERHANGS) {
    const read = await readBytes(task, source, offset, to + overhang);
    const reachesEnd = offset + read.length >= source.size;
    const bytes = reachesEnd ? read : read.subarray(0, wholeLinesLength(read));
    const limit = Math.min(to, source.size) - offset;
    const isFinal = reachesEnd || overhang === MAX_RECORD_BYTES;
    const isCutShort = bytes.length < limit;
    if (isCutShort && !isFinal) continue;
    const firstLine = offset === 0 ? byteOrderMarkLength(bytes) : 0;
    const start = from <= firstLine ? firstLine : afterLineBreak(bytes, endOfLine(bytes, from - 1 - offset));
    const parsed = parse({ bytes, offset, start, limit: Math.min(limit, bytes.length), isFinal, isCutShort });
    if (parsed !== undefined) return parsed;
  }
  throw new Error('A parser asked for more than the final lines.');
}
