// How an array of plain objects is read as a table.
import { inspect } from 'node-inspect-extracted';
import type { RowSource } from '../../engine/sql/browse/array-browser.ts';
import type { TableCell, TableOutput } from './output.ts';

const MAX_COLUMNS = 1000;

type Row = Record<string, unknown>;

function isRow(value: unknown): value is Row {
  return typeof value === 'object' && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** The value's type, named as in a DataFrame's schema. */
function typeOf(value: unknown): string {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return 'bigint';
  if (typeof value === 'number') return 'double';
  if (value instanceof Date) return 'timestamp';
  return Array.isArray(value) ? 'array' : typeof value;
}

function columnsOf(rows: Row[]): TableOutput['columns'] | undefined {
  const typesByName = new Map<string, Set<string>>();
  for (const row of rows) {
    for (const name of Object.keys(row)) {
      if (!typesByName.has(name)) typesByName.set(name, new Set());
      if (row[name] != null) typesByName.get(name)!.add(typeOf(row[name]));
    }
    if (typesByName.size > MAX_COLUMNS) return undefined;
  }
  return Array.from(typesByName, ([name, types]) => {
    if (types.has('double')) types.delete('bigint');
    return { name, type: types.size > 1 ? 'mixed' : ([...types][0] ?? 'void') };
  });
}

function toCell(value: unknown): TableCell {
  if (value == null) return null;
  if (value instanceof Date) return new Date(value);
  if (['number', 'bigint', 'boolean', 'string'].includes(typeof value)) return value;
  return inspect(value, { breakLength: Infinity, compact: true, maxArrayLength: null, maxStringLength: null });
}

export function isArrayOfRows(value: unknown): value is Row[] {
  // Unlike `every`, this visits the holes of a sparse array.
  return Array.isArray(value) && value.findIndex((row) => !isRow(row)) < 0;
}

/** Undefined if the rows have no columns, or too many for a table. */
export function rowSourceOf(rows: Row[]): (RowSource & Pick<TableOutput, 'columns'>) | undefined {
  const columns = columnsOf(rows);
  if (!columns?.length) return undefined;
  return {
    columns,
    totalRows: rows.length,
    cellAt(row, column) {
      const { name } = columns[column];
      return Object.hasOwn(rows[row], name) ? toCell(rows[row][name]) : null;
    },
  };
}
