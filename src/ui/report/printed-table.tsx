import type { ReactNode } from 'react';
import type { TableOutput } from '../../api/outputs/output.ts';
import { countOf } from '../common/format.ts';
import { columnFormat } from '../outputs/table/column-format.tsx';
import { Value } from '../outputs/table/value.tsx';

const MAX_ROWS = 25;
const MAX_COLUMNS = 10;

function part(shown: number, total: number, noun: string): string {
  return `${shown < total ? `first ${shown} of ` : ''}${countOf(total, noun)}`;
}

/** Paper cannot scroll, so it gets the top left corner of a table, with text wrapped. */
export function PrintedTable({ table }: { table: TableOutput }): ReactNode {
  const [rows, columns] = [table.rows.slice(0, MAX_ROWS), table.columns.slice(0, MAX_COLUMNS)];
  const formats = columns.map((_, i) => columnFormat(rows.map((row) => row[i])));
  return (
    <table className="printed-table">
      <caption>
        {part(rows.length, table.totalRows, 'row')} · {part(columns.length, table.columns.length, 'column')}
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
