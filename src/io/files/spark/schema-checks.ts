// The schemas that Spark's readers and writers refuse, with its names for why.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { fieldsOf, holdsKind, isInterval, isNested, typeName } from '../../../engine/data/columns/data-types.ts';
import type { DataType, Schema } from '../../../engine/data/columns/types.ts';
import { excerpt } from '../input/errors.ts';
import type { SparkFormat } from './options.ts';

const ADVICE: Record<SparkFormat, string> = {
  csv: 'Use a string, with to_json or from_json, or use Parquet.',
  json: 'Use a string, and cast it.',
  parquet: 'Cast it, or drop it.',
  text: 'Cast it to a string.',
};

function checkDistinct(fields: Schema, advice: string): void {
  const seen = new Set<string>();
  for (const { name, type } of fields) {
    if (seen.size === seen.add(name.toLowerCase()).size) {
      const message = `Two columns are named ${excerpt(name)}, if letter case is ignored. ${advice}`;
      throw new KindlingError(message, { condition: 'COLUMN_ALREADY_EXISTS' });
    }
    checkDistinct(fieldsOf(type), advice);
  }
}

function canHold(format: SparkFormat, type: DataType, use: 'read' | 'written'): boolean {
  if (format === 'text') return type.kind === 'string';
  if (format === 'parquet') return !holdsKind(type, 'null');
  if (use === 'read' && isInterval(type)) return false;
  return format === 'json' || (!isNested(type) && type.kind !== 'null');
}

export function checkSparkSchema(format: SparkFormat, schema: Schema, use: 'read' | 'written'): void {
  checkDistinct(schema, use === 'read' ? 'Give a schema that has only one of them.' : 'Rename or drop one.');
  if (format === 'text' && schema.length !== 1)
    throw new KindlingError(
      `Text has one column, but here are ${schema.length}. Join them with concat_ws, or use CSV.`,
    );
  const other = schema.find(({ type }) => !canHold(format, type, use));
  if (!other) return;
  throw new KindlingError(
    `Column ${excerpt(other.name)} has the type ${typeName(other.type)}, which cannot be ${use} as ${format}. ${ADVICE[format]}`,
    { condition: 'UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE' },
  );
}
