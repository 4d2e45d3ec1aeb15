// Turns what users' functions return into columns. Each task types its own piece, and the pieces are then made to agree.
import { buildColumn, plain } from '../../columns/build.ts';
import { concatColumns, sumOf } from '../../columns/concat.ts';
import { DOUBLE, LONG, NULL, sameType } from '../../columns/data-types.ts';
import { gather, sliceColumn } from '../../columns/gather.ts';
import { columnLength, readColumn } from '../../columns/read.ts';
import { allocateArray } from '../../columns/scratch.ts';
import type { Batch, Column, DataType, Field } from '../../columns/types.ts';
import type { Procedure } from '../../driver/job.ts';
import { KindlingError } from '../../errors.ts';
import { defineTask, type TaskContext } from '../../executor/task.ts';
import { numbersOf } from '../../ids/survey.ts';
import { describeValue } from '../../options.ts';
import { columnAt, type NamedColumn } from '../graph.ts';
import { startsOf } from '../storage/partition-edges.ts';
import { isUnchanged } from './is-unchanged.ts';
import { commonType, typeOfValues } from './value-types.ts';

/** Set far above real use, to stop a function that makes keys of its data. */
export const MOST_NEW_COLUMNS = 256;

export interface TypedBatch extends Batch {
  fields: Field[];
}

export type RowReader = (row: number) => unknown;

export function refuseResult(call: string, result: unknown): never {
  throw new KindlingError(
    `${call} must return an object whose fields are the columns to add or replace, such as ({ total: 1 }), ` +
      `but it returned ${describeValue(result)}.`,
  );
}

export function refuseManyColumns(call: string): never {
  throw new KindlingError(
    `${call} returned over ${MOST_NEW_COLUMNS} different fields, and each would be a column. ` +
      'Put such an object in one field, as in ({ scores: object }).',
  );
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

/** One new column. Numbers stay off the JavaScript heap. */
class ColumnCollector {
  /** NaN where the row has no plain number. */
  private readonly numbers: Float64Array;
  private readonly others: unknown[] = [];
  private numberCount = 0;

  constructor(
    private readonly task: TaskContext,
    rows: number,
  ) {
    this.numbers = allocateArray(task, 'f64', rows)[0].fill(NaN);
  }

  /** Rows come in ascending order, each once. */
  set(row: number, value: unknown): void {
    if (typeof value === 'number' && !Number.isNaN(value)) {
      this.numbers[row] = value;
      this.numberCount++;
    } else this.others[row] = value ?? null;
  }

  finish(earlier: RowReader | undefined): [DataType, Column] {
    const { task, numbers, others } = this;
    if (this.numberCount === numbers.length) return columnOfNumbers(task, numbers);
    const valueAt = (row: number): unknown => (others[row] === undefined ? earlier?.(row) : others[row]);
    return columnOfValues(
      task,
      Array.from(numbers, (number, row) => (Number.isNaN(number) ? valueAt(row) : number)),
    );
  }
}

/**
 * Collects the fields of the object that `resultAt` gives for each row. A row that leaves out a field keeps what
 * `existing` reads there. A value equal to the existing one is no change, so `{ ...v }` copies no column.
 */
export function collectFields(
  task: TaskContext,
  { call, rows, existing }: { call: string; rows: number; existing: Map<string, RowReader> },
  resultAt: RowReader,
): TypedBatch {
  const collectors = new Map<string, ColumnCollector>();
  for (let row = 0; row < rows; row++) {
    if ((row & 0x3ff) === 0) task.checkCancelled();
    const result = resultAt(row);
    if (result === undefined || result === null) continue;
    if (typeof result !== 'object' || Array.isArray(result)) refuseResult(call, result);
    for (const name in result) {
      const value = (result as Record<string, unknown>)[name];
      let collector = collectors.get(name);
      if (!collector) {
        if (existing.has(name) && isUnchanged(existing.get(name)!(row), value)) continue;
        if (collectors.size >= MOST_NEW_COLUMNS) refuseManyColumns(call);
        collectors.set(name, (collector = new ColumnCollector(task, rows)));
      }
      collector.set(row, value);
    }
  }
  task.rows = rows;
  return typedBatch(
    rows,
    Array.from(collectors, ([name, collector]) => [name, collector.finish(existing.get(name))]),
  );
}

/** `to` must be what `commonType` gave for `from` and some other type. */
export function convertColumn(task: TaskContext, column: Column, from: DataType, to: DataType): Column {
  if (sameType(from, to)) return column;
  if (from.kind !== 'long' || to.kind !== 'double') {
    return buildColumn(task, to, readColumn(task.heap, column, from));
  }
  const [values, slice] = allocateArray(task, 'f64', columnLength(column));
  values.set(numbersOf(task.heap, column));
  return plain(slice, column.nulls);
}

/** The columns that any piece has or that are `promised`, each with a type that also holds what the other pieces keep. */
export function commonFields(
  pieces: readonly { rows: number; fields: Field[] }[],
  existing: readonly Field[],
  promised: readonly string[],
): Field[] {
  const names = new Set([...pieces.flatMap(({ fields }) => fields.map(({ name }) => name)), ...promised]);
  return Array.from(names, (name) => {
    const typeIn = (fields: readonly Field[]): DataType | undefined =>
      fields.find((field) => field.name === name)?.type;
    const types = pieces.filter(({ rows }) => rows > 0).map(({ fields }) => typeIn(fields) ?? typeIn(existing) ?? NULL);
    return { name, type: types.reduce(commonType, NULL) };
  });
}

/** One piece's part of a new column: its own values, or else its rows of the existing column, or else nulls. */
export function conformPiece(
  task: TaskContext,
  piece: TypedBatch,
  { name, type }: Field,
  existing: { column: NamedColumn<Batch> | undefined; firstRow: number },
): Column {
  const position = piece.fields.findIndex((field) => field.name === name);
  if (position >= 0) return convertColumn(task, piece.columns[position], piece.fields[position].type, type);
  const { column, firstRow } = existing;
  if (column)
    return convertColumn(task, sliceColumn(columnAt(column), firstRow, firstRow + piece.rows), column.type, type);
  return gather(task, buildColumn(task, type, [null]), task.heap.view(task.zeros('i32', piece.rows)));
}

const joinPieces = defineTask(
  'graph.joinPieces',
  (task, pieces: TypedBatch[], { field, column }: { field: Field; column: NamedColumn<Batch> | undefined }): Column => {
    const sizes = pieces.map(({ rows }) => rows);
    const firstRows = startsOf(sizes);
    const parts = pieces.map((piece, i) => conformPiece(task, piece, field, { column, firstRow: firstRows[i] }));
    task.rows = sumOf(sizes);
    return concatColumns(task, field.type, parts, sizes);
  },
);

/** Lays consecutive pieces end to end. */
export async function joinTypedBatches(
  procedure: Procedure,
  pieces: TypedBatch[],
  existing: readonly NamedColumn[],
  promised: readonly string[] = [],
): Promise<TypedBatch> {
  const fields = commonFields(pieces, existing, promised);
  const partitions = fields.map((field) => ({ field, column: existing.find(({ name }) => name === field.name) }));
  const columns = await procedure.stage({
    name: 'Build the new columns',
    task: joinPieces,
    shared: pieces,
    partitions,
  });
  return { rows: sumOf(pieces.map(({ rows }) => rows)), fields, columns };
}
