import { useContext, useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import type { TableOutput } from '../../../api/outputs/output.ts';
import { sampleFileName } from '../../../engine/sampling/sample-names.ts';
import { parseFilter } from '../../../engine/sql/browse/filter-syntax.ts';
import { OutputGoneError } from '../../../notebook/runner/validation.ts';
import { download } from '../../common/download.ts';
import { countOf, formatCount } from '../../common/format.ts';
import { guardFormulas } from '../../common/formula-guard.ts';
import { useStore } from '../../common/store.ts';
import { AddCell, useAsk, SampleFraction } from '../context/output-context.ts';
import { chartCell } from './chart-cell.ts';
import { FilterBar } from './filter-bar.tsx';
import { Grid, type GridHandle } from './grid.tsx';
import { isSameFilter, TableModel } from './table-model.ts';
import { TableSettings } from './table-settings.ts';
import './table.css';

/** With fewer rows, scrolling is as quick as typing a row number. */
const MIN_ROWS_TO_JUMP = 100;

interface TableViewProps {
  table: TableOutput;
  /** A preview has no caption, and so none of the caption's controls. */
  isPreview?: boolean;
  /** Outlives this view, which a control's change may replace for a moment by an error or an empty list. */
  settings?: TableSettings;
}

export function TableView({ table, isPreview, settings: given }: TableViewProps): ReactNode {
  const ask = useAsk();
  const [settings] = useState(() => given ?? new TableSettings());
  const model = useMemo(() => new TableModel(table, ask, settings.appliedTo(table)), [table, ask, settings]);
  useEffect(() => () => model.stop(), [model]);
  useEffect(() => settings.follow(model), [settings, model]);
  const grid = useRef<GridHandle>(null);
  const filterInput = useRef<HTMLInputElement>(null);
  const filterButton = useRef<HTMLButtonElement>(null);
  const [showsSummaries, setShowsSummaries] = useState(false);
  const filterText = useStore(settings.filterText);
  const { rowCount, isCounted, wantsCount, filter } = useStore(model.state);
  const { columns, totalRows } = table;
  const { canFetchAll } = model;
  const canFilter = canFetchAll && columns.length > 0;

  function openFilter(): void {
    flushSync(() => settings.filterText.set(filterText ?? ''));
    filterInput.current!.focus();
  }

  function closeFilter(): void {
    settings.filterText.set(undefined);
    model.setFilter([]);
    filterButton.current?.focus({ preventScroll: true });
  }

  return (
    <div className="table-view" role="group" aria-label="Table">
      {canFilter && filterText !== undefined && (
        <FilterBar
          ref={filterInput}
          model={model}
          text={filterText}
          onChange={(text) => settings.filterText.set(text)}
          onClose={closeFilter}
        />
      )}
      <Problem model={model} />
      {columns.length > 0 && (
        <Grid
          key={`${canFetchAll ? totalRows : rowCount} ${columns.length}`}
          ref={grid}
          model={model}
          showsSummaries={showsSummaries && canFetchAll && rowCount > 0}
        />
      )}
      {filter.length > 0 && rowCount === 0 && <p className="table-empty">No row passes the filter.</p>}
      {!isPreview && (
        <div className="output-caption">
          <span>
            <RowCount model={model} /> · {countOf(columns.length, 'column')}
            <Sorting model={model} />
          </span>
          {!isCounted && (
            <button type="button" className="caption-link" onClick={() => model.toggleCount()}>
              {wantsCount ? 'Counting… Cancel' : 'Count rows'}
            </button>
          )}
          {isCounted && rowCount > MIN_ROWS_TO_JUMP && (
            <GoToRow rows={rowCount} onGo={(row) => grid.current?.goToRow(row)} />
          )}
          {canFilter && totalRows > 1 && (
            <button ref={filterButton} type="button" className="caption-link" onClick={openFilter}>
              Filter
            </button>
          )}
          {canFetchAll && totalRows > 0 && (
            <button type="button" className="caption-link" onClick={() => setShowsSummaries(!showsSummaries)}>
              {showsSummaries ? 'Hide summaries' : 'Summarise columns'}
            </button>
          )}
          <ChartLink model={model} filterText={filterText} />
          <DownloadLink model={model} />
        </div>
      )}
    </div>
  );
}

function RowCount({ model }: { model: TableModel }): ReactNode {
  const { rowCount, isCounted, totalRows, filter, nextFilter, problem } = useStore(model.state);
  const isFiltering = nextFilter !== undefined && !problem;
  const count = `${isCounted ? '' : 'At least '}${formatCount(rowCount)}`;
  if (totalRows === undefined) {
    const rows = `${count} ${rowCount === 1 ? 'row' : 'rows'}`;
    if (!model.canFetchAll) return `First ${rows}`;
    return (
      <span aria-live="polite">{isFiltering ? 'Filtering rows' : filter.length > 0 ? `${rows} found` : rows}</span>
    );
  }
  return (
    <>
      {!model.canFetchAll && `First ${count} of `}
      <span aria-live="polite">{isFiltering ? 'Filtering ' : filter.length > 0 && `${count} of `}</span>
      {countOf(totalRows, 'row')}
    </>
  );
}

function ChartLink({
  model: { table, state },
  filterText = '',
}: {
  model: TableModel;
  filterText?: string;
}): ReactNode {
  const addCell = useContext(AddCell);
  const { order, filter, rowCount, isCounted, totalRows = Infinity } = useStore(state);
  const text = filter.length > 0 ? filterText.trim() : undefined;
  const source = useMemo(
    () =>
      addCell &&
      chartCell(
        { ...table, totalRows },
        { sortedColumn: order?.column, filter: text ? { text, rowCount } : undefined },
        addCell.language,
      ),
    [addCell, table, totalRows, order, text, rowCount],
  );
  // Which chart suits the rows depends on their number.
  if (!source || !isCounted) return null;
  return (
    <button
      type="button"
      className="caption-link"
      title="Add a cell that plots this table"
      // Until the rows that pass are counted, it is not known which chart suits them.
      disabled={!isSameFilter(parseFilter(filterText, table.columns), filter)}
      onClick={() => addCell!.add(source)}
    >
      Chart
    </button>
  );
}

function Sorting({ model }: { model: TableModel }): ReactNode {
  const { order, pages, rowCount, problem } = useStore(model.state);
  const verb = pages.size > 0 || rowCount === 0 ? 'sorted' : 'sorting';
  return (
    <span aria-live="polite">
      {order &&
        !problem &&
        ` · ${verb} by ${model.table.columns[order.column].name}, ${order.descending ? 'descending' : 'ascending'}`}
    </span>
  );
}

function Problem({ model }: { model: TableModel }): ReactNode {
  const { problem } = useStore(model.state);
  if (!problem) return null;
  return (
    <p role="alert" className="table-problem">
      {problem.message}{' '}
      {!(problem instanceof OutputGoneError) && (
        <button type="button" className="caption-link" onClick={() => model.retry()}>
          Try again
        </button>
      )}
    </p>
  );
}

function GoToRow({ rows, onGo }: { rows: number; onGo: (row: number) => void }): ReactNode {
  return (
    <input
      className="go-to-row"
      aria-label="Go to row"
      placeholder="Go to row"
      inputMode="numeric"
      onKeyDown={(event) => {
        const number = Number(event.currentTarget.value.replace(/[\s,_]/g, ''));
        if (event.key !== 'Enter' || !(number >= 1)) return;
        event.currentTarget.value = '';
        onGo(Math.min(rows, Math.floor(number)) - 1);
      }}
    />
  );
}

/** Downloads the rows that pass the filter, in their present order, as CSV for a spreadsheet. */
function DownloadLink({ model }: { model: TableModel }): ReactNode {
  const fraction = useContext(SampleFraction);
  const name = fraction === undefined ? 'table.csv' : sampleFileName('table.csv', fraction);
  const [running, setRunning] = useState<AbortController>();
  const [problem, setProblem] = useState<string>();
  useEffect(() => () => running?.abort(), [running]);

  async function start(): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    setRunning(controller);
    setProblem(undefined);
    try {
      const { content } = await guardFormulas(await model.csv(signal));
      if (!signal.aborted) download(name, content);
    } catch (error) {
      if (!signal.aborted) setProblem((error as Error).message);
    }
    if (!signal.aborted) setRunning(undefined);
  }

  return (
    <>
      <button type="button" className="caption-link" onClick={() => (running ? setRunning(undefined) : void start())}>
        {running ? 'Writing… Cancel' : model.canFetchAll ? 'Download' : 'Download these rows'}
      </button>
      {problem && (
        <span role="alert" className="table-problem">
          {problem}
        </span>
      )}
    </>
  );
}
