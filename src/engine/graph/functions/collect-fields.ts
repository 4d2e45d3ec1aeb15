// Turns the objects that a user's function returns into one task's batch of the new columns.
import { KindlingError } from '../../core/common/errors.ts';
import { describeValue } from '../../core/common/options.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import { isPlainObject } from '../../data/columns/data-types.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import type { RowReader } from './rows.ts';
import { columnOfNumbers, columnOfValues, typedBatch, type TypedBatch } from './typed-batch.ts';

/**
 * Whether a function returned the value that it was given from a column. Dates, arrays and objects are compared by
 * value, since each read makes a new one. Storing them again would lose distinctions that JavaScript lacks, such as
 * date or timestamp, and map or struct.
 */
function isUnchanged(stored: unknown, value: unknown): boolean {
  if (stored === value) return true;
  if (typeof stored !== 'object') return Number.isNaN(stored) && Number.isNaN(value);
  if (stored instanceof Date) return value instanceof Date && stored.getTime() === value.getTime();
  if (Array.isArray(stored)) {
    return (
      Array.isArray(value) && stored.length === value.length && stored.every((part, i) => isUnchanged(part, value[i]))
    );
  }
  if (!isPlainObject(stored) || !isPlainObject(value)) return false;
  const [names, newNames] = [Object.keys(stored), Object.keys(value)];
  return (
    names.length === newNames.length &&
    names.every((name, i) => name === newNames[i] && isUnchanged(stored[name], value[name]))
  );
}

/** Far above real use. It stops a function that uses data values as field names. */
export const MAX_NEW_COLUMNS = 256;

export function throwInvalidResult(call: string, result: unknown): never {
  throw new KindlingError(
    `${call} must return an object whose fields are the columns to add or replace, such as ({ total: 1 }), ` +
      `but it returned ${describeValue(result)}.`,
  );
}

export function throwTooManyColumns(call: string): never {
  throw new KindlingError(
    `${call} returned over ${MAX_NEW_COLUMNS} different fields, and each would be a column. ` +
      'Put such an object in one field, as in ({ scores: object }).',
  );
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

  finish(existing: RowReader | undefined): [DataType, Column] {
    const { task, numbers, others } = this;
    if (this.numberCount === numbers.length) return columnOfNumbers(task, numbers);
    const valueAt = (row: number): unknown => (others[row] === undefined ? existing?.(row) : others[row]);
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
    if (typeof result !== 'object' || Array.isArray(result)) throwInvalidResult(call, result);
    for (const name in result) {
      const value = (result as Record<string, unknown>)[name];
      let collector = collectors.get(name);
      if (!collector) {
        if (existing.has(name) && isUnchanged(existing.get(name)!(row), value)) continue;
        if (collectors.size >= MAX_NEW_COLUMNS) throwTooManyColumns(call);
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
