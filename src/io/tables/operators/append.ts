import { packColumn } from '../../../engine/data/columns/build.ts';
import { elementType, fieldsOf, sameType, typeName } from '../../../engine/data/columns/data-types.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch, DataType, Schema } from '../../../engine/data/columns/types.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { caster } from '../../../engine/sql/functions/casts.ts';

/** For each stored column, where its values are among the new rows' columns, and their type there and in the table. */
export type ColumnSources = { position: number; from: DataType; to: DataType }[];

/**
 * Lenient, since inferred types depend on the rows: 2 is inferred as a `bigint`, and null or an empty list fits any
 * type.
 */
function fitsInto(from: DataType, to: DataType): boolean {
  if (from.kind === 'null' || (from.kind === 'long' && to.kind === 'double')) return true;
  if (from.kind !== to.kind) return false;
  if (from.kind !== 'struct') return fitsInto(elementType(from), elementType(to));
  const fields = fieldsOf(to);
  return (
    from.fields.length === fields.length &&
    from.fields.every(({ name, type }, i) => name === fields[i].name && fitsInto(type, fields[i].type))
  );
}

function positionOf(schema: Schema, name: string, expected: number): number {
  if (schema[expected]?.name === name) return expected;
  const exact = schema.findIndex((field) => field.name === name);
  return exact >= 0 ? exact : schema.findIndex((field) => field.name.toLowerCase() === name.toLowerCase());
}

/** Finds the saved table's columns in `schema` by name. */
export function matchColumns(title: string, saved: Schema, schema: Schema): ColumnSources {
  const order = saved.map(({ name }, i) => positionOf(schema, name, i));
  const isMatch = (position: number, i: number): boolean =>
    position >= 0 && fitsInto(schema[position].type, saved[i].type);
  if (saved.length === schema.length && new Set(order).size === schema.length && order.every(isMatch)) {
    return order.map((position, i) => ({ position, from: schema[position].type, to: saved[i].type }));
  }
  const spell = (fields: Schema): string => fields.map(({ name, type }) => `${name} ${typeName(type)}`).join(', ');
  throw new KindlingError(
    `Rows with the columns (${spell(schema)}) cannot be appended to the ${title}, which has (${spell(saved)}). ` +
      'Select and cast the columns to match.',
  );
}

/** The batch with the saved table's columns, in its order and of its types. */
export function fitBatch(task: TaskContext, batch: Batch, sources: ColumnSources): Batch {
  const columns = sources.map(({ position, from, to }) => {
    if (sameType(from, to)) return batch.columns[position];
    const [valueAt, cast] = [valueReader(task.heap, batch.columns[position], from), caster(from, { type: to }, false)];
    const values = Array.from({ length: batch.rows }, (_, row) => {
      const value = valueAt(row);
      return value === null ? null : cast(value);
    });
    return packColumn(task, to, values);
  });
  return { rows: batch.rows, columns };
}
