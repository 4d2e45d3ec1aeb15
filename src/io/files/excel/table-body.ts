// Clears a sheet's table of what is not data, and deals with the cells that hold no plain value.
import { countOf } from '../../../engine/core/common/format.ts';
import { excerpt, Unreadable } from '../input/errors.ts';
import type { BadRowMode } from '../rows/read-options.ts';
import { cellName, columnName, type Grid } from './grid.ts';

const MAX_ROWS_NAMED = 10;
const MAX_FOOTER_ROWS = 30;
const EXACT_DIGITS = 15;

const TOTAL_LABEL = /^(grand |sub-?)?totals?\b|\stotal:?$|^sum:?$/i;
const AGGREGATE = /^(?:ROUND\()?(?:SUM|AVERAGE|COUNTA?|MIN|MAX|MEDIAN|SUBTOTAL)\((?:\d+,\s*)?(.*)/i;

function nameRows(rows: number[]): string {
  const named = rows.slice(0, MAX_ROWS_NAMED).map((row) => row + 1);
  const more = rows.length > named.length ? ` and ${rows.length - named.length} more` : '';
  return `${rows.length > 1 ? 'rows' : 'row'} ${named.join(', ')}${more}`;
}

function nameCells(cells: { row: number; column: number }[], what: string): string {
  const others = cells.length > 1 ? `, like ${countOf(cells.length - 1, 'other cell')}` : '';
  return `cell ${cellName(cells[0].row, cells[0].column)} ${what}${others}`;
}

/** Whether a cell's formula sums up the cells above it. A running total refers to another column. */
function aggregatesColumn(grid: Grid, row: number, column: number): boolean {
  const formula = grid.details(row, column)?.formula ?? '';
  const range = AGGREGATE.exec(formula)?.[1].replaceAll('$', '') ?? '';
  const [, first, last, end] = /^([A-Z]+)\d+:([A-Z]+)(\d+)\)/.exec(range) ?? [];
  if (first === columnName(column) && last === first) return Number(end) <= row;
  // This is how the totals row of a table that Excel manages refers to a column.
  return /^SUBTOTAL\(\d+,\s*\w*\[[^[@#]/.test(formula);
}

/** Totals are known by their formulas, or by a label and numbers that are the sums of those above them. */
function findTotals(grid: Grid, body: number[]): number[] {
  const totals = new Set<number>();
  const hasFormula = (row: number): boolean => grid.rows[row].some((_, column) => aggregatesColumn(grid, row, column));
  const [sums, sumsOfGroup] = [0, 1].map(() => new Float64Array(grid.rows[0].length));
  for (const [position, row] of body.entries()) {
    const values = grid.rows[row];
    const isSum = (value: unknown, column: number): boolean =>
      typeof value === 'number' &&
      value !== 0 &&
      [sums, sumsOfGroup].some((of) => Math.abs(of[column] - value) <= Math.abs(value) * 1e-9);
    const isLabelled = values.some((value) => typeof value === 'string' && TOTAL_LABEL.test(value.trim()));
    // A firm named Total may well have the same year as the one row above it.
    const holdsSums = (): boolean =>
      position > 1 &&
      values.filter(isSum).length * 2 >=
        Math.max(1, values.filter((value) => typeof value === 'number' && value !== 0).length);
    if (isLabelled && (hasFormula(row) || holdsSums())) {
      totals.add(row);
      sumsOfGroup.fill(0);
      continue;
    }
    values.forEach((value, column) => {
      if (typeof value === 'number') for (const of of [sums, sumsOfGroup]) of[column] += value;
    });
  }
  // At the foot of the table, a formula needs no label. If every row has one, they are a series and not totals.
  const lastOfData = body.findLastIndex((row) => !totals.has(row) && !hasFormula(row));
  if (body.length - lastOfData <= 6) for (const row of body.slice(lastOfData + 1)) totals.add(row);
  return [...totals].sort((a, b) => a - b);
}

/** Notes are lone cells of text at the end, set apart by an empty row from a table whose rows are fuller. */
function findNotes(grid: Grid, body: number[]): number[] {
  const isNote = (row: number): boolean => {
    const columns = grid.filledColumns(row);
    return columns.length === 1 && typeof grid.rows[row][columns[0]] === 'string';
  };
  const end = body.findLastIndex((row) => !isNote(row));
  const start = body.findIndex((row, i) => i > end && row > body[i - 1] + 1);
  const isWide = end >= 0 && grid.filledColumns(body[0]).length > 1;
  return isWide && start >= 0 && body.length - start <= MAX_FOOTER_ROWS ? body.slice(start) : [];
}

export function clearNotesAndTotals(grid: Grid, top: number, warnings: string[]): void {
  const filled = new Set(grid.filledRows());
  for (const { row, cell } of grid.detailedCells()) if (cell.formula && cell.value === null) filled.add(row);
  const body = [...filled].filter((row) => row > top).sort((a, b) => a - b);
  const notes = findNotes(grid, body);
  const totals = findTotals(grid, body.slice(0, body.length - notes.length));
  if (totals.length > 0) warnings.push(`the totals in ${nameRows(totals)} were left out.`);
  if (notes.length > 0) {
    const note = excerpt(grid.text(notes[0], grid.filledColumns(notes[0])[0]));
    warnings.push(`the notes beneath the table were left out: ${nameRows(notes)}, from ${note} on.`);
  }
  for (const row of [...notes, ...totals]) grid.clearRow(row);
}

/** A cell that is merged down several rows holds for each of them. One merged across stays in its first column. */
export function repeatMergedCells(grid: Grid, top: number, warnings: string[]): void {
  const numbers: { row: number; column: number }[] = [];
  const filled = new Set(grid.filledRows());
  for (const { startRow, endRow, startCol: column } of grid.sheet.merges ?? []) {
    const value = grid.rows[startRow]?.[column] ?? null;
    if (startRow <= top || value === null) continue;
    const details = grid.details(startRow, column);
    let isRepeated = false;
    for (let row = startRow + 1; row <= Math.min(endRow, grid.rows.length); row++) {
      if (!filled.has(row)) continue;
      grid.rows[row][column] = value;
      if (details) grid.sheet.cells!.set(`${row},${column}`, details);
      isRepeated = true;
    }
    if (isRepeated && typeof value === 'number') numbers.push({ row: startRow, column });
  }
  if (numbers.length > 0)
    warnings.push(`${nameCells(numbers, 'is a number merged over several rows')}. Each of those rows has it.`);
}

/** Formulas are never computed here: a workbook holds their results, if the program that saved it computed them. */
export function checkFormulas(grid: Grid, mode: BadRowMode | undefined, warnings: string[]): void {
  const formulas = [...grid.detailedCells()].filter(({ cell }) => cell.formula !== undefined);
  const advice = 'Open the workbook in Excel or LibreOffice, recalculate it and save it';
  const unsaved = formulas.filter(({ cell }) => cell.value === null);
  if (unsaved.length > 0) {
    const found = nameCells(unsaved, 'has a formula whose result was not saved');
    if (mode !== 'permissive') throw new Unreadable(`${found}. ${advice}, or read nulls with { mode: 'permissive' }.`);
    warnings.push(`${found}. Such cells are null.`);
  } else if (formulas.length > 0 && formulas.every(({ cell }) => cell.value === 0)) {
    warnings.push(`every formula's result is 0, which some programs write instead of computing it. ${advice}.`);
  }
}

export function clearErrors(grid: Grid, warnings: string[]): void {
  const errors = [...grid.detailedCells()].filter(({ cell }) => cell.type === 'error');
  if (errors.length === 0) return;
  warnings.push(`${nameCells(errors, `has the error ${errors[0].cell.value as string}`)}. Errors are read as null.`);
  for (const { row, column } of errors) grid.rows[row][column] = null;
}

export function checkLongNumbers(grid: Grid, warnings: string[]): void {
  const isLong = (value: unknown): boolean => typeof value === 'number' && value >= 10 ** EXACT_DIGITS && value < 1e21;
  const row = grid.rows.findIndex((values) => values.some(isLong));
  if (row < 0) return;
  warnings.push(
    `cell ${cellName(row, grid.rows[row].findIndex(isLong))} is a number of more than ${EXACT_DIGITS} digits, and Excel keeps only that many. ` +
      'If it is an id, format the column as text and enter the ids again.',
  );
}
