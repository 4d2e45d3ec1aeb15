import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { holdsKind, isNested, typeName } from '../../../engine/data/columns/data-types.ts';
import { RunsView } from '../../../engine/data/columns/dictionary.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch, Column, DataType, Schema } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { inSessionZone, type Zoned } from '../../../engine/sql/values/session-zone.ts';
import type { TextTest } from './plain-text.ts';
import { TextBuffer } from './text-buffer.ts';

export type Chunks = Slice<'u8'>[];

/** A download's parts in order. */
export type FileParts = (string | Block<Chunks>)[];

export interface TextLayout extends Zoned {
  schema: Schema;
}

const MAX_CACHED_TEXTS = 4096;
const MAX_CACHED_LENGTH = 100;

/** Text and dates are slow to format, and often repeat, so the first few thousand results are kept. */
export function cachingTexts({ kind }: DataType, format: (value: Value) => string): (value: Value) => string {
  if (kind !== 'string' && kind !== 'date') return format;
  const texts = new Map<Value, string>();
  return (value) => {
    const known = texts.get(value);
    if (known !== undefined) return known;
    const text = format(value);
    if (texts.size < MAX_CACHED_TEXTS && text.length <= MAX_CACHED_LENGTH) texts.set(value, text);
    return text;
  };
}

/** How a format spells the values of one column. */
export interface FieldFormat {
  /** What goes before each value, such as a separator. */
  prefix: string;
  ifNull: string;
  format: (value: Value) => string;
  /** Text that passes is copied without being decoded, with `quote` on both sides. */
  isPlain?: TextTest;
  quote?: string;
}

function fieldEncoder(
  task: TaskContext,
  out: TextBuffer,
  column: Column,
  type: DataType,
  { prefix, ifNull, format, isPlain, quote = '' }: FieldFormat,
): (row: number) => void {
  const valueAt = valueReader(task.heap, column, type);
  const encodeValue = (row: number): void => {
    const value = valueAt(row);
    out.addText(prefix);
    out.addText(value === null ? ifNull : format(value));
  };
  if (!isPlain || type.kind !== 'string' || column.encoding !== 'dictionary') return encodeValue;
  const { bytes, offsets } = new RunsView(task.heap, column.dictionary);
  const [codes, nulls] = [task.heap.view(column.codes), column.nulls && task.heap.view(column.nulls)];
  const opening = prefix + quote;
  return (row) => {
    const start = offsets[codes[row]];
    const end = offsets[codes[row] + 1];
    if (nulls?.[row] || !isPlain(bytes, start, end)) return encodeValue(row);
    out.addText(opening);
    out.addBytes(bytes, start, end);
    out.addText(quote);
  };
}

function encodeLines(
  task: TaskContext,
  { timeZone }: Zoned,
  out: TextBuffer,
  rows: number,
  encodeLine: (row: number) => void,
): Chunks {
  inSessionZone(timeZone, () => {
    for (let row = 0; row < rows; row++) {
      encodeLine(row);
      out.endLine();
    }
  });
  task.rows = rows;
  return out.finish();
}

/** Encodes a batch as UTF-8 in shared memory. `endRow` follows a row's fields, which are in `out` from `start` on. */
export function encodeFields(
  task: TaskContext,
  layout: TextLayout,
  batch: Batch,
  formats: FieldFormat[],
  endRow: (out: TextBuffer, start: number) => void,
): Chunks {
  const out = new TextBuffer(task);
  const encoders = formats.map((format, i) => fieldEncoder(task, out, batch.columns[i], layout.schema[i].type, format));
  return encodeLines(task, layout, out, batch.rows, (row) => {
    const start = out.length;
    for (const encodeField of encoders) encodeField(row);
    endRow(out, start);
  });
}

/** The same, but slower, for rows of any shape. The array that `textOfRow` gets is reused for every row. */
export function encodeRows(
  task: TaskContext,
  layout: TextLayout,
  batch: Batch,
  textOfRow: (values: Value[]) => string,
): Chunks {
  const readers = layout.schema.map(({ type }, i) => valueReader(task.heap, batch.columns[i], type));
  const values: Value[] = readers.map(() => null);
  const out = new TextBuffer(task);
  return encodeLines(task, layout, out, batch.rows, (row) => {
    for (let i = 0; i < readers.length; i++) values[i] = readers[i](row);
    out.addText(textOfRow(values));
  });
}

/** Refuses a schema that could not be read back from the format. */
export function checkColumns(schema: Schema, format: string, { allowsNesting }: { allowsNesting: boolean }): void {
  if (schema.length === 0) throw new KindlingError('A table with no columns cannot be written.');
  const seen = new Set<string>();
  for (const { name, type } of schema) {
    if (seen.has(name)) throw new KindlingError(`Two columns are named "${name}". Rename or drop one before writing.`);
    seen.add(name);
    if (holdsKind(type, 'object')) {
      throw new KindlingError(
        `Column "${name}" holds JavaScript values that ${format} cannot. Drop it, or turn it into text.`,
      );
    }
    if (!allowsNesting && isNested(type)) {
      throw new KindlingError(
        `Column "${name}" holds ${typeName(type)}, which ${format} cannot. Drop it, or write Parquet or JSON.`,
      );
    }
  }
}
