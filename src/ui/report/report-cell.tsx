import type { ReactNode } from 'react';
import type { Output } from '../../api/outputs/output.ts';
import { sampleMarkIn, shortfallOf, type Report, type ReportCell } from '../../notebook/report/report.ts';
import { ErrorView } from '../outputs/error-view.tsx';
import { OutputView } from '../outputs/output-view.tsx';
import { SampleFraction } from '../outputs/sample-fraction.ts';
import { TableView } from '../outputs/table/table-view.tsx';
import { highlight } from '../components/highlight.ts';
import { PrintedTable } from './printed-table.tsx';
import { WorkView } from './work-view.tsx';

export function ReportCellView({ cell, report }: { cell: ReportCell; report: Report }): ReactNode {
  const { number, kind, name, source, outputs, work } = cell;
  const shortfall = shortfallOf(cell);
  const html = highlight(source, kind === 'sql' ? 'sql' : 'code');
  return (
    <section className="report-cell" id={`cell-${number}`} aria-label={`Cell ${number}`}>
      <div className="report-card">
        <p className="report-label">
          Cell {number}
          {kind === 'sql' && ` · SQL${name ? `, as ${name}` : ''}`}
          {shortfall && <b className="warning-text"> · {shortfall}</b>}
        </p>
        {html === undefined ? <pre>{source}</pre> : <pre dangerouslySetInnerHTML={{ __html: html }} />}
        {work && <WorkView work={work} />}
      </div>
      {outputs.length > 0 && (
        <div role="group" aria-label="Output">
          <SampleFraction value={sampleMarkIn(outputs)?.fraction}>
            {outputs.map((output, i) => (
              <OutputView key={i} output={output}>
                {viewInReport(output, report)}
              </OutputView>
            ))}
          </SampleFraction>
        </div>
      )}
    </section>
  );
}

function viewInReport(output: Output, { cells }: Report): ReactNode {
  if (output.kind === 'table') {
    return (
      <>
        <TableView table={output} />
        <PrintedTable table={output} />
      </>
    );
  }
  if (output.kind !== 'error') return undefined;
  const { site } = output.error.details;
  const number = cells.find(({ id }) => id === site?.cell)?.number;
  return <ErrorView error={output.error}>{site && number && `in cell ${number}, line ${site.line}`}</ErrorView>;
}
