// Graphs and models compute in `long` and `double` alone, so a table's other numbers are converted on the way in.
import type { Planner } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { plain } from './build.ts';
import {
  arrayOf,
  DOUBLE,
  elementType,
  fieldsOf,
  holdsKind,
  isIntegral,
  isNumeric,
  LONG,
  sameType,
} from './data-types.ts';
import { decimalToDouble } from './decimals.ts';
import { columnLength, valueReader } from './read.ts';
import { allocateArray } from './scratch.ts';
import { isWideDecimal } from './storage.ts';
import type { Batch, Column, DataType, Schema, Table } from './types.ts';
import type { Long } from './values.ts';

/** Integers, and whole decimals that fit 64 bits, are `long`. Other numbers are `double`. */
export function plainNumberType(type: DataType): DataType {
  if (type.kind === 'array') return arrayOf(plainNumberType(type.element));
  if (type.kind === 'map') return { kind: 'map', key: plainNumberType(type.key), value: plainNumberType(type.value) };
  if (type.kind === 'struct') return { kind: 'struct', fields: plainNumberSchema(type.fields) };
  if (!isNumeric(type)) return type;
  return isIntegral(type) || (type.kind === 'decimal' && type.scale === 0 && !isWideDecimal(type)) ? LONG : DOUBLE;
}

export function plainNumberSchema(schema: Schema): Schema[number][] {
  return schema.map(({ name, type }) => ({ name, type: plainNumberType(type) }));
}

function convertDecimals(task: TaskContext, column: Column, type: DataType): Column {
  if (type.kind === 'decimal' && plainNumberType(type).kind === 'double') {
    const valueAt = valueReader(task.heap, column, type);
    const [doubles, slice] = allocateArray(task, 'f64', columnLength(column));
    for (let row = 0; row < doubles.length; row++)
      doubles[row] = decimalToDouble((valueAt(row) as Long) ?? 0, type.scale);
    return plain(slice, column.nulls);
  }
  if (column.encoding === 'list')
    return { ...column, elements: convertDecimals(task, column.elements, elementType(type)) };
  if (column.encoding !== 'struct' || type.kind !== 'struct') return column;
  return { ...column, fields: fieldsOf(type).map((field, i) => convertDecimals(task, column.fields[i], field.type)) };
}

const convertTask = defineTask('columns.convertDecimals', (task, schema: Schema, { rows, columns }: Batch): Batch => {
  task.rows = rows;
  return { rows, columns: columns.map((column, i) => convertDecimals(task, column, schema[i].type)) };
});

/** Only decimals need a stage. The other numbers are already stored as a `long` or a `double` is. */
export function withPlainNumbers(planner: Planner, table: Table): Table {
  const { schema, partitions } = table;
  if (schema.every(({ type }) => sameType(type, plainNumberType(type)))) return table;
  if (!schema.some(({ type }) => holdsKind(type, 'decimal'))) return { schema: plainNumberSchema(schema), partitions };
  const { blocks } = planner.dataset({ name: 'Convert the decimals', task: convertTask, shared: schema, partitions });
  return { schema: plainNumberSchema(schema), partitions: blocks };
}
