import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { BACKSLASH, byteOrderMarkLength, CR, LF, QUOTE, SPACE } from '../input/bytes.ts';
import { fileError, RECORD_TOO_LONG } from '../input/errors.ts';
import { DETECTION_BYTES } from '../input/format.ts';
import { MAX_NESTING_DEPTH, MAX_RECORD_BYTES } from '../input/limits.ts';
import { readBytes, streamBytes, type Source } from '../input/source.ts';
import { splitRanges, type Range } from '../input/splits.ts';
import { CLOSE_ARRAY, CLOSE_OBJECT, OPEN_ARRAY, OPEN_OBJECT, TOO_DEEP } from './parser.ts';

/** With `isLines`, the records whose lines start in the range. Otherwise the range is exactly some whole records. */
export interface JsonRange extends Range {
  isLines: boolean;
  isInArray?: boolean;
  /** Absent if the range's line numbers continue from the range before. */
  startLine?: number;
}

/** Detects JSON Lines, even if one of the first two lines is malformed. */
function startsWithLines(head: Uint8Array): boolean {
  const text = new TextDecoder().decode(head).trimStart();
  const lines = text.split(/[\r\n]+/, 3).slice(0, 2);
  return !text.startsWith('[') && lines.some((line) => /^\{.*\}\s*$/s.test(line));
}

/** Splits an array of records, or concatenated records, at the ends of records, which it finds by tracking brackets. */
async function splitBetweenRecords(
  task: TaskContext,
  source: Source,
  minSplits: number,
  start: number,
): Promise<JsonRange[]> {
  const targets = splitRanges(0, source.size, minSplits)
    .slice(1)
    .map(({ from }) => from);
  const cuts = [{ from: start, startLine: 1 }];
  let [position, line, depth, previous, lastRecordEnd] = [0, 1, 0, 0, 0];
  let [isInString, isEscaped] = [false, false];
  /** The depth between records: 1 in an array, and else 0. */
  let base: number | undefined;
  let end: number | undefined;
  for await (const bytes of streamBytes(task, source)) {
    for (let i = 0; i < bytes.length; i++, position++) {
      const byte = bytes[i];
      if (byte === CR || (byte === LF && previous !== CR)) line++;
      previous = byte;
      if (isInString) {
        if (byte === LF || byte === CR)
          throw fileError(source.name, 'this is not valid JSON: a string is not closed.', line - 1);
        isInString = isEscaped || byte !== QUOTE;
        isEscaped = !isEscaped && byte === BACKSLASH;
        continue;
      }
      if (byte <= SPACE || position < start) continue;
      if (end !== undefined)
        throw fileError(source.name, 'this is not valid JSON: there is more after the end of the array.', line);
      if (base === undefined) {
        base = byte === OPEN_ARRAY ? 1 : 0;
        cuts[0] = { from: position + base, startLine: line };
      }
      if (byte === QUOTE) isInString = true;
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        if (++depth > MAX_NESTING_DEPTH + base) throw fileError(source.name, TOO_DEEP, line);
      } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
        if (--depth < base) end = position + 1 - base;
        if (depth !== base) continue;
        lastRecordEnd = position + 1;
        while (targets[cuts.length - 1] <= lastRecordEnd) cuts.push({ from: lastRecordEnd, startLine: line });
      }
    }
    if (position - lastRecordEnd > MAX_RECORD_BYTES)
      throw fileError(source.name, RECORD_TOO_LONG.replace('line is', 'record is'), line);
  }
  if (base === 1 && end === undefined) {
    throw fileError(source.name, 'the array of records is never closed. Check that the file was saved in full.', line);
  }
  const to = end ?? source.size;
  while (cuts.length <= targets.length) cuts.push({ from: to, startLine: line });
  return cuts.map((cut, i) => ({ ...cut, to: cuts[i + 1]?.from ?? to, isLines: false, isInArray: base === 1 }));
}

export const splitJson = defineTask('files.splitJson', async (task, minSplits: number, source: Source) => {
  const head = await readBytes(task, source, 0, DETECTION_BYTES);
  const ranges: JsonRange[] = startsWithLines(head)
    ? splitRanges(0, source.size, minSplits).map((range, i) => ({
        ...range,
        isLines: true,
        startLine: i === 0 ? 1 : undefined,
      }))
    : await splitBetweenRecords(task, source, minSplits, byteOrderMarkLength(head));
  return { ranges };
});
