// The lines of a text file, for `spark.read.text` and `textFile`.
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { afterLineBreak, byteOrderMarkLength, countLineBreaks, endOfLine, isUtf8 } from '../input/bytes.ts';
import { fileError, notInEncoding, RECORD_TOO_LONG } from '../input/errors.ts';
import { MAX_RECORD_BYTES } from '../input/limits.ts';
import { CHUNK_BYTES, readBytes, type Source } from '../input/source.ts';
import { withLines, type Range } from '../input/splits.ts';

export interface TextSplit extends Range {
  source: Source;
  /** Whether bytes that are not UTF-8 become U+FFFD, as in Spark. Otherwise they are an error. */
  isLenient?: boolean;
}

/** The lines that start in a split, without their separators or a byte-order mark. They are valid UTF-8. */
export interface TextLines {
  bytes: Uint8Array;
  /** Where each line starts and ends in `bytes`, in turn. */
  bounds: number[];
  /** Whether any bytes were not UTF-8. */
  hasReplacements?: boolean;
}

const REPLACEMENT_BYTES = 3;
const MARGINS = [2 ** 14, 2 ** 20, MAX_RECORD_BYTES];

/** The line of `position`, from 1. It reads all that comes before. */
export async function lineAt(task: TaskContext, source: Source, position: number): Promise<number> {
  let line = 1;
  for (let start = 0; start < position; start += CHUNK_BYTES) {
    task.checkCancelled();
    const end = Math.min(position, start + CHUNK_BYTES);
    line += countLineBreaks(await readBytes(task, source, start, end + 1), 0, end - start);
  }
  return line;
}

async function errorAt(task: TaskContext, source: Source, position: number, cause: string): Promise<Error> {
  return fileError(source.name, cause, await lineAt(task, source, position));
}

/** What lies between the lines is kept. */
function withReplacements({ bytes, bounds }: TextLines): TextLines {
  const [decoder, encoder] = [new TextDecoder('utf-8', { ignoreBOM: true }), new TextEncoder()];
  const replaced = new Uint8Array(REPLACEMENT_BYTES * (bounds.at(-1)! - bounds[0]));
  let length = 0;
  const moved = bounds.map((end, i) => {
    const text = decoder.decode(bytes.subarray(bounds[i - 1] ?? end, end));
    return (length += encoder.encodeInto(text, replaced.subarray(length)).written);
  });
  return { bytes: replaced.subarray(0, length), bounds: moved, hasReplacements: true };
}

/** `offset` is the position of the bytes in the source. */
async function checked(
  task: TaskContext,
  { source, isLenient }: Omit<TextSplit, keyof Range>,
  offset: number,
  lines: TextLines,
): Promise<TextLines> {
  const { bytes, bounds } = lines;
  if (bounds.length === 0 || isUtf8(bytes, bounds[0], bounds.at(-1)!)) return lines;
  if (isLenient) return withReplacements(lines);
  let position = bounds[0];
  while (isUtf8(bytes, position, endOfLine(bytes, position)))
    position = afterLineBreak(bytes, endOfLine(bytes, position));
  throw await errorAt(task, source, offset + position, notInEncoding('UTF-8'));
}

/** Lines end at LF, CR or CRLF. */
export async function readLines(task: TaskContext, split: TextSplit): Promise<TextLines> {
  const { bytes, offset, start, limit, isCutShort } = await withLines(task, split.source, split, (read) => read);
  const bounds: number[] = [];
  let position = start;
  while (position < limit) {
    const end = endOfLine(bytes, position);
    bounds.push(position, end);
    position = afterLineBreak(bytes, end);
  }
  const lines = await checked(task, split, offset, { bytes, bounds });
  if (isCutShort) throw await errorAt(task, split.source, offset + position, RECORD_TOO_LONG);
  return lines;
}

function indexOf(bytes: Uint8Array, separator: Uint8Array, from: number): number {
  let at = bytes.indexOf(separator[0], from);
  while (at >= 0 && !separator.every((byte, i) => bytes[at + i] === byte)) at = bytes.indexOf(separator[0], at + 1);
  return at;
}

/**
 * The last position up to `position` that lies within no occurrence of the separator. A search from there finds the same
 * ones as a search from the file's start, even if they can overlap, as two line feeds do in a run of three.
 */
function safeStart(bytes: Uint8Array, separator: Uint8Array, position: number): number {
  const isInside = (at: number): boolean =>
    indexOf(bytes.subarray(Math.max(0, at - separator.length + 1), at + separator.length - 1), separator, 0) >= 0;
  while (position > 0 && isInside(position)) position--;
  return position;
}

/** Lines end at `lineSep` alone. */
export async function readSeparated(task: TaskContext, split: TextSplit, lineSep: string): Promise<TextLines> {
  const { source, from, to } = split;
  const separator = new TextEncoder().encode(lineSep);
  for (const margin of MARGINS) {
    const offset = Math.max(0, from - margin);
    const bytes = await readBytes(task, source, offset, to + margin);
    let start = safeStart(bytes, separator, Math.max(0, from - offset - separator.length));
    if (offset > 0 && start < separator.length) continue;
    let isLineStart = offset + start === 0;
    const bounds: number[] = [];
    while (start < Math.min(to - offset, bytes.length)) {
      const found = indexOf(bytes, separator, start);
      const isOwn = isLineStart && offset + start >= from;
      if (isOwn && found < 0 && offset + bytes.length < source.size) break;
      if (isOwn) bounds.push(start || byteOrderMarkLength(bytes), found < 0 ? bytes.length : found);
      [start, isLineStart] = [found < 0 ? bytes.length : found + separator.length, true];
    }
    if (start >= Math.min(to - offset, bytes.length)) return checked(task, split, offset, { bytes, bounds });
  }
  throw await errorAt(
    task,
    source,
    from,
    RECORD_TOO_LONG.replace('with one record on each line', 'and the option lineSep'),
  );
}

/** The whole file as one line. */
export async function readWhole(task: TaskContext, source: Source, isLenient = false): Promise<TextLines> {
  const bytes = await readBytes(task, source, 0, source.size);
  return checked(task, { source, isLenient }, 0, { bytes, bounds: [byteOrderMarkLength(bytes), bytes.length] });
}
