// Spark keeps its own schema in a file's footer, as JSON. Only that tells an interval from an integer, and binary from
// the text that older programs write without marking it.
import type { KeyValue } from 'hyparquet/src/types.js';
import { BINARY, fieldsOf } from '../../../../engine/data/columns/data-types.ts';
import type { DataType, Schema } from '../../../../engine/data/columns/types.ts';
import { parseTypeText } from '../../../../engine/sql/syntax/parse.ts';

export const SPARK_SCHEMA_KEY = 'org.apache.spark.sql.parquet.row.metadata';

const INTERVAL =
  /^interval (year( to month)?|month|day( to (hour|minute|second))?|hour( to (minute|second))?|minute( to second)?|second)$/;

export type SparkType =
  | string
  | {
      type: string;
      elementType?: SparkType;
      containsNull?: boolean;
      keyType?: SparkType;
      valueType?: SparkType;
      valueContainsNull?: boolean;
      fields?: { name: string; type: SparkType; nullable: boolean; metadata: object }[];
    };

function refine(type: DataType, noted: SparkType | undefined): DataType {
  if (typeof noted === 'string') {
    if (type.kind === 'string' && noted === 'binary') return BINARY;
    return type.kind === 'long' && INTERVAL.test(noted) ? parseTypeText(noted) : type;
  }
  if (type.kind === 'array') return { ...type, element: refine(type.element, noted?.elementType) };
  if (type.kind === 'map')
    return { ...type, key: refine(type.key, noted?.keyType), value: refine(type.value, noted?.valueType) };
  if (type.kind !== 'struct') return type;
  const types = new Map(noted?.fields?.map((field) => [field.name, field.type]));
  return { ...type, fields: type.fields.map(({ name, type: own }) => ({ name, type: refine(own, types.get(name)) })) };
}

/** The schema with the intervals and binary that the footer notes. As in Spark, a note that cannot be read is ignored. */
export function withSparkTypes(schema: Schema, entries: KeyValue[] = []): Schema {
  const note = entries.find(({ key }) => key === SPARK_SCHEMA_KEY)?.value;
  if (!note) return schema;
  try {
    return fieldsOf(refine({ kind: 'struct', fields: [...schema] }, JSON.parse(note) as SparkType));
  } catch {
    return schema;
  }
}
