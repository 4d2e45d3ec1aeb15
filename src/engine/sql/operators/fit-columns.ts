// Brings appended rows to the columns of a saved table or a file, by Spark's rules of store assignment.
import { KindlingError } from '../../core/common/errors.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import { packColumn } from '../../data/columns/build.ts';
import { elementType, isIntegral, isNested, sameType, typeName } from '../../data/columns/data-types.ts';
import { shiftDigits } from '../../data/columns/decimals.ts';
import { valueReader } from '../../data/columns/read.ts';
import type { Batch, DataType, Schema } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { canCast, caster } from '../functions/casts.ts';
import { isAssignable } from './assignment.ts';
import { ValueError } from '../values/longs.ts';
import { valueText } from '../values/value-text.ts';

/** For each stored column, where its values are among the new rows' columns, and their type there and in the table. */
export type ColumnSources = { name: string; position: number; from: DataType; to: DataType }[];

export function positionOf(schema: Schema, name: string, expected: number): number {
  if (schema[expected]?.name === name) return expected;
  const exact = schema.findIndex((field) => field.name === name);
  return exact >= 0 ? exact : schema.findIndex((field) => field.name.toLowerCase() === name.toLowerCase());
}

/** Finds the saved table's columns in `schema` by name. */
export function matchColumns(title: string, saved: Schema, schema: Schema): ColumnSources {
  const order = saved.map(({ name }, i) => positionOf(schema, name, i));
  const isMatch = (position: number, i: number): boolean =>
    position >= 0 && isAssignable(schema[position].type, saved[i].type, true);
  if (saved.length === schema.length && new Set(order).size === schema.length && order.every(isMatch)) {
    return order.map((position, i) => ({
      name: saved[i].name,
      position,
      from: schema[position].type,
      to: saved[i].type,
    }));
  }
  const spell = (fields: Schema): string => fields.map(({ name, type }) => `${name} ${typeName(type)}`).join(', ');
  throw new KindlingError(
    `Rows with the columns (${spell(schema)}) cannot be appended to the ${title}, which has (${spell(saved)}). ` +
      'Select and cast the columns to match.',
  );
}

/**
 * Spark would cut the fraction off. But here a column is often a `bigint` only because its first rows were whole, and
 * nobody chose that.
 */
function losesFraction(value: Value, from: DataType, to: DataType): boolean {
  if (value === null) return false;
  if (isNested(from)) {
    const partOf = (type: DataType, i: number): DataType =>
      type.kind === 'struct' ? type.fields[i].type : elementType(type);
    return (value as Value[]).some((part, i) => losesFraction(part, partOf(from, i), partOf(to, i)));
  }
  if (!isIntegral(to) || isIntegral(from)) return false;
  if (from.kind !== 'decimal') return !Number.isInteger(value);
  return shiftDigits(value as Long, -from.scale, 'floor') !== shiftDigits(value as Long, -from.scale, 'ceiling');
}

/** Gives a test of whether a value is still all there after its cast. */
function exactnessTest(from: DataType, to: DataType): (value: Value, stored: Value) => boolean {
  if (to.kind === 'string' || !canCast(to, from)) return () => true;
  const castBack = caster(to, from, true);
  return (value, stored) => {
    const back = castBack(stored);
    return back === value || (back !== null && valueText(back, from) === valueText(value, from));
  };
}

/** The batch with the stored columns, in their order and of their types. Spark rounds for a table, but never for a file. */
export function fitBatch(task: TaskContext, batch: Batch, sources: ColumnSources, { mayRound = true } = {}): Batch {
  const columns = sources.map(({ name, position, from, to }) => {
    if (sameType(from, to)) return batch.columns[position];
    const [valueAt, cast] = [valueReader(task.heap, batch.columns[position], from), caster(from, to, false)];
    const isExact = mayRound ? undefined : exactnessTest(from, to);
    const values = Array.from({ length: batch.rows }, (_, row) => {
      const value = valueAt(row);
      if (value === null) return null;
      try {
        const stored = cast(value);
        if (isExact ? isExact(value, stored) : !losesFraction(value, from, to)) return stored;
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
      }
      throw new KindlingError(
        `The value ${valueText(value, from).slice(0, 100)} cannot be appended to column "${name}", which is of type ${typeName(to)}. ` +
          'Correct or round the value, or save the table again with a wider type.',
      );
    });
    return packColumn(task, to, values);
  });
  return { rows: batch.rows, columns };
}
