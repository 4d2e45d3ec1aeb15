import { compareNumbers, compareText } from '../../data/columns/compare.ts';
import { compareDecimalTexts } from '../../data/columns/decimals.ts';
import { intervalParser } from '../values/interval-text.ts';
import { sortComparator } from '../values/ordering.ts';
import { csvHeading, csvLine, csvText, pageRanges, rowsInRange, sortDirection } from './browser.ts';
import type { CountRequest, CsvRequest, PageRequest, SortOrder, SummaryRequest } from './browser.ts';
import { isNumber, rowTest, type RowFilter } from './row-filter.ts';
import { holdsDecimals, intervalTypeOf, isShownInUtc } from './shown-types.ts';
import { binsFor, countInBins, partialSummary, toSummary, type ValueCounts, type ColumnSummary } from './summary.ts';

/** Rows on this thread. A cell is null, a number, a bigint, a boolean, text, a date, or plain data made of those. */
export interface RowSource {
  columns: readonly { name: string; type: string }[];
  totalRows: number;
  cellAt: (row: number, column: number) => unknown;
  /** The zone whose time the UTC fields of its timestamps show, if that is not UTC. */
  timeZone?: string;
}

export interface ArrayBrowser {
  rows: (request: PageRequest) => unknown[][];
  count: (request: CountRequest) => number;
  summary: (request: SummaryRequest) => ColumnSummary;
  csv: (request: CsvRequest) => Blob;
}

const CSV_ROWS_PER_CHUNK = 10_000;

function asJson(cell: unknown): string {
  return JSON.stringify(cell, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
}

/** An array's column may mix types. Numbers, booleans and dates come first, then text, then other values as JSON. */
type SortKey = [rank: number, value: number | bigint | string];

function sortKey(cell: unknown): SortKey | null {
  if (cell == null) return null;
  if (isNumber(cell)) return [0, cell];
  if (typeof cell === 'boolean' || cell instanceof Date) return [0, Number(cell)];
  return typeof cell === 'string' ? [1, cell] : [2, asJson(cell)];
}

function compareKeys([rankA, a]: SortKey, [rankB, b]: SortKey): number {
  return rankA - rankB || (typeof a === 'string' ? compareText(a, b as string) : compareNumbers(a, b as typeof a));
}

function comparatorFor(column: { type: string }): (a: SortKey, b: SortKey) => number {
  if (holdsDecimals(column)) return ([, a], [, b]) => compareDecimalTexts(a as string, b as string);
  const interval = intervalTypeOf(column);
  if (!interval) return compareKeys;
  const lengthOf = intervalParser(interval);
  return ([, a], [, b]) => compareNumbers(lengthOf(a as string)!, lengthOf(b as string)!);
}

function positionsInOrder({ columns, totalRows, cellAt }: RowSource, order: SortOrder): number[] {
  const keys = Array.from({ length: totalRows }, (_, row) => sortKey(cellAt(row, order.column)));
  const compare = sortComparator(comparatorFor(columns[order.column]), sortDirection(order));
  return [...keys.keys()].sort((a, b) => compare(keys[a], keys[b]));
}

function summarize({ columns, totalRows, cellAt }: RowSource, column: number): ColumnSummary {
  const byValue = new Map<unknown, { value: unknown; count: number }>();
  for (let row = 0; row < totalRows; row++) {
    const value = cellAt(row, column) ?? null;
    const key = typeof value === 'object' && value !== null ? `\0${asJson(value)}` : value;
    if (byValue.has(key)) byValue.get(key)!.count++;
    else byValue.set(key, { value, count: 1 });
  }
  const entries = [...byValue.values()];
  const values: ValueCounts = {
    length: entries.length,
    valueAt: (i) => entries[i].value,
    countAt: (i) => entries[i].count,
    isNullAt: (i) => entries[i].value === null,
  };
  const holdsOnly = (test: (cell: unknown) => boolean): boolean =>
    entries.every(({ value }) => value === null || test(value));
  const isQuantity = holdsDecimals(columns[column]) || holdsOnly(isNumber) || holdsOnly((cell) => cell instanceof Date);
  const total = partialSummary(values, isQuantity);
  const bins = binsFor(total);
  return toSummary(total, bins ? [countInBins(values, bins)] : []);
}

/** The mark of UTC, at the end of a time or of a time that is quoted in JSON. */
const UTC_MARK = /(?<=T\d\d:\d\d:\d\d\.\d{3})Z(?="|$)/g;

function csvField(cell: unknown, type: string, timeZone: string | undefined): string {
  if (typeof cell === 'string') return holdsDecimals({ type }) ? cell : csvText(cell);
  if (isNumber(cell) || typeof cell === 'boolean') return String(cell);
  const isUtc = isShownInUtc(type, timeZone);
  const inZone = (text: string): string => (isUtc ? text : text.replace(UTC_MARK, ''));
  if (!(cell instanceof Date)) return csvText(inZone(asJson(cell)));
  return type === 'date' ? (cell.toJSON()?.split('T')[0] ?? '') : inZone(cell.toJSON() ?? '');
}

/** Browses every row of the source, whatever the request's filter. */
function unfilteredBrowser(source: RowSource): ArrayBrowser {
  const { columns, totalRows, cellAt, timeZone } = source;
  let sorted: (SortOrder & { positions: number[] }) | undefined;

  function rows(request: PageRequest): unknown[][] {
    const { order } = request;
    if (order && (sorted?.column !== order.column || sorted.descending !== order.descending)) {
      sorted = { ...order, positions: positionsInOrder(source, order) };
    }
    const readers = columns.map((_, column) => (row: number) => cellAt(order ? sorted!.positions[row] : row, column));
    return pageRanges([totalRows], request).flatMap((range) => rowsInRange(readers, range));
  }

  function csv({ order }: CsvRequest): Blob {
    const parts = [new Blob([csvHeading(columns)])];
    for (let start = 0; start < totalRows; start += CSV_ROWS_PER_CHUNK) {
      const page = rows({ start, count: CSV_ROWS_PER_CHUNK, order });
      const lines = page.map((row) => csvLine(row, (cell, i) => csvField(cell, columns[i].type, timeZone)));
      parts.push(new Blob([lines.join('')]));
    }
    return new Blob(parts);
  }

  return { rows, csv, count: () => totalRows, summary: ({ column }) => summarize(source, column) };
}

/** The positions of the rows that pass a filter. */
export function passingRows({ columns, totalRows, cellAt }: RowSource, filter: RowFilter): number[] {
  const passes = rowTest(
    filter,
    columns.map((_, column) => (row: number) => cellAt(row, column)),
    columns,
  );
  const kept: number[] = [];
  for (let row = 0; row < totalRows; row++) if (passes(row)) kept.push(row);
  return kept;
}

function filtered(source: RowSource, filter: RowFilter): RowSource {
  const kept = passingRows(source, filter);
  return { ...source, totalRows: kept.length, cellAt: (row, column) => source.cellAt(kept[row], column) };
}

/** Browses an array in the kernel, or a table of which the page holds every row. */
export function arrayBrowser(source: RowSource): ArrayBrowser {
  const whole = unfilteredBrowser(source);
  let latest: { key: string; browser: ArrayBrowser } | undefined;

  function browserFor({ filter }: CountRequest): ArrayBrowser {
    if (!filter?.length) return whole;
    const key = JSON.stringify(filter);
    if (latest?.key !== key) latest = { key, browser: unfilteredBrowser(filtered(source, filter)) };
    return latest.browser;
  }

  return {
    rows: (request) => browserFor(request).rows(request),
    count: (request) => browserFor(request).count(request),
    summary: (request) => browserFor(request).summary(request),
    csv: (request) => browserFor(request).csv(request),
  };
}
