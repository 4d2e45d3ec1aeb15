import type { ReactNode } from 'react';
import type { Output, TableOutput } from '../../api/outputs/output.ts';
import type { Site } from '../../engine/core/common/site.ts';
import { sampleMarkIn, shortfallOf, type Report, type ReportCell } from '../../notebook/report/report.ts';
import { countOf } from '../common/format.ts';
import { highlight } from '../components/highlight.ts';
import { SampleFraction } from '../outputs/context/output-context.ts';
import { ErrorView } from '../outputs/error-view.tsx';
import { OutputView } from '../outputs/output-view.tsx';
import { columnFormat, Value } from '../outputs/table/column-format.tsx';
import { TableView } from '../outputs/table/table-view.tsx';
import { WorkView } from './work-view.tsx';

const MAX_PRINTED_ROWS = 25;
const MAX_PRINTED_COLUMNS = 10;

export function ReportCellView({ cell, report }: { cell: ReportCell; report: Report }): ReactNode {
  const { number, kind, name, source, outputs, work } = cell;
  const shortfall = shortfallOf(cell);
  const html = highlight(source, kind === 'markdown' ? 'code' : kind);
  return (
    <section className="report-cell" id={`cell-${number}`} aria-label={`Cell ${number}`}>
      <div className="report-card">
        <p className="report-label">
          Cell {number}
          {kind === 'sql' && ` · SQL${name ? `, as ${name}` : ''}`}
          {kind === 'python' && ' · Python'}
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
  const placeOf = ({ cell, line }: Site): string | undefined => {
    const number = cells.find(({ id }) => id === cell)?.number;
    return number ? `cell ${number}, line ${line}` : undefined;
  };
  return (
    <ErrorView error={output.error} placeOf={placeOf}>
      {site && placeOf(site) && `in ${placeOf(site)}`}
    </ErrorView>
  );
}

function describeShown(shown: number, total: number, noun: string): string {
  return `${shown < total ? `first ${shown} of ` : ''}${countOf(total, noun)}`;
}

/** The printed form of a table: its first rows and columns, with text wrapped. */
function PrintedTable({ table }: { table: TableOutput }): ReactNode {
  const [rows, columns] = [table.rows.slice(0, MAX_PRINTED_ROWS), table.columns.slice(0, MAX_PRINTED_COLUMNS)];
  const formats = columns.map((column, i) =>
    columnFormat(
      rows.map((row) => row[i]),
      column,
    ),
  );
  return (
    <table className="printed-table">
      <caption>
        {table.isUncounted
          ? `first ${countOf(rows.length, 'row')}`
          : describeShown(rows.length, table.totalRows, 'row')}{' '}
        · {describeShown(columns.length, table.columns.length, 'column')}
      </caption>
      <thead>
        <tr>
          {columns.map(({ name }, i) => (
            <th key={i} data-numeric={formats[i].isNumeric}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, position) => (
          <tr key={position}>
            {formats.map((format, i) => (
              <td key={i} data-numeric={format.isNumeric}>
                <Value value={row[i]} format={format} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
