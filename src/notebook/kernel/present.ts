import { inspect } from 'node-inspect-extracted';
import { isArrayOfRows, rowSourceOf } from '../../api/outputs/array-rows.ts';
import { type TableCell, type TableOutput, toOutput, type Displayable, type Output } from '../../api/outputs/output.ts';
import { withResponder } from '../../api/outputs/questions.ts';
import { arrayBrowser } from '../../engine/sql/browse/array-browser.ts';
import { shorten } from '../output-budget.ts';

const MAX_FIRST_ROWS = 1000;
const MAX_FIRST_CELLS = 100_000;
const MAX_TEXT_CHARACTERS = 1000;

function shortened(rows: TableCell[][]): TableCell[][] {
  return rows.map((row) => row.map((cell) => (typeof cell === 'string' ? shorten(cell, MAX_TEXT_CHARACTERS) : cell)));
}

/** An array of plain objects as a table. Its rows are copied, so that sorting or changing them later does not show. */
function arrayTable(value: unknown): TableOutput | undefined {
  const source = isArrayOfRows(value) && rowSourceOf(value.map((row) => ({ ...row })));
  if (!source) return undefined;
  const { columns, totalRows } = source;
  const answers = arrayBrowser(source);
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
