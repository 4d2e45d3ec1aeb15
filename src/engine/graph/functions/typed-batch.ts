// Columns whose types are inferred from their values, since a user's function declares none. Each task infers the types
// of its own batch, so the batches are then converted to common types.
import type { Procedure } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { allocateCopy } from '../../core/memory/heap.ts';
import { buildColumn, plain } from '../../data/columns/build.ts';
import { concatColumns, sumOf } from '../../data/columns/concat.ts';
import { DOUBLE, LONG, NULL, sameType } from '../../data/columns/data-types.ts';
import { gather, sliceColumn } from '../../data/columns/gather.ts';
import { inferLosslessType, mergeTypesLosslessly } from '../../data/columns/infer-type.ts';
import { readColumn, numbersOf } from '../../data/columns/read.ts';
import type { Batch, Column, DataType, Field } from '../../data/columns/types.ts';
import { columnAt, type NamedColumn } from '../graph.ts';
import { startsOf } from '../partitions/edge-partition.ts';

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
  const slice = allocateCopy(task, isSmall ? 'i32' : 'f64', numbers);
  return [numbers.length === 0 ? NULL : isWhole ? LONG : DOUBLE, plain(slice)];
}

export function columnOfValues(task: TaskContext, values: readonly unknown[]): [DataType, Column] {
  const type = inferLosslessType(values);
  return [type, buildColumn(task, type, values)];
}

export function typedBatch(rows: number, columns: [name: string, [DataType, Column]][]): TypedBatch {
  return {
    rows,
    fields: columns.map(([name, [type]]) => ({ name, type })),
    columns: columns.map(([, [, column]]) => column),
  };
}

/** `to` must be what `mergeTypesLosslessly` gave for `from` and some other type. */
export function convertColumn(task: TaskContext, column: Column, from: DataType, to: DataType): Column {
  if (sameType(from, to)) return column;
  if (from.kind !== 'long' || to.kind !== 'double') {
    return buildColumn(task, to, readColumn(task.heap, column, from));
  }
  return plain(allocateCopy(task, 'f64', numbersOf(task.heap, column)), column.nulls);
}

/**
 * The columns that some batch has or that are `declared`. Each type also covers the existing values, which a batch
 * without that column keeps.
 */
export function commonFields(
  batches: readonly { rows: number; fields: Field[] }[],
  existing: readonly Field[],
  declared: readonly string[],
): Field[] {
  const names = new Set([...batches.flatMap(({ fields }) => fields.map(({ name }) => name)), ...declared]);
  return Array.from(names, (name) => {
    const typeIn = (fields: readonly Field[]): DataType | undefined =>
      fields.find((field) => field.name === name)?.type;
    const types = batches
      .filter(({ rows }) => rows > 0)
      .map(({ fields }) => typeIn(fields) ?? typeIn(existing) ?? NULL);
    return { name, type: types.reduce(mergeTypesLosslessly, NULL) };
  });
}

/** One batch's part of a new column: its own values, or else its rows of the existing column, or else nulls. */
export function conformBatch(
  task: TaskContext,
  batch: TypedBatch,
  { name, type }: Field,
  existing: { column: NamedColumn<Batch> | undefined; firstRow: number },
): Column {
  const position = batch.fields.findIndex((field) => field.name === name);
  if (position >= 0) return convertColumn(task, batch.columns[position], batch.fields[position].type, type);
  const { column, firstRow } = existing;
  if (column)
    return convertColumn(task, sliceColumn(columnAt(column), firstRow, firstRow + batch.rows), column.type, type);
  return gather(task, buildColumn(task, type, [null]), task.heap.view(task.zeros('i32', batch.rows)));
}

const concatTask = defineTask(
  'graph.concatBatches',
  (
    task,
    batches: TypedBatch[],
    { field, column }: { field: Field; column: NamedColumn<Batch> | undefined },
  ): Column => {
    const sizes = batches.map(({ rows }) => rows);
    const firstRows = startsOf(sizes);
    const parts = batches.map((batch, i) => conformBatch(task, batch, field, { column, firstRow: firstRows[i] }));
    task.rows = sumOf(sizes);
    return concatColumns(task, field.type, parts, sizes);
  },
);

/** Concatenates consecutive batches, converting their columns to common types. */
export async function joinTypedBatches(
  procedure: Procedure,
  batches: TypedBatch[],
  existing: readonly NamedColumn[],
  declared: readonly string[] = [],
): Promise<TypedBatch> {
  const fields = commonFields(batches, existing, declared);
  const partitions = fields.map((field) => ({ field, column: existing.find(({ name }) => name === field.name) }));
  const columns = await procedure.stage({
    name: 'Build the new columns',
    task: concatTask,
    shared: batches,
    partitions,
  });
  return { rows: sumOf(batches.map(({ rows }) => rows)), fields, columns };
}
