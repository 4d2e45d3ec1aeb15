import type { TableCell, TableOutput } from '../../../api/outputs/output.ts';
import type { SortOrder } from '../../../engine/sql/browse/browser.ts';
import type { RowFilter } from '../../../engine/sql/browse/row-filter.ts';
import type { ColumnSummary } from '../../../engine/sql/browse/summary.ts';
import { widthsFor } from './geometry.ts';

export const PAGE_ROWS = 100;
const MAX_CACHED_PAGES = 20;

export interface TableState {
  order?: SortOrder;
  /** The filter that the rows, their count and the summaries have passed. */
  filter: RowFilter;
  /** Takes over once it has an answer, so that the table does not go blank at each letter. */
  nextFilter?: RowFilter;
  /** Unless `isCounted`, only as many as have been seen. */
  rowCount: number;
  isCounted: boolean;
  /** The user has asked for the count. */
  wantsCount?: boolean;
  /** The count with no filter, if it is known. */
  totalRows: number | undefined;
  /** The cached pages of rows in `order`, by page number. The oldest entry comes first. */
  pages: ReadonlyMap<number, TableCell[][]>;
  summaries: ReadonlyMap<number, ColumnSummary>;
  /** Column widths. They only grow, so that columns hold still while scrolling. */
  widths: number[];
  /** Nothing more is fetched until this error is cleared. */
  problem?: Error;
}

export function rowAt({ pages }: TableState, row: number): TableCell[] | undefined {
  return pages.get(Math.floor(row / PAGE_ROWS))?.[row % PAGE_ROWS];
}

export function withCount(state: TableState, rowCount: number): TableState {
  const totalRows = state.filter.length > 0 ? state.totalRows : rowCount;
  return { ...state, rowCount, totalRows, isCounted: true, wantsCount: false };
}

export function withFilter(state: TableState, filter: RowFilter): TableState {
  const uncounted = { rowCount: 0, isCounted: false, wantsCount: false };
  return { ...state, ...uncounted, filter, nextFilter: undefined, pages: new Map(), summaries: new Map() };
}

/** A page that is not full is the last, which tells the count. */
export function withPage(state: TableState, table: TableOutput, page: number, rows: TableCell[][]): TableState {
  const pages = new Map([...state.pages].slice(1 - MAX_CACHED_PAGES)).set(page, rows);
  // The first rows share in choosing the number of decimals.
  const widths = widthsFor(table, [...rows, ...table.rows]).map((width, i) => Math.max(width, state.widths[i]));
  const next = { ...state, pages, widths };
  if (state.isCounted) return next;
  const seen = page * PAGE_ROWS + rows.length;
  return rows.length < PAGE_ROWS ? withCount(next, seen) : { ...next, rowCount: Math.max(state.rowCount, seen) };
}
