import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { afterLineBreak, BYTE_ORDER_MARK_BYTES, byteOrderMarkLength, CR, endOfLine, LF } from './bytes.ts';
import { MAX_RECORD_BYTES } from './limits.ts';
import { readBytes, type Source } from './source.ts';

/** A split: the records that start in bytes `from` up to `to` of a source. The last record may end past `to`. */
export interface Range {
  from: number;
  to: number;
}

export const MAX_SPLIT_BYTES = 8 * 2 ** 20;
export const MIN_SPLITS = 4;

/** Splits by size alone. The count is a multiple of `minSplits`, which keeps two or four executors evenly busy. */
export function splitRanges(start: number, end: number, minSplits: number): Range[] {
  const count = minSplits * Math.max(1, Math.ceil((end - start) / MAX_SPLIT_BYTES / minSplits));
  const boundary = (i: number): number => start + Math.floor(((end - start) * i) / count);
  return Array.from({ length: count }, (_, i) => ({ from: boundary(i), to: boundary(i + 1) }));
}

/** The first rows of a large file come from a split of this share of the usual size. */
const FIRST_SPLIT_SHARE = 1 / 8;

/** Splits at multiples of `bytes`, so that the first splits are the same wherever the source ends. */
export function fixedRanges(start: number, end: number, bytes: number, startsSmall: boolean): Range[] {
  const multiples = Array.from({ length: Math.floor(end / bytes) }, (_, i) => (i + 1) * bytes);
  const cuts = [...(startsSmall ? [Math.ceil(bytes * FIRST_SPLIT_SHARE)] : []), ...multiples];
  const starts = [start, ...cuts.filter((cut) => cut > start && cut < end)];
  return starts.map((from, i) => ({ from, to: starts[i + 1] ?? end }));
}

/** Whole lines of a source, around a range. Positions are in `bytes`. */
export interface Lines {
  bytes: Uint8Array;
  /** The position of `bytes` in the source. */
  offset: number;
  /** The position of the first line that starts in the range. */
  start: number;
  /** Lines that start here or later belong to the next range. */
  limit: number;
  /** Whether these are the last bytes that will be read: the source ends here, or the last record is too long. */
  isFinal: boolean;
  /** Whether `bytes` end before the range does, because the next line is too long. */
  isCutShort: boolean;
}

export const READ_AHEAD_BYTES = [2 ** 14, 2 ** 20, MAX_RECORD_BYTES];

/** The length of `bytes` without a last line that may be incomplete. A final CR may be half of a CRLF. */
function wholeLinesLength(bytes: Uint8Array): number {
  let end = bytes.length - (bytes[bytes.length - 1] === CR ? 1 : 0);
  while (end > 0 && bytes[end - 1] !== LF && bytes[end - 1] !== CR) end--;
  return end;
}

/**
 * Calls `parse` on a range's lines. While it returns undefined, it is called again with more of the bytes after them.
 * The bytes also hold up to `lookBehind` of those before the range.
 */
export async function withLines<T>(
  task: TaskContext,
  source: Source,
  { from, to }: Range,
  parse: (lines: Lines) => T | undefined,
  lookBehind = 0,
): Promise<T> {
  // The byte before the range shows whether a line starts with it.
  const offset = from - lookBehind <= BYTE_ORDER_MARK_BYTES ? 0 : from - lookBehind - 1;
  for (const readAhead of READ_AHEAD_BYTES) {
    const read = await readBytes(task, source, offset, to + readAhead);
    const reachesEnd = offset + read.length >= source.size;
    const bytes = reachesEnd ? read : read.subarray(0, wholeLinesLength(read));
    const limit = Math.min(to, source.size) - offset;
    const isFinal = reachesEnd || readAhead === MAX_RECORD_BYTES;
    const isCutShort = bytes.length < limit;
    if (isCutShort && !isFinal) continue;
    const firstLine = offset === 0 ? byteOrderMarkLength(bytes) : 0;
    const start = from <= firstLine ? firstLine : afterLineBreak(bytes, endOfLine(bytes, from - 1 - offset));
    const parsed = parse({ bytes, offset, start, limit: Math.min(limit, bytes.length), isFinal, isCutShort });
    if (parsed !== undefined) return parsed;
  }
  throw new Error('A parser asked for more than the final lines.');
}
