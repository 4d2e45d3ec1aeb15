// Most rows mean the same to Spark as to Kindling's own reader, whose fast path therefore reads them.
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { isFloating, isIntegral } from '../../../engine/data/columns/data-types.ts';
import type { DictionaryBuilder } from '../../../engine/data/columns/dictionary.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { sessionZone } from '../../../engine/sql/values/session-zone.ts';
import { UTC } from '../../../engine/sql/values/zones.ts';
import { NOT_UTF8, SHORTCUT, type PlainColumn } from '../delimited/column-parser.ts';
import { PlainRows } from '../delimited/plain-rows.ts';
import type { RowBuffer } from '../delimited/row-buffer.ts';
import { NO_DECIMAL_MARK } from '../fields/plain-values.ts';
import { isUtf8 } from '../input/bytes.ts';
import { isRow } from './csv-records.ts';
import type { CsvOptions } from './options.ts';
import { lenientUtf8, LineRecords, type Records } from './records.ts';

/** None of these can be part of a plain number or date. */
const PLAIN_SEPARATORS = [',', ';', '\t', '|', ' ', '^', '~', '\x01', '::', '||'];
const POINT = 46;
const MAX_BACKOFF_RECORDS = 64;

/** Up to this length, building ASCII text by hand beats the call to a decoder. */
const SHORT_TEXT = 12;

function textOf(bytes: Uint8Array, start: number, end: number): string {
  let text = '';
  for (let i = start; i < end; i++) {
    if (bytes[i] >= 0x80 || end - start > SHORT_TEXT) return lenientUtf8.decode(bytes.subarray(start, end));
    text += String.fromCharCode(bytes[i]);
  }
  return text;
}

function shortcutFor(type: DataType, { times, nullText, nonNumbers, dialect }: CsvOptions): number {
  if (type.kind === 'string' || type.kind === 'binary') return SHORTCUT.text;
  if ([nullText, ...nonNumbers.keys()].some((word) => /^-?\d/.test(word))) return SHORTCUT.none;
  if (isIntegral(type) || isFloating(type)) return SHORTCUT.number;
  if (type.kind === 'date' && !times.hasPattern('date')) return SHORTCUT.date;
  const isInUtc = (times.zone ?? sessionZone()).id === UTC.id;
  const isPlain = type.kind === 'timestamp' && !times.hasPattern('timestamp') && isInUtc && dialect.separator !== ' ';
  return isPlain ? SHORTCUT.timestamp : SHORTCUT.none;
}

export class FastColumn implements PlainColumn {
  readonly spec: { field: number };
  shortcut: number = SHORTCUT.none;
  decimalMark = NO_DECIMAL_MARK;

  /** `convert` is for the fields that the shortcut does not take. Whatever is no number sends the row the slow way. */
  constructor(
    field: number,
    private readonly options: CsvOptions,
    private readonly convert: (text: string) => Value | undefined,
    readonly dictionary: DictionaryBuilder | undefined,
  ) {
    this.spec = { field };
  }

  expect(type: DataType): void {
    this.shortcut = shortcutFor(type, this.options);
    this.decimalMark = isFloating(type) ? POINT : NO_DECIMAL_MARK;
  }

  intern(bytes: Uint8Array, start: number, end: number): number {
    return isUtf8(bytes, start, end) ? this.dictionary!.addBytes(bytes, start, end) : NOT_UTF8;
  }

  readOther(bytes: Uint8Array, start: number, end: number): number | null | undefined {
    const text = textOf(bytes, start, end);
    if (text === this.options.nullText) return null;
    const value = this.convert(text);
    return typeof value === 'number' || typeof value === 'boolean' ? Number(value) : undefined;
  }
}

interface Rows {
  /** The fields in a whole row. */
  width: number;
  columns: FastColumn[];
  buffer: RowBuffer;
  /** Follows each run of rows that the fast path put in the buffer. */
  afterPlain?(): void;
  takeOther(text: string): void;
}

function plainRowsOf(task: TaskContext, records: Records, options: CsvOptions, rows: Rows): PlainRows | undefined {
  const { dialect, comment = '', nullText } = options;
  const { separator, quote, escape } = dialect;
  const isPlain =
    PLAIN_SEPARATORS.includes(separator) && (escape === '\\' || escape === quote) && quote < '\x80' && comment < '\x80';
  if (!(records instanceof LineRecords) || !isPlain || rows.width === 0) return undefined;
  const encoder = new TextEncoder();
  // With no separator in the dialect, a space does not stand for a run of them.
  const cursor = Object.assign(records, {
    separator: encoder.encode(separator),
    quote: quote.charCodeAt(0),
    dialect: { separator: '', commentMarks: comment },
  });
  const nullStarts = [...encoder.encode(nullText).subarray(0, 1)];
  return new PlainRows(task, cursor, rows.buffer, rows.columns, {
    width: rows.width,
    limit: records.limit,
    nullStarts,
  });
}

export function readRows(task: TaskContext, records: Records, options: CsvOptions, rows: Rows): void {
  const plainRows = plainRowsOf(task, records, options, rows);
  for (let backoff = 1; ;) {
    task.checkCancelled();
    const before = records.lines;
    plainRows?.read();
    if (records.lines > before) rows.afterPlain?.();
    backoff = records.lines > before ? 1 : Math.min(2 * backoff, MAX_BACKOFF_RECORDS);
    for (let i = 0; i < backoff; i++) {
      const text = records.next();
      if (text === undefined) return;
      if (isRow(text, options)) rows.takeOther(text);
    }
  }
}
