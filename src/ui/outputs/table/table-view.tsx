import { useContext, useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import type { TableOutput } from '../../../api/outputs/output.ts';
import { sampleFileName } from '../../../engine/sampling/sample-names.ts';
import { OutputGoneError } from '../../../notebook/runner/validation.ts';
import { download } from '../../common/download.ts';
import { countOf, formatCount } from '../../common/format.ts';
import { guardFormulas } from '../../common/formula-guard.ts';
import { useStore } from '../../common/store.ts';
import { useAsk, SampleFraction } from '../context/output-context.ts';
import { Grid, type GridHandle } from './grid.tsx';
import { TableModel } from './table-model.ts';
import './table.css';

/** With fewer rows, scrolling is as quick as typing a row number. */
const MIN_ROWS_TO_JUMP = 100;

/** A preview has no caption, and so none of the caption's controls. */
export function TableView({ table, isPreview }: { table: TableOutput; isPreview?: boolean }): ReactNode {
  const ask = useAsk();
  const model = useMemo(() => new TableModel(table, ask), [table, ask]);
  useEffect(() => () => model.stop(), [model]);
  const grid = useRef<GridHandle>(null);
  const [showsSummaries, setShowsSummaries] = useState(false);
  const { columns, totalRows } = table;
  const { rowCount, canFetchAll } = model;
  return (
    <div className="table-view" role="group" aria-label="Table">
      <Problem model={model} />
      {columns.length > 0 && (
        <Grid
          key={`${rowCount} ${columns.length}`}
          ref={grid}
          model={model}
          showsSummaries={showsSummaries && canFetchAll}
        />
      )}
      {!isPreview && (
        <div className="output-caption">
          <span>
            {!canFetchAll && `First ${formatCount(rowCount)} of `}
            {countOf(totalRows, 'row')} · {countOf(columns.length, 'column')}
            <Sorting model={model} />
          </span>
          {rowCount > MIN_ROWS_TO_JUMP && <GoToRow rows={rowCount} onGo={(row) => grid.current?.goToRow(row)} />}
          {canFetchAll && totalRows > 0 && (
            <button type="button" className="caption-link" onClick={() => setShowsSummaries(!showsSummaries)}>
              {showsSummaries ? 'Hide summaries' : 'Summarise columns'}
            </button>
          )}
          <DownloadLink model={model} />
        </div>
      )}
    </div>
  );
}

function Sorting({ model }: { model: TableModel }): ReactNode {
  const { order, pages, problem } = useStore(model.state);
  const verb = pages.size > 0 ? 'sorted' : 'sorting';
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

/** Downloads the table in its present order, as CSV for a spreadsheet. */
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
