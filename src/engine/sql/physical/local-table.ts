import type { Planner } from '../../core/driver/job.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { upload, type Payload } from '../../core/driver/payload.ts';
import { countBytesRead, defineTask } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { NOT_NULL, type Annotations } from '../../data/columns/annotations.ts';
import { packColumn, plain } from '../../data/columns/build.ts';
import { LONG, STRING } from '../../data/columns/data-types.ts';
import { evenRanges, isLarge, sourcePartitionCount } from '../../data/columns/partitioning.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import { withSource } from '../../data/columns/table-source.ts';
import type { Batch, Schema, Table } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { decodeValue } from '../../data/values/codec.ts';
import { unpackBatch } from '../../python/packed-batch.ts';
import type { Place } from '../syntax/place.ts';

// Tables that come from a cell, not from a file.

/** One partition, encoded as an array of the values of each column. */
interface EncodedRows<Bytes = Payload> {
  rows: number;
  columns: Bytes;
}

const packRows = defineTask(
  'sql.packRows',
  (task, schema: Schema, { rows, columns }: EncodedRows<Slice<'u8'>>): Batch => {
    const values = decodeValue(task.heap.view(columns), task) as Value[][];
    task.rows = rows;
    countBytesRead(task, columns.length);
    return { rows, columns: schema.map((field, i) => packColumn(task, field.type, values[i])) };
  },
);

const unpackRows = defineTask('sql.unpackRows', (task, schema: Schema, { rows, columns }: EncodedRows<Slice<'u8'>>) => {
  task.rows = rows;
  countBytesRead(task, columns.length);
  const types = schema.map(({ type }) => type);
  return unpackBatch(task, task.heap.view(columns), types);
});

interface LocalTable {
  schema: Schema;
  parts: EncodedRows[];
  /** The parts come from Python, as packed batches. */
  isPacked?: true;
  annotations?: Annotations[];
}

export const localTable = defineOperator(
  'createDataFrame',
  (job, _: [], { schema, parts, isPacked }: LocalTable): Table => {
    const partitions = parts.map(({ rows, columns }) => ({ rows, columns: upload(job, columns) }));
    const task = isPacked ? unpackRows : packRows;
    return {
      schema,
      partitions: job.dataset({ name: 'Load rows', task, shared: schema, partitions, retention: 'kept' }).blocks,
    };
  },
);

const packValues = defineTask('sql.packValues', (task, schema: Schema, rows: Value[][]): Batch => ({
  rows: rows.length,
  columns: schema.map(({ type }, i) =>
    packColumn(
      task,
      type,
      rows.map((row) => row[i]),
    ),
  ),
}));

/** A table of a few rows that the driver has. */
export function smallTable(planner: Planner, schema: Schema, rows: Value[][]): Table {
  const dataset = planner.dataset({ name: 'Load rows', task: packValues, shared: schema, partitions: [rows] });
  return { schema, partitions: dataset.blocks };
}

export function textTable(planner: Planner, names: string[], rows: (string | null)[][]): Table {
  const schema = names.map((name) => ({ name, type: STRING }));
  return smallTable(planner, schema, rows);
}

export const emptyTable = defineOperator('emptyTable', (job, _: [], schema: Schema) => smallTable(job, schema, []));

export interface Range {
  start: number;
  end: number;
  step: number;
  partitions?: number;
}

export const RANGE_SCHEMA: Schema = [{ name: 'id', type: LONG }];

const countUp = defineTask(
  'sql.range',
  (task, step: number, { first, rows }: { first: number; rows: number }): Batch => {
    const isSmall = [first, first + rows * step].every((value) => (value | 0) === value);
    const [values, slice] = allocateArray(task, isSmall ? 'i32' : 'f64', rows);
    for (let i = 0; i < rows; i++) values[i] = first + i * step;
    task.rows = rows;
    return { rows, columns: [plain(slice)] };
  },
);

export function rangeTable(
  planner: Planner,
  { start, end, step, partitions, place }: Range & { place?: Place },
): Table {
  const rows = Math.max(0, Math.ceil((end - start) / step));
  const parts = evenRanges(rows, partitions ?? sourcePartitionCount(rows)).map((part) => ({
    first: start + part.start * step,
    rows: part.end - part.start,
  }));
  const table = {
    schema: RANGE_SCHEMA,
    partitions: planner.dataset({
      name: 'Range',
      operators: [{ name: 'range', site: place?.site }],
      task: countUp,
      shared: step,
      partitions: parts,
      expectedBytes: rows * ([start, end].every((value) => (value | 0) === value) ? 4 : 8),
      retention: 'kept',
    }).blocks,
  };
  return isLarge(table.partitions) ? withSource(table, { rows: parts.map((part) => part.rows) }) : table;
}

export const range = defineOperator('range', (job, _: [], options: Range) => rangeTable(job, options));

/** Only a source that checks its rows against them may have `annotations` among its options. */
export function declaredAnnotationsOf(plan: Plan): Annotations[] | undefined {
  return range.matches(plan) ? [NOT_NULL] : (plan.options as Partial<LocalTable> | null | undefined)?.annotations;
}
