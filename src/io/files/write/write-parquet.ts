import type { SchemaElement } from 'hyparquet-writer';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { allocateCopy } from '../../../engine/core/memory/heap.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import { isWideDecimal } from '../../../engine/data/columns/storage.ts';
import type { Batch, DataType, Schema, Table } from '../../../engine/data/columns/types.ts';
import type { Long, Value } from '../../../engine/data/columns/values.ts';
import { sparkSchemaEntry } from '../parquet/spark-schema.ts';
import { checkColumns, type Chunks, type FileParts } from './encode.ts';

const ROWS_PER_GROUP = 131_072;
const MAX_INT32_DIGITS = 9;

const LEAVES: Partial<Record<DataType['kind'], Partial<SchemaElement>>> = {
  null: { type: 'INT32', logical_type: { type: 'NULL' } },
  boolean: { type: 'BOOLEAN' },
  byte: { type: 'INT32', converted_type: 'INT_8' },
  short: { type: 'INT32', converted_type: 'INT_16' },
  int: { type: 'INT32' },
  long: { type: 'INT64' },
  float: { type: 'FLOAT' },
  double: { type: 'DOUBLE' },
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
  binary: { type: 'BYTE_ARRAY' },
  // As in Spark's files, an interval is its months or its microseconds.
  year_month_interval: { type: 'INT32' },
  day_time_interval: { type: 'INT64' },
  date: { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } },
  timestamp: {
    type: 'INT64',
    converted_type: 'TIMESTAMP_MICROS',
    logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MICROS' },
  },
  timestamp_ntz: { type: 'INT64', logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: false, unit: 'MICROS' } },
};

/** Parquet lists a schema's tree depth first. */
function elementsOf(
  name: string,
  type: DataType,
  repetition_type: 'OPTIONAL' | 'REQUIRED' = 'OPTIONAL',
): SchemaElement[] {
  switch (type.kind) {
    case 'array':
      return [
        { name, repetition_type, converted_type: 'LIST', num_children: 1 },
        { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
        ...elementsOf('element', type.element),
      ];
    case 'map':
      return [
        { name, repetition_type, converted_type: 'MAP', num_children: 1 },
        { name: 'key_value', repetition_type: 'REPEATED', num_children: 2 },
        ...elementsOf('key', type.key, 'REQUIRED'),
        ...elementsOf('value', type.value),
      ];
    case 'struct':
      return [
        { name, repetition_type, num_children: type.fields.length },
        ...type.fields.flatMap((field) => elementsOf(field.name, field.type)),
      ];
    case 'calendar_interval':
      throw new KindlingError(
        `Parquet has no type for the interval "${name}", of months, days and time. Cast it to a string.`,
      );
    case 'decimal': {
      const { precision, scale } = type;
      const logical_type = { type: 'DECIMAL', precision, scale } as const;
      const stored: Partial<SchemaElement> = isWideDecimal(type)
        ? { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16 }
        : { type: precision <= MAX_INT32_DIGITS ? 'INT32' : 'INT64' };
      return [{ name, repetition_type, ...stored, converted_type: 'DECIMAL', logical_type, precision, scale }];
    }
    default:
      return [{ name, repetition_type, ...LEAVES[type.kind] }];
  }
}

/** A value as the library takes it. */
function toParquet(value: Value, type: DataType): unknown {
  if (value === null) return null;
  switch (type.kind) {
    case 'long':
    case 'decimal':
    case 'timestamp':
    case 'timestamp_ntz':
    case 'day_time_interval':
      return BigInt(value as Long);
    case 'array':
      return (value as Value[]).map((element) => toParquet(element, type.element));
    case 'map':
      return (value as Value[][]).map(([key, item]) => ({
        key: toParquet(key, type.key),
        value: toParquet(item, type.value),
      }));
    case 'struct':
      return Object.fromEntries(
        type.fields.map((field, i) => [field.name, toParquet((value as Value[])[i], field.type)]),
      );
    default:
      return value;
  }
}

/** One task writes the whole file, since its footer holds the position of every part. */
const encodeParquet = defineTask(
  'files.encodeParquet',
  async (task, schema: Schema, batches: readonly Batch[]): Promise<Chunks> => {
    const { ByteWriter, ParquetWriter } = await import('hyparquet-writer');
    const writer = new ByteWriter();
    const elements = [
      { name: 'root', num_children: schema.length },
      ...schema.flatMap(({ name, type }) => elementsOf(name, type)),
    ];
    const parquet = new ParquetWriter({ writer, schema: elements, kvMetadata: [sparkSchemaEntry(schema)] });
    for (const batch of batches) {
      const readers = schema.map(({ type }, i) => valueReader(task.heap, batch.columns[i], type));
      for (let start = 0; start < batch.rows; start += ROWS_PER_GROUP) {
        task.checkCancelled();
        const length = Math.min(ROWS_PER_GROUP, batch.rows - start);
        const columnData = schema.map(({ name, type }, i) => ({
          name,
          data: Array.from({ length }, (_, row) => toParquet(readers[i](start + row), type)),
        }));
        await parquet.write({ columnData, rowGroupSize: length });
      }
      task.rows += batch.rows;
    }
    await parquet.finish();
    return [allocateCopy(task, 'u8', writer.getBytes())];
  },
);

export const writeParquet = defineOperator(
  'write.parquet',
  async (job, [input]: [Plan<Table>], _options: undefined): Promise<FileParts> => {
    const { schema, partitions } = await job.lower(input);
    checkColumns(schema, 'Parquet', { allowsNesting: true });
    return [
      ...job.dataset({ name: 'Write Parquet', task: encodeParquet, shared: schema, partitions: [partitions] }).blocks,
    ];
  },
);
