// Finds and parses the records of one split of JSON: as lines, in one array, or one after another.
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { afterLineBreak, byteOrderMarkLength, decodeText, endOfLine, QUOTE } from '../input/bytes.ts';
import { excerpt, RECORD_TOO_LONG, Unreadable } from '../input/errors.ts';
import { DETECTION_BYTES } from '../input/format.ts';
import { MAX_RECORD_BYTES } from '../input/limits.ts';
import { readBytes, type Source } from '../input/source.ts';
import { READ_AHEAD_BYTES, withLines } from '../input/splits.ts';
import { addBadRow, noFaults, type SplitFaults } from '../rows/bad-rows.ts';
import type { SplitInput } from '../scan/split-reader.ts';
import { CLOSE_ARRAY, COMMA, JsonParser, OPEN_ARRAY, OPEN_OBJECT, type Json, type JsonObject } from './parser.ts';
import { textOfJson } from './values.ts';

export type JsonForm = 'lines' | 'array' | 'run';

/** Returning true ends the parse early. */
export type TakeRecord = (record: JsonObject, line: number) => boolean | void;

export interface ParsedRecords {
  start: number;
  next: number;
  faults: SplitFaults;
}

/** How far records must follow one another for a guessed start to be believed. Nested arrays end sooner, as a rule. */
const GUESS_BYTES = { min: 2 ** 12, max: 2 ** 18, shareOfSplit: 1 / 8 };

const MORE_AFTER_ARRAY = 'this is not valid JSON: there is more after the end of the array.';
const NEVER_CLOSED = 'the array of records is never closed. Check that the file was saved in full.';
const TOO_LONG =
  `${RECORD_TOO_LONG.replace('line is', 'record is')} ` +
  'If it is one object around the records, name their array with the option records.';

/** Detects JSON Lines, even if one of the first two lines is malformed. */
function startsWithLines(head: Uint8Array): boolean {
  const text = new TextDecoder().decode(head).trimStart();
  const lines = text.split(/[\r\n]+/, 3).slice(0, 2);
  return !text.startsWith('[') && lines.some((line) => /^\{.*\}\s*$/s.test(line));
}

/** How a file's records follow one another, and where they start. */
export async function findForm(
  task: TaskContext,
  source: Source,
): Promise<{ form: JsonForm; start: number; line: number }> {
  let head = await readBytes(task, source, 0, DETECTION_BYTES);
  if (startsWithLines(head)) return { form: 'lines', start: 0, line: 1 };
  // An array that was taken out of an object follows as much white space as came before it.
  let parser = new JsonParser(head, byteOrderMarkLength(head));
  while (parser.peek() < 0 && head.length < source.size) {
    head = await readBytes(task, source, 0, 4 * head.length);
    parser = new JsonParser(head, byteOrderMarkLength(head));
  }
  return { form: parser.take(OPEN_ARRAY) ? 'array' : 'run', start: parser.position, line: parser.lines + 1 };
}

function takeValue(value: Json, line: number, faults: SplitFaults, take: TakeRecord): boolean | void {
  if (value instanceof Map) return take(value, line);
  if (Array.isArray(value)) return take(new Map(value.map((element, i) => [`_c${i}`, element])), line);
  addBadRow(faults, line, `a row must be an object, but this is ${excerpt(textOfJson(value ?? 'null'))}.`);
}

async function parseLines(
  task: TaskContext,
  split: SplitInput,
  parsed: ParsedRecords,
  take: TakeRecord,
): Promise<void> {
  const { faults } = parsed;
  const from = split.start ?? split.from;
  const lines = await withLines(task, split.source, { from, to: Math.max(from, split.to) }, (read) => read);
  const { bytes, offset, start, limit } = lines;
  let position = start;
  parsed.start = offset + start;
  for (; position < limit; faults.lines++) {
    if (faults.lines % 1024 === 0) task.checkCancelled();
    const end = endOfLine(bytes, position);
    const parser = new JsonParser(bytes, position, end);
    try {
      const value = parser.peek() < 0 ? undefined : parser.value();
      parser.take(COMMA);
      parser.expectEnd();
      if (value !== undefined && takeValue(value, faults.lines, faults, take)) return;
    } catch (error) {
      // Bytes in another encoding end the read, since skipping them would drop every row with an accent.
      decodeText(bytes, position, end);
      if (!(error instanceof Unreadable)) throw error;
      addBadRow(faults, faults.lines, error.message);
    }
    position = afterLineBreak(bytes, end);
  }
  parsed.next = offset + position;
  if (lines.isCutShort) throw new Unreadable(RECORD_TOO_LONG);
}

function opensRecord(byte: number): boolean {
  return byte === OPEN_OBJECT || byte === OPEN_ARRAY;
}

/** The first bracket from which values follow one another for `distance` bytes, or to the end of the file. */
function guessStart(
  task: TaskContext,
  bytes: Uint8Array,
  form: JsonForm,
  distance: number,
  reachesEnd: boolean,
): number {
  for (let start = 0, tries = 0; start < bytes.length; start++) {
    if (!opensRecord(bytes[start])) continue;
    if (++tries % 64 === 0) task.checkCancelled();
    const parser = new JsonParser(bytes, start);
    let end = start + 1;
    try {
      do {
        parser.value();
        end = parser.position;
        parser.take(COMMA);
        const isClosed = form === 'run' || parser.take(CLOSE_ARRAY);
        if (reachesEnd && isClosed && parser.peek() < 0) return start;
        if (isClosed && form === 'array') break;
        if (opensRecord(parser.peek()) && end - start >= distance) return start;
      } while (parser.peek() >= 0);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
    }
    start = end - 1;
  }
  return bytes.length;
}

/** Whether a value that failed to parse may only have run past the end of the bytes. */
function seemsCutShort(bytes: Uint8Array, { position }: JsonParser): boolean {
  return (
    position >= bytes.length - 'Infinity'.length || (bytes[position] === QUOTE && !bytes.includes(QUOTE, position + 1))
  );
}

/** Parses the records that start in the split. One that runs past the bytes read is tried again with more of them. */
async function parseRun(task: TaskContext, split: SplitInput, parsed: ParsedRecords, take: TakeRecord): Promise<void> {
  const { source, from, to } = split;
  const { faults } = parsed;
  const form = split.form as JsonForm;
  for (const readAhead of READ_AHEAD_BYTES) {
    const [offset, firstLine] = [parsed.next, faults.lines];
    const bytes = await readBytes(task, source, offset, Math.max(offset, to) + readAhead);
    const reachesEnd = offset + bytes.length >= source.size;
    const parser = new JsonParser(bytes);
    if (readAhead === READ_AHEAD_BYTES[0] && split.start === undefined) {
      const distance = Math.min(GUESS_BYTES.max, Math.max(GUESS_BYTES.min, (to - from) * GUESS_BYTES.shareOfSplit));
      parser.position = guessStart(task, bytes, form, distance, reachesEnd);
      parsed.start = parsed.next = offset + parser.position;
    }
    if (parsed.start >= source.size && parsed.start > from) return;
    // A record is taken only once the start of the next is in sight, which is where another attempt would begin.
    for (let count = 0, value: Json | undefined; ; count++) {
      if (count % 1024 === 0) task.checkCancelled();
      parser.take(COMMA);
      const isClosed = form === 'array' && parser.take(CLOSE_ARRAY);
      const isAtEnd = parser.peek() < 0;
      if (isAtEnd && !reachesEnd) break;
      if (value !== undefined && takeValue(value, faults.lines, faults, take)) return;
      parsed.next = offset + parser.position;
      faults.lines = firstLine + parser.lines;
      if (form === 'array' && isClosed !== isAtEnd) throw new Unreadable(isClosed ? MORE_AFTER_ARRAY : NEVER_CLOSED);
      if (isAtEnd || parsed.next >= to) return;
      try {
        value = parser.value();
      } catch (error) {
        const mayGoOn = !reachesEnd && (readAhead < MAX_RECORD_BYTES || seemsCutShort(bytes, parser));
        if (error instanceof Unreadable && mayGoOn) break;
        faults.lines = firstLine + parser.lines;
        throw error;
      }
    }
  }
  throw new Unreadable(TOO_LONG);
}

export async function parseRecords(task: TaskContext, split: SplitInput, take: TakeRecord): Promise<ParsedRecords> {
  const start = split.start ?? split.from;
  const parsed = { start, next: start, faults: noFaults() };
  try {
    await (split.form === 'lines' ? parseLines : parseRun)(task, split, parsed, take);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    parsed.faults.fatal = { line: parsed.faults.lines, cause: error.message };
  }
  return parsed;
}
