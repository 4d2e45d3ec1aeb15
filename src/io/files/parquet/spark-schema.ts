import type { KeyValue } from 'hyparquet/src/types.js';
import { typeName } from '../../../engine/data/columns/data-types.ts';
import type { DataType, Schema } from '../../../engine/data/columns/types.ts';
import { SPARK_SCHEMA_KEY, type SparkType } from './footer/spark-types.ts';

function toSparkType(type: DataType): SparkType {
  switch (type.kind) {
    case 'array':
      return { type: 'array', elementType: toSparkType(type.element), containsNull: true };
    case 'map':
      return {
        type: 'map',
        keyType: toSparkType(type.key),
        valueType: toSparkType(type.value),
        valueContainsNull: true,
      };
    case 'struct':
      return {
        type: 'struct',
        fields: type.fields.map(({ name, type: own }) => ({
          name,
          type: toSparkType(own),
          nullable: true,
          metadata: {},
        })),
      };
    case 'int':
      return 'integer';
    case 'byte':
    case 'short':
    case 'long':
      return type.kind;
    default:
      return typeName(type);
  }
}

export function sparkSchemaEntry(schema: Schema): KeyValue {
  return { key: SPARK_SCHEMA_KEY, value: JSON.stringify(toSparkType({ kind: 'struct', fields: [...schema] })) };
}
