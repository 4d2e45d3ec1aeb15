// Columns whose types come from their values, since a user's function declares none.
import { buildColumn, plain } from '../../data/columns/build.ts';
import { DOUBLE, LONG, NULL } from '../../data/columns/data-types.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch, Column, DataType, Field } from '../../data/columns/types.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import { typeOfValues } from './value-types.ts';

export interface TypedBatch extends Batch {
  fields: Field[];
}

/** A column of numbers, as narrow as they allow. */
export function columnOfNumbers(task: TaskContext, numbers: Float64Array): [DataType, Column] {
  let isWhole = true;
  let isSmall = true;
  for (let row = 0; row < numbers.length && isWhole; row++) {
    if ((numbers[row] | 0) === numbers[row]) continue;
    isSmall = false;
    isWhole = Number.isSafeInteger(numbers[row]);
  }
  const [values, slice] = allocateArray(task, isSmall ? 'i32' : 'f64', numbers.length);
  values.set(numbers);
  return [numbers.length === 0 ? NULL : isWhole ? LONG : DOUBLE, plain(slice)];
}

export function columnOfValues(task: TaskContext, values: readonly unknown[]): [DataType, Column] {
  const type = typeOfValues(values);
  return [type, buildColumn(task, type, values)];
}

export function typedBatch(rows: number, columns: [name: string, [DataType, Column]][]): TypedBatch {
  return {
    rows,
    fields: columns.map(([name, [type]]) => ({ name, type })),
    columns: columns.map(([, [, column]]) => column),
  };
}
