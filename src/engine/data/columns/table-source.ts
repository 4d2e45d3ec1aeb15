// What a reader can do for a query that needs only some of a table's columns or rows.
import type { Planner } from '../../core/driver/job.ts';
import type { Table } from './types.ts';
import type { Value } from './values.ts';

/** Both ends are included, and need not be values that occur. The order is SQL's, in which NaN comes last. */
export interface ValueRange {
  min: Value;
  max: Value;
}

/** What one column of one partition may hold. Each value that is not null lies in one of the ranges. */
export interface ColumnBounds {
  ranges: readonly ValueRange[];
  mayHoldNulls: boolean;
}

/** Columns are positions in the table's schema. A source outlives its job, so it must not refer to one. */
export interface TableSource {
  /** The table's partitions with the very same rows, but only these columns, in ascending order. There may be none. */
  select?(planner: Planner, columns: readonly number[]): Table['partitions'];
  /** Undefined where nothing is known. A query skips the partitions in which no row can pass its filter. */
  boundsOf?(partition: number, column: number): ColumnBounds | undefined;
  /** The rows of each partition, if they are known without reading them. */
  rows?: readonly number[];
  /** Whether reading columns one at a time costs no more than reading them together. */
  isColumnar?: boolean;
  /** Whether even a small table is parsed only when a query needs it, so that a count should ask for no columns. */
  isLazy?: boolean;
  /** For a table that is costly to count: an estimate of its rows, which is the same whatever has been read. */
  expectedRows?: number;
}

// A source goes with the array of partitions. So it is never hashed or sent, and a table that is derived by replacing
// the partitions cannot inherit it by mistake.
const sources = new WeakMap<Table['partitions'], TableSource>();

export function withSource(table: Table, source: TableSource): Table {
  const partitions = [...table.partitions];
  sources.set(partitions, source);
  return { ...table, partitions };
}

/** The same table, for a query that must read these very blocks, as when they are cached. */
export function withoutSource(table: Table): Table {
  return sources.has(table.partitions) ? { ...table, partitions: [...table.partitions] } : table;
}

const fileNames = new WeakMap<Table, readonly string[]>();

/** Notes the file that each of a reader's partitions is from. */
export function withFileNames(table: Table, names: readonly string[] | undefined): Table {
  const named = { ...table };
  if (names) fileNames.set(named, names);
  return named;
}

export function fileNamesOf(table: Table): readonly string[] | undefined {
  return fileNames.get(table);
}

export function tableSourceOf(partitions: Table['partitions']): TableSource | undefined {
  return sources.get(partitions);
}

/** Blocks that hold these columns, and where in them each is. A columnar reader leaves out the others. */
export function blocksWith(
  planner: Planner,
  { partitions }: Table,
  columns: readonly number[],
): { blocks: Table['partitions']; positions: readonly number[] } {
  const source = sources.get(partitions);
  if (!source?.isColumnar || !source.select) return { blocks: partitions, positions: columns };
  const ascending = columns.toSorted((a, b) => a - b);
  return { blocks: source.select(planner, ascending), positions: columns.map((column) => ascending.indexOf(column)) };
}
