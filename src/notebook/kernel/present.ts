import { inspect } from 'node-inspect-extracted';
import { toOutput, type Displayable, type Output, type TableOutput } from '../../api/output.ts';
import { shorten } from '../output-budget.ts';

const MOST_TABLE_ROWS = 1000;
const MOST_TABLE_COLUMNS = 100;
const LONGEST_TABLE_TEXT = 1000;

type Row = Record<string, unknown>;

export function isDisplayable(value: unknown): value is Displayable {
  return typeof (value as Partial<Displayable> | null | undefined)?.[toOutput] === 'function';
}

/** How a value is shown. It is read now, unless it is a promise or needs a job, so later changes to it do not show. */
export function present(value: unknown): Output | Promise<Output> {
  if (value instanceof Promise) return value.then(present);
  if (isDisplayable(value)) return value[toOutput]();
  if (typeof value === 'string' && value !== '') return { kind: 'value', text: value };
  return asTable(value) ?? { kind: 'value', text: inspect(value, { depth: 4 }) };
}

function isRow(value: unknown): value is Row {
  return typeof value === 'object' && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

function asTable(value: unknown): TableOutput | undefined {
  if (!Array.isArray(value)) return undefined;
  const shown: unknown[] = Array.from(value.slice(0, MOST_TABLE_ROWS));
  if (!shown.every(isRow)) return undefined;
  const names = [...new Set(shown.flatMap((row) => Object.keys(row)))];
  if (names.length === 0 || names.length > MOST_TABLE_COLUMNS) return undefined;
  const rows = shown.map((row) => names.map((name) => (Object.hasOwn(row, name) ? (row[name] ?? null) : null)));
  return {
    kind: 'table',
    columns: names.map((name, column) => ({ name, type: columnType(rows.map((row) => row[column])) })),
    rows: rows.map((row) => row.map(toTableCell)),
    totalRows: value.length,
  };
}

function toTableCell(value: unknown): unknown {
  if (value instanceof Date) return new Date(value);
  if (value === null || ['number', 'bigint', 'boolean'].includes(typeof value)) return value;
  return shorten(
    typeof value === 'string' ? value : inspect(value, { breakLength: Infinity, compact: true }),
    LONGEST_TABLE_TEXT,
  );
}

/** In the words that a DataFrame's schema uses. */
function typeOf(value: unknown): string {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return 'bigint';
  if (typeof value === 'number') return 'double';
  if (value instanceof Date) return 'timestamp';
  return Array.isArray(value) ? 'array' : typeof value;
}

function columnType(values: unknown[]): string {
  const types = new Set(values.filter((value) => value !== null).map(typeOf));
  if (types.has('double')) types.delete('bigint');
  return types.size > 1 ? 'mixed' : ([...types][0] ?? 'void');
}
