import { KindlingError } from '../../../engine/core/common/errors.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { packColumn } from '../../../engine/data/columns/build.ts';
import { integerBits, isFloating } from '../../../engine/data/columns/data-types.ts';
import { DictionaryBuilder } from '../../../engine/data/columns/dictionary.ts';
import type { Column, Field } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { inSessionZone } from '../../../engine/sql/values/session-zone.ts';
import { RowBuffer } from '../delimited/row-buffer.ts';
import { excerpt } from '../input/errors.ts';
import { failingFast, keepsBadRecord, misfit, UNCHECKED, type Fault } from './bad-records.ts';
import { FastColumn, readRows } from './csv-fast-path.ts';
import { fieldReader, fieldsOfRow, nextRow, noteQuotes, openCsv } from './csv-records.ts';
import type { Remark } from './notes.ts';
import { csvOptionsOf, type CsvOptions } from './options.ts';
import type { NotedBatch, RowRequest } from './reading.ts';
import type { Records, RecordSplit } from './records.ts';

const HEADER_AS_DATA: Remark = ['has the names of the columns, but was read as a row', 'Pass header=True.'];
const OTHER_ORDER: Remark = [
  'has the columns in another order, but Spark takes them by position',
  'Give a schema in the order of the file. Read files that differ apart, and combine them with unionByName.',
];

interface ReadColumn extends Field {
  /** Its position in a record. */
  field: number;
  read: (text: string) => Value | undefined;
}

const isText = ({ type }: Field): boolean => type.kind === 'string' || type.kind === 'binary';

class CsvRows {
  private readonly buffer: RowBuffer;
  /** Those that the records have. */
  private readonly all: ReadColumn[];
  private readonly kept: ReadColumn[];
  /** Those that are checked only to tell the user that a malformed record was kept. */
  private readonly unused: ReadColumn[];
  private readonly fast: FastColumn[];
  private readonly badTexts: string[] = [];

  constructor(
    private readonly task: TaskContext,
    private readonly request: RowRequest,
    private readonly options: CsvOptions,
    private readonly records: Records,
    /** The columns in which the shortcut for numbers, which checks no range, read one that is too large. */
    overflowed: readonly number[] = [],
  ) {
    const fields = request.schema.filter(({ name }) => name !== options.corruptName);
    const wanted = new Set(request.kept.map((position) => request.schema[position]));
    this.all = fields.map((column, field) => ({
      ...column,
      field,
      read: isText(column) ? (text) => text : fieldReader(column.type, options, request.today),
    }));
    this.kept = this.all.filter(({ field }) => wanted.has(fields[field]));
    this.unused = this.all.filter(
      (column) => options.mode !== 'permissive' && !wanted.has(fields[column.field]) && !isText(column),
    );
    this.fast = [...this.kept, ...this.unused].map((column, i) => {
      const fast = new FastColumn(
        column.field,
        options,
        column.read,
        isText(column) ? new DictionaryBuilder(task) : undefined,
      );
      if (!overflowed.includes(i)) fast.expect(column.type);
      return fast;
    });
    this.buffer = new RowBuffer(this.fast.length);
  }

  /** Gives the columns that overflowed. */
  read(isFileStart: boolean): number[] {
    const { task, records, options, buffer } = this;
    const first = isFileStart ? nextRow(records, options) : undefined;
    if (first !== undefined) this.checkHeader(first);
    if (first !== undefined && !options.hasHeader) this.add(first);
    const takeOther = (text: string): void => {
      if (text !== this.request.repeatedHeader) this.add(text);
    };
    readRows(task, records, options, { width: this.all.length, columns: this.fast, buffer, takeOther });
    return [...this.kept.keys()].filter((i) => {
      const bits = integerBits(this.kept[i].type);
      return bits > 0 && bits < 64 && !buffer.fitsBits(i, bits);
    });
  }

  pack(): NotedBatch {
    const { task, request, buffer, badTexts } = this;
    let next = 0;
    const columns = request.kept.map((position) => {
      const { name, type } = request.schema[position];
      if (name !== this.options.corruptName) return this.packColumn(next++);
      return packColumn(
        task,
        type,
        Array.from({ length: buffer.rows }, (_, row) => badTexts[row] ?? null),
      );
    });
    return { rows: (task.rows = buffer.rows), columns, report: this.records.report() };
  }

  private packColumn(column: number): Column {
    const { task, buffer } = this;
    const { type } = this.kept[column];
    if (type.kind === 'decimal') return packColumn(task, type, buffer.valuesOf(column));
    if (type.kind === 'float') buffer.roundToFloats(column);
    const packed = buffer.pack(
      task,
      column,
      isFloating(type) ? 'double' : type.kind === 'boolean' ? 'boolean' : 'long',
    );
    const dictionary = this.fast[column].dictionary?.finish();
    if (!dictionary) return packed;
    const { values, nulls } = packed;
    return { encoding: 'dictionary', codes: values as Slice<'i32'>, dictionary, ...(nulls && { nulls }) };
  }

  private checkHeader(text: string): void {
    const { records, options } = this;
    const found = fieldsOfRow(text, options).map((name) => name?.toLowerCase());
    const positions = new Map(this.all.map(({ name, field }) => [name.toLowerCase() as string | undefined, field]));
    const isSame = found.length === positions.size && found.every((name, i) => positions.get(name) === i);
    if (!options.hasHeader && isSame) records.note(HEADER_AS_DATA, text);
    if (!options.hasHeader) return;
    if (options.checksHeader && !isSame) {
      throw new KindlingError(
        `The header ${excerpt(text)} does not name the schema's columns in their order. Correct the schema, or leave out enforceSchema=False.`,
      );
    }
    if (found.some((name, i) => (positions.get(name) ?? i) !== i)) records.note(OTHER_ORDER, text);
  }

  /** Undefined if nothing is wrong with the record's length, or if nothing is lost by it. */
  private lengthFault(fields: (string | null)[]): Fault | undefined {
    const { length } = this.all;
    if (fields.length < length) return [`has fewer fields than the table's ${length}`, 'so the rest are null'];
    const isHarmless =
      fields.length === length || (this.options.mode === 'permissive' && !fields.slice(length).some(Boolean));
    return isHarmless ? undefined : [`has more fields than the table's ${length}`, 'so the extra ones were dropped'];
  }

  private add(text: string): void {
    const { records, options, buffer, all, kept } = this;
    const { mode } = options;
    const fields = fieldsOfRow(text, options);
    noteQuotes(records, text, fields, options);
    const valueOf = ({ field, read }: ReadColumn): Value | undefined => {
      const found = fields[field] ?? null;
      return found === null ? null : read(found);
    };
    const values = kept.map(valueOf);
    const unfit = values.includes(undefined) ? kept.filter((_, i) => values[i] === undefined) : [];
    // Spark counts a record's fields only if it reads them all.
    const countsFields = kept.length === all.length;
    const ragged = this.lengthFault(fields);
    if (ragged && (countsFields || mode === 'permissive') && !keepsBadRecord(records, mode, text, ragged)) return;
    if (!unfit.every((column) => keepsBadRecord(records, mode, text, misfit(column)))) return;
    if (mode !== 'permissive' && (ragged || this.unused.some((column) => valueOf(column) === undefined)))
      records.note(UNCHECKED, text);
    if (unfit.length > 0 || (countsFields && fields.length !== all.length)) this.badTexts[buffer.rows] = text;
    buffer.reserve();
    for (let i = 0; i < values.length; i++) {
      const value = values[i] ?? null;
      if (typeof value === 'string') buffer.set(i, this.fast[i].dictionary!.addText(value));
      else buffer.set(i, typeof value === 'boolean' ? Number(value) : (value as number | bigint | null));
    }
    buffer.rows++;
  }
}

export const readCsvRows = defineTask('files.parseSparkCsv', async (task, request: RowRequest, split: RecordSplit) => {
  const options = csvOptionsOf(request.options);
  const records = await openCsv(task, split, options);
  const isFileStart = 'from' in split && split.from === 0;
  return failingFast(task, split, () =>
    inSessionZone(request.timeZone, () => {
      let rows = new CsvRows(task, request, options, records());
      const overflowed = rows.read(isFileStart);
      if (overflowed.length > 0) (rows = new CsvRows(task, request, options, records(), overflowed)).read(isFileStart);
      return rows.pack();
    }),
  );
});
