import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { allocateCopy } from '../../../engine/core/memory/heap.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { holdsKind, isNested, typeName } from '../../../engine/data/columns/data-types.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch, DataType, Schema } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { inSessionZone, type Zoned } from '../../../engine/sql/values/session-zone.ts';

export type Chunks = Slice<'u8'>[];

/** A download's parts in order. */
export type FileParts = (string | Block<Chunks>)[];

export interface TextLayout extends Zoned {
  schema: Schema;
}

const CHUNK_CHARACTERS = 2 ** 18;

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

/** Encodes a batch as UTF-8 in shared memory. The array that `textOfRow` gets is reused for every row. */
export function encodeRows(
  task: TaskContext,
  { schema, timeZone }: TextLayout,
  batch: Batch,
  textOfRow: (values: Value[]) => string,
): Chunks {
  const readers = schema.map(({ type }, i) => valueReader(task.heap, batch.columns[i], type));
  const values: Value[] = schema.map(() => null);
  const encoder = new TextEncoder();
  const chunks: Chunks = [];
  const encodeAll = (): void => {
    let text = '';
    for (let row = 0; row < batch.rows; row++) {
      for (let i = 0; i < readers.length; i++) values[i] = readers[i](row);
      text += textOfRow(values);
      if (text.length < CHUNK_CHARACTERS && row < batch.rows - 1) continue;
      task.checkCancelled();
      chunks.push(allocateCopy(task, 'u8', encoder.encode(text)));
      text = '';
    }
  };
  inSessionZone(timeZone, encodeAll);
  task.rows = batch.rows;
  return chunks;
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
