import type { TableCell, TableOutput } from '../../../api/outputs/output.ts';
import type { AnswerTo, RequestOf } from '../../../api/outputs/questions.ts';
import { arrayBrowser, type ArrayBrowser } from '../../../engine/sql/browse/array-browser.ts';
import type { SortOrder } from '../../../engine/sql/browse/browser.ts';
import type { ColumnSummary } from '../../../engine/sql/browse/summary.ts';
import { OutputGoneError } from '../../../notebook/runner/validation.ts';
import { Store } from '../../common/store.ts';
import type { Ask } from '../context/output-context.ts';
import { widthsFor } from './geometry.ts';

type TableQuestion = keyof ArrayBrowser;
type LocalAnswers = { [Q in TableQuestion]: (request: RequestOf<Q>) => AnswerTo<Q> };

const PAGE_ROWS = 100;
const MAX_CACHED_PAGES = 20;
/** With more rows, counting distinct values takes seconds, so the visible columns' other statistics come first. */
const MAX_ROWS_GROUPED_AT_ONCE = 1_000_000;

interface TableState {
  order?: SortOrder;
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
  readonly rowCount: number;
  private readonly local: LocalAnswers | undefined;
  private wanted = { pages: [] as number[], summaries: [] as number[] };
  private fetching: { rows?: AbortController; summary?: AbortController } = {};

  constructor(
    readonly table: TableOutput,
    private readonly askKernel: Ask | undefined,
  ) {
    const { rows, totalRows, handle } = table;
    const isWhole = rows.length >= totalRows;
    this.local = isWhole ? this.firstRowsOnly() : undefined;
    this.canFetchAll = isWhole || Boolean(askKernel && handle);
    this.rowCount = this.canFetchAll ? totalRows : rows.length;
    const widths = widthsFor(table, rows);
    this.state = new Store<TableState>({ pages: this.firstPages(), summaries: new Map(), widths });
  }

  show(rows: Span, summarized: Span): void {
    const pages = { start: Math.floor(rows.start / PAGE_ROWS), end: Math.ceil(rows.end / PAGE_ROWS) };
    this.wanted = { pages: positionsIn(pages), summaries: positionsIn(summarized) };
    this.fetchWanted();
  }

  /** Sorts ascending, then descending, then returns to the original order. */
  cycleOrder(column: number): void {
    const old = this.state.get().order;
    const order =
      old?.column !== column
        ? { column, descending: false }
        : old.descending
          ? undefined
          : { column, descending: true };
    this.fetching.rows?.abort();
    this.update({ order, pages: order ? new Map() : this.firstPages(), problem: undefined });
  }

  retry(): void {
    this.update({ problem: undefined });
    this.fetchWanted();
  }

  /** Prefers the kernel, since the page may hold only the start of a long text. */
  async csv(signal: AbortSignal): Promise<Blob> {
    const { table, local, askKernel } = this;
    const { order } = this.state.get();
    if (!askKernel || !table.handle) return this.firstRowsOnly().csv({ order });
    try {
      return await askKernel(table, 'csv', { order }, signal);
    } catch (error) {
      if (local && error instanceof OutputGoneError) return local.csv({ order });
      throw error;
    }
  }

  stop(): void {
    this.wanted = { pages: [], summaries: [] };
    for (const controller of Object.values(this.fetching)) controller?.abort();
  }

  private firstRowsOnly(): LocalAnswers {
    const { columns, rows } = this.table;
    return arrayBrowser({ columns, totalRows: rows.length, cellAt: (row, i) => rows[row][i] });
  }

  private firstPages(): Map<number, TableCell[][]> {
    const { rows } = this.table;
    const end = (rows.length < this.rowCount ? Math.floor : Math.ceil)(rows.length / PAGE_ROWS);
    return new Map(
      positionsIn({ start: 0, end }).map((page) => [page, rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)]),
    );
  }

  private fetchWanted(): void {
    const { pages, summaries, order, problem } = this.state.get();
    if (problem) return;
    const page = this.wanted.pages.find((number) => !pages.has(number));
    const unseen = this.wanted.summaries.find((number) => !summaries.has(number));
    const column = unseen ?? this.wanted.summaries.find((number) => summaries.get(number)!.distinct === undefined);
    const skipsGrouping = unseen !== undefined && this.rowCount > MAX_ROWS_GROUPED_AT_ONCE;
    if (page !== undefined) {
      void this.fetch('rows', { start: page * PAGE_ROWS, count: PAGE_ROWS, order }, (rows, state) => ({
        pages: new Map([...state.pages].slice(1 - MAX_CACHED_PAGES)).set(page, rows),
        widths: widthsFor(this.table, rows).map((width, i) => Math.max(width, state.widths[i])),
      }));
    }
    if (column !== undefined) {
      void this.fetch('summary', { column, skipsGrouping }, (summary, state) => ({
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
      const answer = await (this.local
        ? this.local[question](request)
        : this.askKernel!(this.table, question, request, signal));
      if (!signal.aborted) this.update(changes(answer, this.state.get()));
    } catch (error) {
      if (!signal.aborted) this.fail(error as Error);
    }
    this.fetching[question] = undefined;
    this.fetchWanted();
  }

  private fail(problem: Error): void {
    // If the sorted rows can never be fetched, falls back to the unsorted rows that came with the output.
    const isLeftEmpty = problem instanceof OutputGoneError && this.state.get().pages.size === 0;
    this.update(isLeftEmpty ? { problem, order: undefined, pages: this.firstPages() } : { problem });
  }

  private update(changes: Partial<TableState>): void {
    this.state.set({ ...this.state.get(), ...changes });
  }
}
