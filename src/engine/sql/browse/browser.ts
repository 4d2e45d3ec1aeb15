// The rules of paging, ordering and CSV for a displayed table. `dataframe-browser.ts` applies them on the executors,
// and `array-browser.ts` on the calling thread. The page loads this file, so it must not import the planner.
import type { RowFilter } from './row-filter.ts';

export interface SortOrder {
  /** A position among the table's columns. */
  column: number;
  descending: boolean;
}

/** Every question is about the rows that pass its filter. */
export interface CountRequest {
  filter?: RowFilter;
}

export interface PageRequest extends CountRequest {
  start: number;
  count: number;
  order?: SortOrder;
}

export interface SummaryRequest extends CountRequest {
  column: number;
  /** Lets numbers and times be only scanned, which is far quicker but gives no distinct count or commonest values. */
  skipsGrouping?: boolean;
}

export interface CsvRequest extends CountRequest {
  order?: SortOrder;
}

/** Nulls come last in both directions. The sort must be stable, so that equal rows keep their order. */
export function sortDirection({ descending }: SortOrder): { descending: boolean; nullsFirst: boolean } {
  return { descending, nullsFirst: false };
}

/** The rows `from` up to `to` of one partition. */
export interface RowRange {
  partition: number;
  from: number;
  to: number;
}

/** Where a page lies in partitions with these numbers of rows. */
export function pageRanges(sizes: readonly number[], { start, count }: PageRequest): RowRange[] {
  let passed = 0;
  return sizes.flatMap((rows, partition) => {
    const [from, to] = [Math.max(0, start - passed), Math.min(rows, start + count - passed)];
    passed += rows;
    return from < to ? [{ partition, from, to }] : [];
  });
}

/** Reads a range of rows, given a reader for each column. */
export function rowsInRange(readers: ((row: number) => unknown)[], { from, to }: RowRange): unknown[][] {
  return Array.from({ length: to - from }, (_, i) => readers.map((valueAt) => valueAt(from + i)));
}

/** Without a byte order mark, Excel reads the file in the system's legacy encoding. */
const BYTE_ORDER_MARK = '\uFEFF';

/** All text is quoted, so that the guard against formulas can tell text from a negative number. */
export function csvText(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** A null is an empty field. `fieldOf` writes the other values. */
export function csvLine<T>(values: readonly T[], fieldOf: (value: T, column: number) => string): string {
  return `${values.map((value, column) => (value == null ? '' : fieldOf(value, column))).join(',')}\r\n`;
}

export function csvHeading(columns: readonly { name: string }[]): string {
  return BYTE_ORDER_MARK + csvLine(columns, ({ name }) => csvText(name));
}
