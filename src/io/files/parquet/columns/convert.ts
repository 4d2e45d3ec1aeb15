// Converts a decoded column to the type that a schema, a role or the table's other parts ask for.
import type { TaskContext } from '../../../../engine/core/executor/task.ts';
import { allocateCopy } from '../../../../engine/core/memory/heap.ts';
import type { Slice } from '../../../../engine/core/memory/slice.ts';
import { packColumn, plain } from '../../../../engine/data/columns/build.ts';
import {
  elementType,
  fieldsOf,
  integerBits,
  isIntegral,
  LONG,
  sameType,
} from '../../../../engine/data/columns/data-types.ts';
import { gather } from '../../../../engine/data/columns/gather.ts';
import { columnLength, valueReader } from '../../../../engine/data/columns/read.ts';
import { allocateArray, allocateZeros } from '../../../../engine/data/columns/scratch.ts';
import { isWideDecimal } from '../../../../engine/data/columns/storage.ts';
import type { Column, DataType } from '../../../../engine/data/columns/types.ts';
import { fitsBits, narrowLong, type Long, type Value } from '../../../../engine/data/columns/values.ts';
import { describeMissing } from '../../fields/field-type.ts';
import { converter, Misfit } from '../../rows/convert-value.ts';
import type { TypedColumn, TypedPlan } from '../../rows/typed-rows.ts';
import { asIntegers } from './numbers.ts';

export interface Converted {
  column: Column;
  /** One for each row whose value was missing or did not fit, and is now null. */
  isBad?: Slice<'u8'>;
  /** Those of the first such rows. */
  causes?: [row: number, cause: string][];
}

const MAX_CAUSES = 1000;

export function nullColumn(task: TaskContext, type: DataType, rows: number): Column {
  const [positions, slice] = allocateArray(task, 'i32', rows);
  const column = gather(task, packColumn(task, type, [null]), positions.fill(0));
  task.free(slice);
  return column;
}

/** The `bigint` that a double or a decimal equals, if there is one. */
export function wholeNumberOf(value: Value, type: DataType): Long | undefined {
  if (type.kind !== 'decimal') return Number.isSafeInteger(value) ? (value as number) + 0 : undefined;
  if (type.scale === 0) return fitsBits(value as Long, 64) ? (value as Long) : undefined;
  const [digits, unit] = [BigInt(value as Long), 10n ** BigInt(type.scale)];
  return digits % unit === 0n && fitsBits(digits / unit, 64) ? narrowLong(digits / unit) : undefined;
}

function convertNumbers(task: TaskContext, column: Column, from: DataType, to: DataType): Column | undefined {
  if (from.kind === 'decimal' && to.kind === 'decimal')
    return from.scale === to.scale && from.precision <= to.precision && isWideDecimal(from) === isWideDecimal(to)
      ? column
      : undefined;
  if (column.encoding !== 'plain' || column.values.$slice === 'i64') return undefined;
  const values = column.values as Slice<'i32' | 'f32' | 'f64'>;
  const fitsWord = values.$slice === 'i32';
  if (from.kind === 'long' && isIntegral(to)) return fitsWord && integerBits(to) >= 32 ? column : undefined;
  if (from.kind === 'long' && to.kind === 'double')
    return fitsWord ? plain(allocateCopy(task, 'f64', task.heap.view(values)), column.nulls) : column;
  if (from.kind !== 'double') return undefined;
  if (to.kind === 'float') return values.$slice === 'f32' ? column : undefined;
  const whole = to.kind === 'long' ? asIntegers(task, values as Slice<'f32' | 'f64'>) : undefined;
  return whole && column.nulls ? { ...whole, nulls: column.nulls } : whole;
}

/** Converts without looking at values one by one, where that is possible and none can be bad. */
function convertWhole(task: TaskContext, column: Column, from: DataType, to: DataType): Column | undefined {
  if (sameType(from, to)) return column;
  if (from.kind === 'null') return nullColumn(task, to, columnLength(column));
  if (column.encoding === 'list' && from.kind === to.kind) {
    if (from.kind === 'map' && to.kind === 'map' && !sameType(from.key, to.key)) return undefined;
    const elements = convertWhole(task, column.elements, elementType(from), elementType(to));
    return elements && { ...column, elements };
  }
  if (column.encoding !== 'struct' || from.kind !== 'struct' || to.kind !== 'struct')
    return convertNumbers(task, column, from, to);
  const fields = to.fields.map(({ name, type }) => {
    const own = from.fields.findIndex((field) => field.name === name);
    if (own < 0) return nullColumn(task, type, columnLength(column));
    return convertWhole(task, column.fields[own], from.fields[own].type, type);
  });
  return fields.every((field) => field !== undefined) ? { ...column, fields } : undefined;
}

function lacksValues(task: TaskContext, column: Column): boolean {
  if (column.nulls) return true;
  if (column.encoding !== 'plain' || !column.values.$slice.startsWith('f')) return false;
  return task.heap.view(column.values as Slice<'f64'>).includes(NaN);
}

export function convertColumn(
  task: TaskContext,
  column: Column,
  target: Pick<TypedColumn, 'name' | 'sourceType' | 'type' | 'isRequired'>,
  settings: TypedPlan['settings'],
): Converted {
  const { name, sourceType, type, isRequired } = target;
  const whole = isRequired && lacksValues(task, column) ? undefined : convertWhole(task, column, sourceType, type);
  if (whole) return { column: whole };

  const conventions = { separator: ',', quotesAll: false, ...settings };
  const [convert, convertLong] = [sourceType, LONG].map((from) => converter(from, type, target, conventions));
  const isId = isRequired && type.kind === 'string';
  const mayBeWhole = (isId || isIntegral(type)) && (sourceType.kind === 'double' || sourceType.kind === 'decimal');
  const valueAt = valueReader(task.heap, column, sourceType);
  const [flags, isBad] = allocateZeros(task, 'u8', columnLength(column));
  const causes: Converted['causes'] = [];
  const values = Array.from(flags, (_, row) => {
    if (row % 4096 === 0) task.checkCancelled();
    const value = valueAt(row);
    const long = mayBeWhole && value !== null ? wholeNumberOf(value, sourceType) : undefined;
    const isMissing = isRequired && (value === null || Number.isNaN(value));
    const result = isMissing
      ? new Misfit(describeMissing(name))
      : long === undefined
        ? convert(value)
        : convertLong(long);
    if (!(result instanceof Misfit)) return result;
    flags[row] = 1;
    if (causes.length < MAX_CAUSES) causes.push([row, result.cause]);
    return null;
  });
  return { column: packColumn(task, type, values), ...(causes.length > 0 && { isBad, causes }) };
}

/** An integer that would be rounded if the column were converted to `to`. */
export function findRounded(task: TaskContext, column: Column, from: DataType, to: DataType): bigint | undefined {
  if (column.encoding === 'list') return findRounded(task, column.elements, elementType(from), elementType(to));
  if (column.encoding === 'struct') {
    const types = new Map(fieldsOf(to).map(({ name, type }) => [name, type]));
    return fieldsOf(from)
      .map(({ name, type }, i) => findRounded(task, column.fields[i], type, types.get(name) ?? type))
      .find((value) => value !== undefined);
  }
  if (from.kind !== 'long' || to.kind !== 'double' || column.encoding !== 'plain') return undefined;
  const values = task.heap.view(column.values);
  return values instanceof BigInt64Array ? values.find((value) => BigInt(Number(value)) !== value) : undefined;
}
