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
import { PAGE_ROWS, withCount, withFilter, withPage, type TableState } from './table-state.ts';

type TableQuestion = keyof ArrayBrowser;
type LocalAnswers = { [Q in TableQuestion]: (request: RequestOf<Q>) => AnswerTo<Q> };

/** With more rows, counting distinct values takes seconds, so the visible columns' other statistics come first. */
const MAX_ROWS_GROUPED_AT_ONCE = 1_000_000;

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

function isFinal({ distinct, hasTooManyValues }: ColumnSummary): boolean {
  return distinct !== undefined || hasTooManyValues === true;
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
  private wanted = { end: 0, pages: [] as number[], summaries: [] as number[] };
  private isStopped = false;
  private fetching: Partial<Record<TableQuestion, AbortController>> = {};

  constructor(
    readonly table: TableOutput,
    private readonly askKernel: Ask | undefined,
    { order, filter }: { order?: SortOrder; filter: RowFilter },
  ) {
    const { rows, totalRows, isUncounted, handle } = table;
    const isWhole = rows.length >= totalRows && !isUncounted;
    this.local = isWhole ? this.firstRowsOnly() : undefined;
    this.canFetchAll = isWhole || Boolean(askKernel && handle);
    this.hasLongText = rows.some((row) =>
      row.some((cell) => typeof cell === 'string' && cell.length >= MAX_SHOWN_CHARS),
    );
    this.state = new Store<TableState>({
      ...this.asItCame(isUncounted ? undefined : totalRows),
      widths: widthsFor(table, rows),
    });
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
      this.update({
        ...this.asItCame(this.state.get().totalRows),
        ...(order && { order, pages: new Map() }),
        problem: undefined,
      });
    }
    this.fetchWanted();
  }

  show(rows: Span, summarized: Span): void {
    const pages = { start: Math.floor(rows.start / PAGE_ROWS), end: Math.ceil(rows.end / PAGE_ROWS) };
    this.isStopped = false;
    this.wanted = { end: rows.end, pages: positionsIn(pages), summaries: positionsIn(summarized) };
    if (this.table.isLarge && this.wanted.summaries.length === 0) this.stopFigures();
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

  /** Starts or stops counting the rows that pass the filter. */
  toggleCount(): void {
    const wantsCount = !this.state.get().wantsCount;
    if (!wantsCount) this.fetching.count?.abort();
    this.update({ wantsCount, problem: undefined });
    this.fetchWanted();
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
    this.wanted = { end: 0, pages: [], summaries: [] };
    this.isStopped = true;
    this.abort();
  }

  /** Each takes a pass over a large table, which should not go on once nobody waits for it. */
  private stopFigures(): void {
    this.fetching.summary?.abort();
    if (!this.state.get().wantsCount) this.fetching.count?.abort();
  }

  private abort(): void {
    for (const controller of Object.values(this.fetching)) controller?.abort();
  }

  /** The state with no order and no filter. */
  private asItCame(totalRows: number | undefined): Omit<TableState, 'widths'> {
    const rowCount = (this.canFetchAll ? totalRows : undefined) ?? this.table.rows.length;
    return {
      order: undefined,
      filter: [],
      nextFilter: undefined,
      rowCount,
      isCounted: !this.canFetchAll || totalRows !== undefined,
      wantsCount: false,
      totalRows,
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
    const { nextFilter, problem } = this.state.get();
    if (problem || this.isStopped) return;
    if (nextFilter) return this.applyFilter(nextFilter);
    this.fetchPage();
    this.fetchFigures();
  }

  /** The first rows that pass come long before a large table is counted. */
  private applyFilter(filter: RowFilter): void {
    const { table } = this;
    if (!table.isLarge) {
      void this.fetch('count', { filter }, (count, state) => withCount(withFilter(state, filter), count));
      return;
    }
    // The view goes back to the top, so where it was is no reason to read on.
    this.wanted.end = 0;
    const request = { start: 0, count: PAGE_ROWS, order: this.state.get().order, filter };
    void this.fetch('rows', request, (rows, state) => withPage(withFilter(state, filter), table, 0, rows));
  }

  private fetchPage(): void {
    const { pages, order, filter, rowCount, isCounted } = this.state.get();
    const isAtOpenEnd = !isCounted && this.wanted.end >= rowCount;
    const inView = this.wanted.pages.find((number) => !pages.has(number) && number * PAGE_ROWS < rowCount);
    const page = inView ?? (isAtOpenEnd ? Math.floor(rowCount / PAGE_ROWS) : undefined);
    if (page === undefined) return;
    const request = { start: page * PAGE_ROWS, count: PAGE_ROWS, order, filter };
    void this.fetch('rows', request, (rows, state) => withPage(state, this.table, page, rows));
  }

  /** The count comes first, since summaries are shares of it. */
  private fetchFigures(): void {
    const { summaries, filter, rowCount, isCounted, wantsCount } = this.state.get();
    if (!isCounted) {
      if (wantsCount || this.wanted.summaries.length > 0)
        void this.fetch('count', { filter }, (count, state) => withCount(state, count));
      return;
    }
    const unseen = this.wanted.summaries.find((number) => !summaries.has(number));
    const column = unseen ?? this.wanted.summaries.find((number) => !isFinal(summaries.get(number)!));
    if (column === undefined) return;
    const skipsGrouping = unseen !== undefined && rowCount > MAX_ROWS_GROUPED_AT_ONCE;
    void this.fetch('summary', { column, skipsGrouping, filter }, (summary, state) => ({
      summaries: new Map(state.summaries).set(column, summary),
    }));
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
    this.update(isLeftEmpty ? { ...this.asItCame(this.state.get().totalRows), problem } : { problem });
  }

  private update(changes: Partial<TableState>): void {
    this.state.set({ ...this.state.get(), ...changes });
  }
}
