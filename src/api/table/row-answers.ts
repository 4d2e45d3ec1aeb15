import type { PageRequest, SortOrder } from '../../engine/sql/browse/pages.ts';
import { binsFor, countInBins, tally, toSummary, type Census } from '../../engine/sql/browse/tally.ts';
import { csvHeading, csvLine, csvText } from '../../engine/sql/browse/csv-text.ts';
import type { TableCell, TableOutput } from '../outputs/output.ts';
import type { AnswerTo, RequestOf } from '../outputs/questions.ts';

export type TableQuestion = 'rows' | 'summary' | 'csv';
export type RowAnswers = { [Q in TableQuestion]: (request: RequestOf<Q>) => AnswerTo<Q> };

/** Rows that are at hand. A cell is null, a number, a bigint, a boolean, text, a date, or plain data made of those. */
export interface RowSource extends Pick<TableOutput, 'columns' | 'totalRows'> {
  cellAt: (row: number, column: number) => TableCell;
}

const LINES_IN_A_PART = 10_000;

function asJson(cell: TableCell): string {
  return JSON.stringify(cell, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
}

function isNumber(cell: TableCell): cell is number | bigint {
  return typeof cell === 'number' || typeof cell === 'bigint';
}

type SortKey = [rank: number, value: number | bigint | string];

/** As in a DataFrame, NaN comes after every other number. In a mixed column, text comes after both. */
function sortKey(cell: TableCell): SortKey {
  if (typeof cell === 'string') return [2, cell];
  if (!isNumber(cell) && typeof cell !== 'boolean' && !(cell instanceof Date)) return [3, asJson(cell)];
  const value = isNumber(cell) ? cell : Number(cell);
  return Number.isNaN(value) ? [1, 0] : [0, value];
}

function compareKeys([rankA, a]: SortKey, [rankB, b]: SortKey): number {
  return rankA - rankB || (a < b ? -1 : a > b ? 1 : 0);
}

function positionsInOrder({ totalRows, cellAt }: RowSource, { column, descending }: SortOrder): number[] {
  const keys = Array.from({ length: totalRows }, (_, row) => {
    const cell = cellAt(row, column);
    return cell == null ? undefined : sortKey(cell);
  });
  const sign = descending ? -1 : 1;
  return [...keys.keys()].sort((a, b) => {
    const [keyA, keyB] = [keys[a], keys[b]];
    return keyA && keyB ? sign * compareKeys(keyA, keyB) : Number(!keyA) - Number(!keyB);
  });
}

function summarize({ totalRows, cellAt }: RowSource, column: number): AnswerTo<'summary'> {
  const byValue = new Map<unknown, { value: TableCell; count: number }>();
  for (let row = 0; row < totalRows; row++) {
    const value = cellAt(row, column) ?? null;
    const key = typeof value === 'object' && value !== null ? `\0${asJson(value)}` : value;
    if (byValue.has(key)) byValue.get(key)!.count++;
    else byValue.set(key, { value, count: 1 });
  }
  const entries = [...byValue.values()];
  const census: Census = {
    length: entries.length,
    valueAt: (i) => entries[i].value,
    countAt: (i) => entries[i].count,
    isNullAt: (i) => entries[i].value === null,
  };
  const holdsOnly = (test: (cell: TableCell) => boolean): boolean =>
    entries.every(({ value }) => value === null || test(value));
  const total = tally(census, holdsOnly(isNumber) || holdsOnly((cell) => cell instanceof Date));
  const bins = binsFor(total);
  return toSummary(total, bins ? [countInBins(census, bins)] : []);
}

function field(cell: TableCell, type: string): string {
  if (cell == null) return '';
  if (typeof cell === 'string') return csvText(cell);
  if (isNumber(cell) || typeof cell === 'boolean') return String(cell);
  if (cell instanceof Date) return type === 'date' ? (cell.toJSON()?.split('T')[0] ?? '') : (cell.toJSON() ?? '');
  return csvText(asJson(cell));
}

/** What the executors answer for a DataFrame, for an array in the kernel or a table that the page has whole. */
export function answersFromRows(source: RowSource): RowAnswers {
  const { columns, totalRows, cellAt } = source;
  let sorted: (SortOrder & { positions: number[] }) | undefined;

  function rows({ start, count, order }: PageRequest): TableCell[][] {
    if (order && (sorted?.column !== order.column || sorted.descending !== order.descending)) {
      sorted = { ...order, positions: positionsInOrder(source, order) };
    }
    return Array.from({ length: Math.min(count, totalRows - start) }, (_, i) => {
      const row = order ? sorted!.positions[start + i] : start + i;
      return columns.map((_column, column) => cellAt(row, column));
    });
  }

  function csv({ order }: RequestOf<'csv'>): Blob {
    const parts = [new Blob([csvHeading(columns)])];
    for (let start = 0; start < totalRows; start += LINES_IN_A_PART) {
      const page = rows({ start, count: LINES_IN_A_PART, order });
      parts.push(new Blob([page.map((row) => csvLine(row.map((cell, i) => field(cell, columns[i].type)))).join('')]));
    }
    return new Blob(parts);
  }

  return { rows, csv, summary: ({ column }) => summarize(source, column) };
}
