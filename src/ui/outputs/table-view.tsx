import { useMemo, type ReactNode } from 'react';
import type { TableOutput } from '../../api/output.ts';
import { downloadTable } from '../files/download-table.ts';
import { countOf, formatCount } from '../format.ts';
import { columnFormat } from './table-format.ts';

/** A preview is only for looking at, and has no caption. */
export function TableView({ table, isPreview }: { table: TableOutput; isPreview?: boolean }): ReactNode {
  const { columns, rows, totalRows } = table;
  const formats = useMemo(() => columns.map((_, i) => columnFormat(rows.map((row) => row[i]))), [columns, rows]);
  return (
    <div className="table-view">
      <div className="table-scroller" tabIndex={0} role="group" aria-label="Table">
        <table>
          <thead>
            <tr>
              <td className="row-number" />
              {columns.map(({ name, type }, i) => (
                <th key={i} scope="col" data-numeric={formats[i].isNumeric}>
                  {name} <small>{type}</small>
                </th>
              ))}
              <td className="filler" />
            </tr>
          </thead>
          <tbody>
            {rows.map((row, position) => (
              <tr key={position}>
                <th scope="row" className="row-number">
                  {position + 1}
                </th>
                {formats.map(({ isNumeric, shown, exact }, i) => (
                  <td key={i} data-numeric={isNumeric} title={exact(row[i])}>
                    {row[i] == null ? <i className="muted">null</i> : shown(row[i])}
                  </td>
                ))}
                <td className="filler" />
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {!isPreview && (
        <p className="output-caption">
          {rows.length < totalRows && `First ${formatCount(rows.length)} of `}
          {countOf(totalRows, 'row')} · {countOf(columns.length, 'column')} ·{' '}
          <button type="button" className="caption-link" onClick={() => void downloadTable(table)}>
            {rows.length < totalRows ? 'Download these rows' : 'Download'}
          </button>
        </p>
      )}
    </div>
  );
}
