import { parquetWriteBuffer, type SchemaElement } from 'hyparquet-writer';

const ELEMENTS = {
  bigint: { type: 'INT64' },
  number: { type: 'DOUBLE' },
  boolean: { type: 'BOOLEAN' },
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  object: { type: 'BYTE_ARRAY' },
};

interface Options {
  /** For the columns whose type is not that of their first value. */
  elements?: readonly SchemaElement[];
  /** The footer's keys, with objects as JSON. */
  notes?: Record<string, unknown>;
  rowGroupSize?: number;
  codec?: 'UNCOMPRESSED' | 'SNAPPY';
}

/** A file of flat columns, from a writer that shares no code with Kindling's reader. */
export function parquetFile(
  columns: Record<string, unknown[]>,
  { elements = [], notes = {}, ...options }: Options = {},
) {
  const columnData = Object.entries(columns).map(([name, data]) => ({ name, data }));
  const schema = columnData.map(({ name, data }) => ({
    name,
    repetition_type: 'OPTIONAL',
    ...(elements.find((element) => element.name === name) ?? ELEMENTS[typeof data.find((value) => value !== null)]),
  }));
  const kvMetadata = Object.entries(notes).map(([key, value]) => ({
    key,
    value: typeof value === 'string' ? value : JSON.stringify(value),
  }));
  const root = { name: 'root', num_children: schema.length };
  return Buffer.from(parquetWriteBuffer({ columnData, schema: [root, ...schema], kvMetadata, ...options }));
}
