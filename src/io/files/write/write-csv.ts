import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { BINARY, isInterval, isNumeric } from '../../../engine/data/columns/data-types.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch, Field, Schema, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { timeZoneOf, type Zoned } from '../../../engine/sql/values/session-zone.ts';
import { valueText } from '../../../engine/sql/values/value-text.ts';
import { looksTyped, needsQuotes } from '../delimited/sample.ts';
import { meansMissing } from '../fields/evidence.ts';
import { kindOfType } from '../fields/field-type.ts';
import { textOf } from '../fields/text-of.ts';
import { isUtf8 } from '../input/bytes.ts';
import { readRows } from '../read-table.ts';
import { cachingTexts, checkColumns, encodeFields, type Chunks, type FieldFormat } from './encode.ts';
import { cannotAppend, matchInferred, openOldFile, type OldFile } from './old-file.ts';
import { isPlainInCsv } from './plain-text.ts';
import type { Encode, Sequel } from './table-format.ts';
import type { TextBuffer } from './text-buffer.ts';
import { defineTableWriter } from './write-table.ts';

export const SEPARATORS = [',', ';', '\t', '|', '::'];

export interface CsvOptions extends Zoned {
  sep: string;
  header: boolean;
  /** That of the file that is being continued. */
  lineBreak?: string;
}

/** In a file of semicolons, `1.234` could be read as 1234. An added zero rules that out. */
const LOOKS_GROUPED = /^-?[1-9]\d{0,2}\.\d{3}$/;

function quote(text: string, columns: number, sep: string): string {
  return needsQuotes(text, columns) || text.includes(sep) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Spark reads binary from delimited text as the bytes of the field. */
function bytesAsText(bytes: Uint8Array, name: string): string {
  if (isUtf8(bytes, 0, bytes.length)) return valueText(bytes, BINARY);
  throw new KindlingError(
    `Column "${name}" holds bytes that are not text, which delimited text cannot. Convert it with base64 or hex, or write Parquet or JSON.`,
  );
}

function fieldWriter({ name, type }: Field, columns: number, sep: string): (value: Value) => string {
  if (type.kind === 'string') return (value) => quote(value as string, columns, sep);
  if (type.kind === 'binary') return (value) => quote(bytesAsText(value as Uint8Array, name), columns, sep);
  if (isInterval(type)) return (value) => quote(textOf(value, type), columns, sep);
  if (isNumeric(type) && sep === ';') return (value) => textOf(value, type).replace(LOOKS_GROUPED, '$&0');
  return (value) => textOf(value, type);
}

const EMPTY_TEXT_AS_NULL =
  'A row has nothing but empty text in its first column, which CSV of only text cannot tell from a row of nulls. It reads back as null. Parquet and JSON keep it.';

interface CsvNote {
  losesEmptyText: boolean;
  /** A column of text that may hold nothing but values such as "1,234", or -1. */
  numberLike: number;
}

function findNumberLike(task: TaskContext, schema: Schema, { rows, columns }: Batch): number {
  return schema.findIndex(({ type }, column) => {
    if (type.kind !== 'string') return false;
    const textAt = valueReader(task.heap, columns[column], type) as (row: number) => string | null;
    for (let row = 0; row < rows; row++) {
      const text = textAt(row);
      if (text !== null && !meansMissing(text)) return looksTyped(text);
    }
    return true;
  });
}

function csvEncoder(
  task: TaskContext,
  schema: Schema,
  { sep, timeZone, lineBreak = '\n' }: CsvOptions,
): Encode<CsvNote> {
  const formats = schema.map((field, i): FieldFormat => ({
    prefix: i > 0 ? sep : '',
    ifNull: '',
    format: cachingTexts(field.type, fieldWriter(field, schema.length, sep)),
    // In a file of one column, a space needs quotes too.
    isPlain: schema.length > 1 ? isPlainInCsv : undefined,
  }));
  const separatorsOnly = sep.repeat(schema.length - 1);
  // Some programs skip a blank line, and Kindling a line of nothing but separators. All read this as nulls.
  const marked = Math.max(
    0,
    schema.findIndex(({ type }) => kindOfType(type) !== 'string'),
  );
  const nullRow = schema.map((_, column) => (column === marked ? '""' : '')).join(sep);
  let losesEmptyText = false;
  const endRow = (out: TextBuffer, start: number): void => {
    if (out.holds(nullRow, start)) losesEmptyText = true;
    if (out.length - start === separatorsOnly.length) {
      out.length = start;
      out.addText(nullRow);
    }
    out.addText(lineBreak);
  };
  return (rows) => {
    const chunks = encodeFields(task, { schema, timeZone }, rows, formats, endRow);
    return { chunks, note: { losesEmptyText, numberLike: sep === ',' ? findNumberLike(task, schema, rows) : -1 } };
  };
}

function checkDelimited(schema: Schema): void {
  checkColumns(schema, 'delimited text', { allowsNesting: false });
}

/**
 * A spreadsheet must quote the number "1,234", but quotes no name without need. So one such name, beside a bare one,
 * tells the reader that this file's quotes mark text.
 */
export function csvHeader(schema: Schema, sep: string, numberLike = -1): string {
  const names = schema.map(({ name }) => quote(name, schema.length, sep));
  const bare = [...names.keys()].filter((column) => names[column] === schema[column].name);
  const quoted = numberLike < 0 || bare.length < 2 ? -1 : bare.includes(numberLike) ? numberLike : bare[0];
  return `${names.map((name, column) => (column === quoted ? `"${name}"` : name)).join(sep)}\n`;
}

const encodeCsv = defineTask(
  'files.encodeCsv',
  (task, { schema, ...options }: CsvOptions & { schema: Schema }, batch: Batch) =>
    csvEncoder(task, schema, options)(batch).chunks,
);

export function csvRows(job: Job, { schema, partitions }: Table, sep: string): readonly Block<Chunks>[] {
  checkDelimited(schema);
  const shared = { schema, sep, header: false, timeZone: timeZoneOf(job.plan) };
  return job.dataset({ name: 'Write rows as text', task: encodeCsv, shared, partitions, retention: 'once' }).blocks;
}

async function follow(
  job: Job,
  old: OldFile,
  schema: Schema,
  { sep, header }: CsvOptions,
): Promise<Sequel<CsvOptions>> {
  const input = await openOldFile(job, old, 'delimited');
  if (!input) return {};
  const own = [sep, ...SEPARATORS].find((other) => old.firstLine.split(other).length === schema.length) ?? sep;
  if (own !== sep && schema.length > 1)
    throw new KindlingError(
      `"${old.name}" has another separator. To append to it, pass { sep: ${JSON.stringify(own)} }.`,
    );
  const settings = header ? { sep, header } : { sep, headerIfUnclear: false };
  const { table, layout, fieldTypes } = await readRows(job, input, 'table', settings);
  const { hasHeader, dialect } = layout!;
  if (hasHeader && !header && old.isInFolder)
    throw cannotAppend(old, 'its files have a header, which the new one would lack');
  if (dialect.quote !== '"' || dialect.backslashEscapes)
    throw cannotAppend(old, 'it quotes text in another way than Kindling does');
  if (fieldTypes!.some(({ decimal, dateOrder = 'ymd' }) => decimal === ',' || dateOrder !== 'ymd'))
    throw cannotAppend(old, 'it spells numbers or dates in another way than Kindling does');
  const found = hasHeader
    ? table.schema
    : table.schema.map((field, i) => ({ ...field, name: schema[i]?.name ?? field.name }));
  const options = old.isInFolder ? {} : { lineBreak: old.lineBreak };
  return { sources: matchInferred(old, found, schema), options, joint: old.missingBreak };
}

export const writeCsv = defineTableWriter<CsvOptions, CsvNote>('csv', {
  stage: 'Write rows as text',
  extension: () => '.csv',
  check: checkDelimited,
  follow,
  encoder: csvEncoder,
  notice: ({ losesEmptyText }) => (losesEmptyText ? EMPTY_TEXT_AS_NULL : undefined),
  start: (schema, { sep, header }, first) => (header ? csvHeader(schema, sep, first?.numberLike) : ''),
});
