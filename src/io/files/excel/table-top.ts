// Finds where a sheet's table starts.
import type { MergeRange } from 'hucre/xlsx';
import { countTitleRecords } from '../delimited/guess-titles.ts';
import type { SampledRecord } from '../delimited/sample.ts';
import { excerpt } from '../input/errors.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Purpose } from '../rows/roles.ts';
import { cellName, type Grid } from './grid.ts';

const SAMPLED_ROWS = 200;
const MAX_HEADER_ROWS = 30;

export interface TableTop {
  row: number;
  /** Whether the sheet itself marks that row as a header. */
  isHeader: boolean;
}

function holdsOnlyText(grid: Grid, row: number): boolean {
  return grid.rows[row].every((value) => value === null || typeof value === 'string');
}

/** The row with the filter buttons, if the sheet has one set of them. */
function filterRow({ sheet }: Grid): number | undefined {
  const tables = sheet.tables?.filter(({ showAutoFilter }) => showAutoFilter) ?? [];
  const rows = new Set([sheet.autoFilter, ...tables].flatMap((filter) => /\d+/.exec(filter?.range ?? '') ?? []));
  return rows.size === 1 ? Number([...rows][0]) - 1 : undefined;
}

function isBold(grid: Grid, row: number): boolean {
  return grid.filledColumns(row).every((column) => grid.details(row, column)?.style?.font?.bold);
}

/** Whether a row's merged cells name groups of the columns in the next row. A title spans all the columns. */
function namesGroups(grid: Grid, row: number, groups: MergeRange[]): boolean {
  const below = grid.filledColumns(row + 1);
  const spansAll = ({ startCol, endCol }: MergeRange): boolean => startCol <= below[0] && endCol >= below.at(-1)!;
  const isTitle = grid.filledColumns(row).length === 1 && groups.some((g) => spansAll(g) || g.startCol <= below[0]);
  const hasNamesBelow = ({ startCol, endCol }: MergeRange): boolean =>
    grid.rows[row + 1].slice(startCol, endCol + 1).filter((value) => value !== null).length > 1;
  const isName = (column: number): boolean =>
    typeof grid.rows[row + 1][column] === 'string' || /^(19|20)\d\d$/.test(grid.text(row + 1, column));
  return below.length > 0 && !isTitle && groups.every(hasNamesBelow) && below.every(isName);
}

/** Joins a header of several rows into its last, so that "Units" beneath a merged "Q1" is "Q1 Units". */
function joinHeaderRows(grid: Grid, firstRows: number[]): number | undefined {
  let header: number | undefined;
  for (const row of firstRows) {
    const groups = grid.sheet.merges?.filter((m) => m.startRow === row && m.endRow === row) ?? [];
    if (groups.length > 0 && namesGroups(grid, row, groups)) {
      for (const column of grid.rows[row].keys()) {
        const group = groups.find(({ startCol, endCol }) => column >= startCol && column <= endCol);
        const parts = [grid.text(row, group?.startCol ?? column), grid.text(row + 1, column)];
        grid.rows[row + 1][column] = parts.join(' ').trim() || null;
      }
      grid.clearRow(row);
      header = row + 1;
    } else if (header !== undefined || grid.filledColumns(row).length > 2) break;
  }
  return header;
}

function recordsOf(grid: Grid, rows: number[]): SampledRecord[] {
  const shared = rows.map((row) => grid.filledColumns(row));
  const columns = [...new Set(shared.flat())].sort((a, b) => a - b);
  return rows.map((row, i) => ({
    line: row,
    start: row,
    next: { start: row + 1, line: row + 1 },
    fields: columns.map((column) => grid.text(row, column)),
    quoted: columns.map(() => false),
    filledCount: columns.indexOf(shared[i].at(-1)!) + 1,
  }));
}

/** Lone cells above a row of names are titles, except for the name of a second column beside an unnamed first. */
function countLoneTitles(grid: Grid, rows: number[]): number {
  const count = rows.findIndex((row) => grid.filledColumns(row).length > 1);
  if (count <= 0 || count > MAX_HEADER_ROWS) return 0;
  const [[last], names] = [grid.filledColumns(rows[count - 1]), grid.filledColumns(rows[count])];
  const isCorner = names.length === 2 && last === names[1] && rows[count - 1] + 1 === rows[count];
  const hasRows = rows.length > count + 1;
  return isCorner ? count - 1 : holdsOnlyText(grid, rows[count]) && hasRows ? count : 0;
}

function guessTop(grid: Grid, rows: number[], purpose: Purpose): number {
  const titles = countLoneTitles(grid, rows);
  return rows[Math.max(titles, countTitleRecords(recordsOf(grid, rows), purpose))];
}

/** Clears what lies above the table. Where the sheet does not mark its header, the rules for delimited text apply. */
export function clearAboveTable(grid: Grid, settings: ReadSettings, purpose: Purpose, warnings: string[]): TableTop {
  const { skipRows, header } = settings;
  for (const row of grid.rows.keys()) if (row < (skipRows ?? 0)) grid.clearRow(row);
  const firstRows = grid.filledRows().slice(0, SAMPLED_ROWS);
  if (header === false || firstRows.length === 0) return { row: firstRows.at(0) ?? 0, isHeader: false };
  const joined = joinHeaderRows(grid, firstRows.slice(0, MAX_HEADER_ROWS));
  const rows = firstRows.filter((row) => grid.filledColumns(row).length > 0);
  const marked = [joined, filterRow(grid)].find((row) => rows.includes(row!));
  const top = skipRows === undefined ? (marked ?? guessTop(grid, rows, purpose)) : rows[0];
  if (top > rows[0]) {
    const title = excerpt(grid.text(rows[0], grid.filledColumns(rows[0])[0]));
    warnings.push(
      `the table was taken to start at ${cellName(top, grid.filledColumns(top)[0])}, below ${title}. The option skipRows changes that.`,
    );
  }
  for (const row of rows) if (row < top) grid.clearRow(row);
  const next = rows.find((row) => row > top);
  return { row: top, isHeader: top === marked || (next !== undefined && isBold(grid, top) && !isBold(grid, next)) };
}
