import type { TableCell, TableOutput } from '../../../api/outputs/output.ts';
import type { AnswerTo, RequestOf } from '../../../api/outputs/questions.ts';
import { arrayBrowser, type ArrayBrowser } from '../../../engine/sql/browse/array-browser.ts';
import type { SortOrder } from '../../../engine/sql/browse/browser.ts';
import type { RowFilter } from '../../../engine/sql/browse/row-filter.ts';
import type { ColumnSummary } from '../../../engine/sql/browse/summary.ts';
import { OutputGoneError } from '../../../notebook/runner/validation.ts';
import { Store } from '../../common/store.ts';
import type { Ask } from '../context/output-context.ts';
import { MAX_SHOWN_CHARS } from './column-format.tsx';
import { widthsFor } from './geometry.ts';

type TableQuestion = keyof ArrayBrowser;
type LocalAnswers = { [Q in TableQuestion]: (request: RequestOf<Q>) => AnswerTo<Q> };

const PAGE_ROWS = 100;
const MAX_CACHED_PAGES = 20;
/** With more rows, counting distinct values takes seconds, so the visible columns' other statistics come first. */
const MAX_ROWS_GROUPED_AT_ONCE = 1_000_000;

interface TableState {
  order?: SortOrder;
  /** The filter that the rows, their count and the summaries have passed. */
  filter: RowFilter;
  /** Takes over once its rows are counted, so that the table does not go blank at each letter. */
  nextFilter?: RowFilter;
  rowCount: number;
  /** The cached pages of rows in `order`, by page number. The oldest entry comes first. */
  pages: ReadonlyMap<number, TableCell[][]>;
  summaries: ReadonlyMap<number, ColumnSummary>;
  /** Column widths. They only grow, so that columns hold still while scrolling. */
  widths: number[];
  /** Nothing more is fetched until this error is cleared. */
  problem?: Error;
}

interface Span {
  start: number;
  end: number;
}

const UNORDERED_TYPE = /(^|[<:,] ?)(map<|object|interval(?=$|[,>]))/;

export function isSortable({ type }: TableOutput['columns'][number]): boolean {
  return !UNORDERED_TYPE.test(type);
}

export function isSameFilter(a: RowFilter, b: RowFilter): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function rowAt({ pages }: TableState, row: number): TableCell[] | undefined {
  return pages.get(Math.floor(row / PAGE_ROWS))?.[row % PAGE_ROWS];
}

function positionsIn({ start, end }: Span): number[] {
  return Array.from({ length: end - start }, (_, i) => start + i);
}

/** Fetches a table's rows and column summaries, one request of each kind at a time, always for what is now in view. */
export class TableModel {
  readonly state: Store<TableState>;
  /** Whether every row can be fetched. In a report, a long table has only its first rows. */
  readonly canFetchAll: boolean;
  private readonly local: LocalAnswers | undefined;
  /** Whether the page may hold only the start of some text. */
  private readonly hasLongText: boolean;
  private wanted = { pages: [] as number[], summaries: [] as number[] };
  private isStopped = false;
  private fetching: Partial<Record<TableQuestion, AbortController>> = {};

  constructor(
    readonly table: TableOutput,
    private readonly askKernel: Ask | undefined,
    { order, filter }: { order?: SortOrder; filter: RowFilter },
  ) {
    const { rows, totalRows, handle } = table;
    const isWhole = rows.length >= totalRows;
    this.local = isWhole ? this.firstRowsOnly() : undefined;
    this.canFetchAll = isWhole || Boolean(askKernel && handle);
    this.hasLongText = rows.some((row) =>
      row.some((cell) => typeof cell === 'string' && cell.length >= MAX_SHOWN_CHARS),
    );
    this.state = new Store<TableState>({ ...this.asItCame(), widths: widthsFor(table, rows) });
    if (!this.canFetchAll || (!order && filter.length === 0)) return;
    const local = this.localFor({ filter });
    if (local) {
      const pages = new Map([[0, local.rows({ start: 0, count: PAGE_ROWS, order, filter })]]);
      this.update({ order, filter, pages, rowCount: local.count({ filter }) });
    } else this.update({ order, filter, pages: new Map(), nextFilter: filter.length > 0 ? filter : undefined });
  }

  canSort(column: number): boolean {
    return this.canFetchAll && isSortable(this.table.columns[column]);
  }

  setFilter(wanted: RowFilter): void {
    const { filter, nextFilter = filter } = this.state.get();
    if (isSameFilter(wanted, nextFilter)) return;
    this.abort();
    if (wanted.length > 0) this.update({ nextFilter: wanted, problem: undefined });
    else {
      const { order } = this.state.get();
      this.update({ ...this.asItCame(), ...(order && { order, pages: new Map() }), problem: undefined });
    }
    this.fetchWanted();
  }

  show(rows: Span, summarized: Span): void {
    const pages = { start: Math.floor(rows.start / PAGE_ROWS), end: Math.ceil(rows.end / PAGE_ROWS) };
    this.isStopped = false;
    this.wanted = { pages: positionsIn(pages), summaries: positionsIn(summarized) };
    this.fetchWanted();
  }

  /** Sorts ascending, then descending, then returns to the original order. */
  cycleOrder(column: number): void {
    const { order: old, filter } = this.state.get();
    const order =
      old?.column !== column
        ? { column, descending: false }
        : old.descending
          ? undefined
          : { column, descending: true };
    this.fetching.rows?.abort();
    this.update({ order, pages: order || filter.length > 0 ? new Map() : this.firstPages(), problem: undefined });
  }

  retry(): void {
    this.update({ problem: undefined });
    this.fetchWanted();
  }

  /** The rows that are shown, in their order. */
  async csv(signal: AbortSignal): Promise<Blob> {
    const { order, filter } = this.state.get();
    if (!this.canFetchAll) return this.firstRowsOnly().csv({});
    // The kernel is preferred, since the page may hold only the start of a long text.
    return this.answer('csv', { order, filter }, signal, undefined);
  }

  stop(): void {
    this.wanted = { pages: [], summaries: [] };
    this.isStopped = true;
    this.abort();
  }

  private abort(): void {
    for (const controller of Object.values(this.fetching)) controller?.abort();
  }

  /** The state with no order and no filter. */
  private asItCame(): Omit<TableState, 'widths'> {
    const { rows, totalRows } = this.table;
    const rowCount = this.canFetchAll ? totalRows : rows.length;
    return {
      order: undefined,
      filter: [],
      nextFilter: undefined,
      rowCount,
      pages: this.firstPages(),
      summaries: new Map(),
    };
  }

  /** The page's own rows, unless a filter has to read the rest of a long text. */
  private localFor({ filter }: { filter?: RowFilter }): LocalAnswers | undefined {
    return filter?.length && this.hasLongText ? undefined : this.local;
  }

  /** Asks `preferred`, or else the kernel. Without a kernel, a table that the page has whole still answers. */
  private async answer<Q extends TableQuestion>(
    question: Q,
    request: RequestOf<Q>,
    signal: AbortSignal,
    preferred: LocalAnswers | undefined,
  ): Promise<AnswerTo<Q>> {
    const { table, local, askKernel } = this;
    if (preferred || !askKernel || !table.handle) return local![question](request);
    try {
      return await askKernel(table, question, request, signal);
    } catch (error) {
      if (local && error instanceof OutputGoneError) return local[question](request);
      throw error;
    }
  }

  private firstRowsOnly(): LocalAnswers {
    const { columns, rows, timeZone } = this.table;
    return arrayBrowser({ columns, timeZone, totalRows: rows.length, cellAt: (row, i) => rows[row][i] });
  }

  private firstPages(): Map<number, TableCell[][]> {
    const { rows } = this.table;
    const end = (this.canFetchAll && !this.local ? Math.floor : Math.ceil)(rows.length / PAGE_ROWS);
    return new Map(
      positionsIn({ start: 0, end }).map((page) => [page, rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)]),
    );
  }

  private fetchWanted(): void {
    const { pages, summaries, order, filter, nextFilter, rowCount, problem } = this.state.get();
    if (problem || this.isStopped) return;
    if (nextFilter) {
      void this.fetch('count', { filter: nextFilter }, (count) => ({
        filter: nextFilter,
        nextFilter: undefined,
        rowCount: count,
        pages: new Map(),
        summaries: new Map(),
      }));
      return;
    }
    const page = this.wanted.pages.find((number) => !pages.has(number) && number * PAGE_ROWS < rowCount);
    const unseen = this.wanted.summaries.find((number) => !summaries.has(number));
    const column = unseen ?? this.wanted.summaries.find((number) => summaries.get(number)!.distinct === undefined);
    const skipsGrouping = unseen !== undefined && rowCount > MAX_ROWS_GROUPED_AT_ONCE;
    if (page !== undefined) {
      void this.fetch('rows', { start: page * PAGE_ROWS, count: PAGE_ROWS, order, filter }, (rows, state) => ({
        pages: new Map([...state.pages].slice(1 - MAX_CACHED_PAGES)).set(page, rows),
        // The first rows share in choosing the number of decimals.
        widths: widthsFor(this.table, [...rows, ...this.table.rows]).map((width, i) =>
          Math.max(width, state.widths[i]),
        ),
      }));
    }
    if (column !== undefined) {
      void this.fetch('summary', { column, skipsGrouping, filter }, (summary, state) => ({
        summaries: new Map(state.summaries).set(column, summary),
      }));
    }
  }

  private async fetch<Q extends Exclude<TableQuestion, 'csv'>>(
    question: Q,
    request: RequestOf<Q>,
    changes: (answer: AnswerTo<Q>, state: TableState) => Partial<TableState>,
  ): Promise<void> {
    if (this.fetching[question]) return;
    const { signal } = (this.fetching[question] = new AbortController());
    try {
      const answer = await this.answer(question, request, signal, this.localFor(request));
      if (!signal.aborted) this.update(changes(answer, this.state.get()));
    } catch (error) {
      if (!signal.aborted) this.fail(error as Error);
    }
    this.fetching[question] = undefined;
    this.fetchWanted();
  }

  private fail(problem: Error): void {
    // If the sorted or filtered rows can never be fetched, falls back to the rows that came with the output.
    const isLeftEmpty = problem instanceof OutputGoneError && this.state.get().pages.size === 0;
    this.update(isLeftEmpty ? { ...this.asItCame(), problem } : { problem });
  }

  private update(changes: Partial<TableState>): void {
    this.state.set({ ...this.state.get(), ...changes });
  }
}
