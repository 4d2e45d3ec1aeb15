import { inspect } from 'node-inspect-extracted';
import { type TableCell, type TableOutput, toOutput, type Displayable, type Output } from '../../api/outputs/output.ts';
import { withResponder } from '../../api/outputs/questions.ts';
import { arrayBrowser } from '../../engine/sql/browse/array-browser.ts';
import { shorten } from '../output-budget.ts';

const MAX_COLUMNS = 1000;
const MAX_FIRST_ROWS = 1000;
const MAX_FIRST_CELLS = 100_000;
const MAX_TEXT_CHARACTERS = 1000;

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

function shortened(rows: TableCell[][]): TableCell[][] {
  return rows.map((row) => row.map((cell) => (typeof cell === 'string' ? shorten(cell, MAX_TEXT_CHARACTERS) : cell)));
}

/** An array of plain objects as a table. Its rows are copied, so that sorting or changing them later does not show. */
function arrayTable(value: unknown): TableOutput | undefined {
  if (!Array.isArray(value) || value.findIndex((row) => !isRow(row)) >= 0) return undefined;
  const rows = (value as Row[]).map((row) => ({ ...row }));
  const columns = columnsOf(rows);
  if (!columns?.length) return undefined;
  const totalRows = rows.length;
  const answers = arrayBrowser({
    columns,
    totalRows,
    cellAt(row, column) {
      const { name } = columns[column];
      return Object.hasOwn(rows[row], name) ? toCell(rows[row][name]) : null;
    },
  });
  const count = Math.min(MAX_FIRST_ROWS, Math.floor(MAX_FIRST_CELLS / columns.length));
  return withResponder(
    { kind: 'table', columns, rows: shortened(answers.rows({ start: 0, count })), totalRows },
    { ...answers, rows: (request) => shortened(answers.rows(request)) },
  );
}

export function isDisplayable(value: unknown): value is Displayable {
  return typeof (value as Partial<Displayable> | null | undefined)?.[toOutput] === 'function';
}

/** How a value is shown. It is read now, unless it is a promise or needs a job, so later changes to it do not show. */
export function present(value: unknown): Output | Promise<Output> {
  if (value instanceof Promise) return value.then(present);
  if (isDisplayable(value)) return value[toOutput]();
  if (typeof value === 'string' && value !== '') return { kind: 'value', text: value };
  return arrayTable(value) ?? { kind: 'value', text: inspect(value, { depth: 4 }) };
}
