import type { SchemaElement } from 'hyparquet-writer';
import { KindlingError } from '../../../../engine/core/common/errors.ts';
import { arrayOf, decimalOf, mapOf } from '../../../../engine/data/columns/data-types.ts';
import { isWideDecimal } from '../../../../engine/data/columns/storage.ts';
import type { DataType, Field, Schema } from '../../../../engine/data/columns/types.ts';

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
      if (type.fields.length === 0)
        throw new KindlingError(`Parquet cannot hold "${name}", a struct with no fields. Drop it.`);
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

export function elementsOfTable(schema: Schema): SchemaElement[] {
  return [{ name: 'root', num_children: schema.length }, ...schema.flatMap(({ name, type }) => elementsOf(name, type))];
}

const KINDS: Record<string, DataType['kind']> = {
  BOOLEAN: 'boolean',
  INT32: 'int',
  'INT32 INT_32': 'int',
  'INT32 INT_16': 'short',
  'INT32 INT_8': 'byte',
  'INT32 DATE': 'date',
  'INT32 NULL': 'null',
  INT64: 'long',
  'INT64 INT_64': 'long',
  'INT64 TIMESTAMP_MICROS': 'timestamp',
  'INT64 TIMESTAMP_MILLIS': 'timestamp',
  INT96: 'timestamp',
  FLOAT: 'float',
  DOUBLE: 'double',
  BYTE_ARRAY: 'binary',
  'BYTE_ARRAY UTF8': 'string',
};

function leafType({ type, converted_type, logical_type, precision, scale = 0 }: SchemaElement): DataType {
  if (converted_type === 'DECIMAL') return decimalOf(precision!, scale);
  if (logical_type?.type === 'TIMESTAMP') return { kind: logical_type.isAdjustedToUTC ? 'timestamp' : 'timestamp_ntz' };
  return { kind: KINDS[`${type} ${converted_type ?? logical_type?.type ?? ''}`.trim()] ?? 'object' } as DataType;
}

/** The columns that a footer declares, with types as narrow as they are stored. One that Kindling does not write is `object`. */
export function storedSchema(elements: readonly SchemaElement[]): Schema {
  let next = 0;
  const field = (): Field => {
    const element = elements[next++];
    const { name, num_children, converted_type } = element;
    if (!num_children) return { name, type: leafType(element) };
    const fields = Array.from({ length: num_children }, field);
    if (converted_type !== 'LIST' && converted_type !== 'MAP') return { name, type: { kind: 'struct', fields } };
    const parts = fields[0].type.kind === 'struct' ? fields[0].type.fields : fields;
    return { name, type: converted_type === 'MAP' ? mapOf(parts[0].type, parts.at(-1)!.type) : arrayOf(parts[0].type) };
  };
  const { type } = field();
  return type.kind === 'struct' ? type.fields : [];
}

/** Equal for two elements of one type if their values are stored alike. */
export function layoutOf({
  num_children = 0,
  type,
  type_length,
  repetition_type,
  converted_type,
  logical_type,
}: SchemaElement): string {
  const unit =
    logical_type?.type === 'TIMESTAMP'
      ? logical_type.unit
      : converted_type === 'TIMESTAMP_MILLIS'
        ? 'MILLIS'
        : 'MICROS';
  return JSON.stringify([
    num_children,
    type,
    type === 'FIXED_LEN_BYTE_ARRAY' && type_length,
    repetition_type === 'REPEATED',
    unit,
  ]);
}
