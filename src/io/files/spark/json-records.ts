// Spark's JSON has a record on each line, or with `multiLine` one in each file. A large array is cut between its elements.
import { formatBytes } from '../../../engine/core/common/format.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { BACKSLASH, byteOrderMarkLength, countLineBreaks, endOfLine, QUOTE, SPACE } from '../input/bytes.ts';
import { fileError } from '../input/errors.ts';
import { CHUNK_BYTES, readBytes, streamBytes, type Source } from '../input/source.ts';
import type { Range } from '../input/splits.ts';
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, OPEN_ARRAY, OPEN_OBJECT } from '../json/parser.ts';
import { readWhole } from '../text/lines.ts';
import type { Fault } from './bad-records.ts';
import { jsonOptionsOf, type JsonOptions } from './options.ts';
import type { Reading } from './reading.ts';
import { openRecords, Records, recordsOfLines, type RecordSplit } from './records.ts';

/** One task holds such a file whole, as objects. */
const MAX_RECORD_FILE_BYTES = 64 * 2 ** 20;
const APOSTROPHE = 39;

export const NOT_JSON: Fault = ['is not a JSON object', 'so it became a row of nulls'];

export type JsonSplit = RecordSplit & { holdsElements?: boolean };

/** Follows brackets and strings from one chunk of bytes to the next. */
class Nesting {
  private quote = 0;
  private isEscaped = false;

  constructor(public depth: number) {}

  /** Calls `found` with the position of each comma of the outermost array, and of its brackets. */
  scan(bytes: Uint8Array, found: (position: number) => void): void {
    for (let i = 0; i < bytes.length; i++) {
      const byte = bytes[i];
      if (this.isEscaped) this.isEscaped = false;
      else if (this.quote !== 0) {
        if (byte === BACKSLASH) this.isEscaped = true;
        else if (byte === this.quote) this.quote = 0;
      } else if (byte === QUOTE || byte === APOSTROPHE) this.quote = byte;
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        if (this.depth++ === 0) found(i);
      } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
        if (--this.depth === 0) found(i);
      } else if (byte === COMMA && this.depth === 1) found(i);
    }
  }
}

/** Undefined unless the file is one array. */
async function cutArray(task: TaskContext, source: Source, ranges: Range[]): Promise<Range[] | undefined> {
  const nesting = new Nesting(0);
  const cuts: number[] = [];
  let [offset, ends] = [0, 0];
  for await (const bytes of streamBytes(task, source)) {
    nesting.scan(bytes, (position) => {
      if (nesting.depth === 0) ends++;
      if (nesting.depth === 0 || offset + position >= (ranges[cuts.length]?.from ?? Infinity))
        cuts.push(offset + position);
    });
    if (ends > 1) return undefined;
    offset += bytes.length;
  }
  return nesting.depth === 0 ? cuts.slice(1).map((to, i) => ({ from: cuts[i] + 1, to })) : undefined;
}

/** For a file that is too large for one split. */
export const alignJson = defineTask(
  'files.alignJson',
  async (
    task,
    reading: Reading,
    { source, ranges }: { source: Source; ranges: Range[] },
  ): Promise<{ ranges: Range[] }> => {
    const { isMultiLine, syntax } = jsonOptionsOf(reading.options);
    const head = await readBytes(task, source, 0, CHUNK_BYTES);
    const isArray = head.subarray(byteOrderMarkLength(head)).find((byte) => byte > SPACE) === OPEN_ARRAY;
    const isOneRecord = isMultiLine || endOfLine(head, 0) === head.length;
    const elements = isArray && isOneRecord && !syntax.allowComments && (await cutArray(task, source, ranges));
    if (elements) return { ranges: elements.map((range) => ({ ...range, holdsElements: true })) };
    if (!isMultiLine) return { ranges };
    if (source.size <= MAX_RECORD_FILE_BYTES) return { ranges: [{ from: 0, to: source.size }] };
    throw fileError(
      source.name,
      `with multiLine it is one record, and it is over the limit of ${formatBytes(MAX_RECORD_FILE_BYTES)} for one that is ` +
        'not a well-formed array. If it has a record on each line, leave multiLine out.',
    );
  },
);

/** The elements of an array, which end at `ends`. */
class Elements extends Records {
  private taken = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly ends: number[],
  ) {
    super();
  }

  next(): string | undefined {
    const { bytes, ends, taken } = this;
    if (taken === ends.length) return undefined;
    const [from, end] = [taken === 0 ? 0 : ends[taken - 1] + 1, ends[this.taken++]];
    let start = from;
    while (start < end && bytes[start] <= SPACE) start++;
    this.line = this.lines + countLineBreaks(bytes, from, start);
    this.lines = this.line + countLineBreaks(bytes, start, end);
    return this.decode(bytes, start, end);
  }
}

export async function openJson(task: TaskContext, split: JsonSplit, options: JsonOptions): Promise<Records> {
  if ('source' in split && split.holdsElements) {
    const bytes = await readBytes(task, split.source, split.from, split.to);
    const ends: number[] = [];
    new Nesting(1).scan(bytes, (position) => ends.push(position));
    return new Elements(bytes, [...ends, bytes.length]);
  }
  if ('source' in split && options.isMultiLine) return recordsOfLines(await readWhole(task, split.source, true));
  return (await openRecords(task, split, options.lineSep))();
}

/** Calls `take` with each record that is not blank. */
export function eachRecord(task: TaskContext, records: Records, take: (text: string) => void): void {
  for (let count = 0, text = records.next(); text !== undefined; text = records.next()) {
    if (count++ % 1024 === 0) task.checkCancelled();
    if (/[^ \t\r\n]/.test(text)) take(text);
  }
}
