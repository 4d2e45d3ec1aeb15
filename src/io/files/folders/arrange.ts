// Puts the partitions of several files under one schema, without copying their columns.
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { packColumn } from '../../../engine/data/columns/build.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { gather } from '../../../engine/data/columns/gather.ts';
import { allocateZeros } from '../../../engine/data/columns/scratch.ts';
import { tableSourceOf, withSource, type ColumnBounds } from '../../../engine/data/columns/table-source.ts';
import type { Batch, DataType, Schema, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';

/** One of the file's columns, or the same value in every row. */
export type ColumnOrigin = { column: number } | { value: Value };

/** A partition of the result: one of a table's, and where each of the result's columns comes from. */
export interface Arrangement {
  table: Table;
  partition: number;
  origins: readonly ColumnOrigin[];
}

const arrange = defineTask(
  'files.arrange',
  (task, types: DataType[], { batch, origins }: { batch: Batch; origins: ColumnOrigin[] }): Batch => {
    let zeros: Int32Array | undefined;
    const columns = origins.map((origin, i) => {
      if ('column' in origin) return batch.columns[origin.column];
      zeros ??= allocateZeros(task, 'i32', batch.rows)[0];
      return gather(task, packColumn(task, types[i], [origin.value]), zeros);
    });
    task.rows = batch.rows;
    return { rows: batch.rows, columns };
  },
);

/** The blocks of a table with at least these columns, and the position that each column has in them. */
function narrow(
  planner: Planner,
  table: Table,
  needed: number[],
): [readonly Block<Batch>[], (column: number) => number] {
  const source = tableSourceOf(table.partitions);
  if (!source?.select || needed.length === table.schema.length) return [table.partitions, (column) => column];
  const positions = new Map(needed.map((column, i) => [column, i]));
  return [source.select(planner, needed), (column) => positions.get(column)!];
}

function boundsOf({ table, partition, origins }: Arrangement, column: number): ColumnBounds | undefined {
  const origin = origins[column];
  if ('column' in origin) return tableSourceOf(table.partitions)?.boundsOf?.(partition, origin.column);
  const { value } = origin;
  return { ranges: value === null ? [] : [{ min: value, max: value }], mayHoldNulls: value === null };
}

function selector(name: string, schema: Schema, arrangements: Arrangement[]) {
  return (planner: Planner, columns: readonly number[]): Table['partitions'] => {
    const narrowed = new Map<Table, ReturnType<typeof narrow>>();
    const partitions = arrangements.map(({ table, partition, origins: all }) => {
      const origins = columns.map((column) => all[column]);
      const needed = origins.flatMap((origin) => ('column' in origin ? origin.column : [])).sort((a, b) => a - b);
      if (!narrowed.has(table)) narrowed.set(table, narrow(planner, table, needed));
      const [blocks, positionOf] = narrowed.get(table)!;
      return {
        batch: blocks[partition],
        origins: origins.map((origin) => ('column' in origin ? { column: positionOf(origin.column) } : origin)),
      };
    });
    const shared = columns.map((column) => schema[column].type);
    return planner.dataset({ name, task: arrange, shared, partitions }).blocks;
  };
}

/** Partitions of the same table must take the same columns from it. Queries skip those whose constants rule them out. */
export function arrangeTable(planner: Planner, name: string, schema: Schema, arrangements: Arrangement[]): Table {
  const select = selector(name, schema, arrangements);
  const rows = arrangements.map(({ table, partition }) => tableSourceOf(table.partitions)?.rows?.[partition]);
  const tables = new Set(arrangements.map(({ table }) => table));
  const estimates = [...tables].flatMap(({ partitions }) => tableSourceOf(partitions)?.expectedRows ?? []);
  return withSource(
    { schema, partitions: select(planner, [...schema.keys()]) },
    {
      select,
      boundsOf: (partition, column) => boundsOf(arrangements[partition], column),
      rows: rows.includes(undefined) ? undefined : (rows as number[]),
      expectedRows: estimates.length > 0 ? sumOf(estimates) : undefined,
      isLazy: [...tables].every(({ partitions }) => tableSourceOf(partitions)?.isLazy),
      isColumnar: [...tables].every(({ partitions }) => tableSourceOf(partitions)?.isColumnar),
    },
  );
}
