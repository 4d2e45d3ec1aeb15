// Spark's CSV: which records count, and what their fields are.
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { isFloating } from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { endsInQuotes, splitRecord } from '../../../engine/sql/formats/csv-record.ts';
import { csvReaderOf } from '../../../engine/sql/functions/csv.ts';
import { fileError, RECORD_TOO_LONG } from '../input/errors.ts';
import type { Source } from '../input/source.ts';
import { withLines, type Range } from '../input/splits.ts';
import { lineAt } from '../text/lines.ts';
import type { Remark } from './notes.ts';
import { csvOptionsOf, type CsvOptions } from './options.ts';
import type { Reading } from './reading.ts';
import { LineRecords, openRecords, type Continues, type Records, type RecordSplit } from './records.ts';

export const TIME_ALONE = /^\s*(T(?=\d)|(?=\d\d?:))/;

const DOUBLED_QUOTES: Remark = ['has doubled quotes, which Spark does not take for one quote', `Pass escape='"'.`];
const OPEN_QUOTE: Remark = ['ends inside quotes', 'If values hold line breaks, pass multiLine=True.'];
const STRAY_QUOTE: Remark = [
  'has an escape just after a closing quote. It was kept as it is, where Spark drops characters',
];
const NEVER_CLOSED: Remark = ['opens a quote that is never closed, so the rest of the file became one value'];

function continuesOf({ isMultiLine, dialect, comment }: CsvOptions): Continues | undefined {
  if (!isMultiLine) return undefined;
  return (line, isOpen) => {
    if (!line.includes(dialect.quote)) return isOpen;
    if (!isOpen && line[0] === comment) return false;
    return endsInQuotes(isOpen ? `${dialect.quote}\n${line}` : line, dialect);
  };
}

export function openCsv(task: TaskContext, split: RecordSplit, options: CsvOptions): Promise<() => Records> {
  return openRecords(task, split, options.lineSep, continuesOf(options));
}

export function isRow(text: string, { comment, isMultiLine }: CsvOptions): boolean {
  return text !== '' && text[0] !== comment && (isMultiLine || text[0] > ' ' || /[!-\uffff]/.test(text));
}

/** The next record that is neither blank nor a comment. */
export function nextRow(records: Records, options: CsvOptions): string | undefined {
  let text = records.next();
  while (text !== undefined && !isRow(text, options)) text = records.next();
  return text;
}

export function fieldsOfRow(text: string, { dialect, nullText, emptyText }: CsvOptions): (string | null)[] {
  const fields = splitRecord(text, dialect);
  for (let i = 0; i < fields.length; i++) {
    if (fields[i] === '') fields[i] = emptyText;
    if (fields[i] === nullText) fields[i] = null;
  }
  return fields;
}

export function noteQuotes(records: Records, text: string, fields: (string | null)[], options: CsvOptions): void {
  const { dialect, isMultiLine } = options;
  const { quote, escape } = dialect;
  if (!text.includes(quote)) return;
  if (escape !== quote && fields.some((field) => field?.[0] === quote && field.includes(quote + quote)))
    records.note(DOUBLED_QUOTES, text);
  else if (escape !== quote && fields.some((field) => field?.[0] === quote && field.includes(quote + escape)))
    records.note(STRAY_QUOTE, text);
  else if (isMultiLine ? records.isUnfinished : endsInQuotes(text, dialect))
    records.note(isMultiLine ? NEVER_CLOSED : OPEN_QUOTE, text);
}

/** Gives undefined for text that is no value of the type. */
export function fieldReader(type: DataType, options: CsvOptions, today?: string): (text: string) => Value | undefined {
  const { times, nonNumbers } = options;
  const read = csvReaderOf(type, times);
  if (isFloating(type))
    return (text) => nonNumbers.get(text) ?? (text === 'Inf' || text === '-Inf' ? undefined : read(text));
  if (type.kind !== 'timestamp' || times.hasPattern('timestamp')) return read;
  return (text) => read(text.replace(TIME_ALONE, `${today} `));
}

/** Where records may span lines, only a pass from the file's start finds one near the start of each range. */
export const alignCsv = defineTask(
  'files.alignCsv',
  async (task, reading: Reading, { source, ranges }: { source: Source; ranges: Range[] }) => {
    const continues = continuesOf(csvOptionsOf(reading.options));
    const aligned: Range[] = [];
    let from = 0;
    for (const { to } of ranges.slice(0, -1)) {
      task.checkCancelled();
      if (to <= from) continue;
      const { next, isWhole, line } = await withLines(task, source, { from, to }, (lines) => {
        const records = new LineRecords(lines, continues);
        while (records.next() !== undefined);
        if (records.isUnfinished && !lines.isFinal) return undefined;
        return {
          next: lines.offset + records.position,
          isWhole: !records.isUnfinished && !lines.isCutShort,
          line: records.line,
        };
      });
      if (!isWhole && next < source.size) {
        const cause = RECORD_TOO_LONG.replace('line is', 'record is').replace(
          /Check .*/,
          'Check that its quotes are closed.',
        );
        throw fileError(source.name, cause, (await lineAt(task, source, from)) + line);
      }
      aligned.push({ from, to: (from = next) });
    }
    return { ranges: [...aligned, { from, to: source.size }] };
  },
);
