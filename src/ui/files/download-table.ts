import type { TableCell, TableOutput } from '../../api/output.ts';
import { download } from '../components/download.ts';
import { guardFormulas } from './formula-guard.ts';

/** Without it, Excel reads the file in the computer's old encoding. */
const BYTE_ORDER_MARK = '\uFEFF';

function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

function field(cell: TableCell, type: string): string {
  if (cell === null || cell === undefined) return '';
  if (typeof cell === 'string') return quoted(cell);
  if (typeof cell === 'number' || typeof cell === 'bigint' || typeof cell === 'boolean') return String(cell);
  if (cell instanceof Date) return type === 'date' ? (cell.toJSON()?.split('T')[0] ?? '') : (cell.toJSON() ?? '');
  return quoted(JSON.stringify(cell, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part)));
}

/** Downloads the rows that a table shows, as CSV for a spreadsheet. */
export async function downloadTable({ columns, rows }: TableOutput): Promise<void> {
  const lines = [
    columns.map(({ name }) => quoted(name)),
    ...rows.map((row) => columns.map(({ type }, i) => field(row[i], type))),
  ];
  const csv = new Blob([BYTE_ORDER_MARK, ...lines.map((fields) => `${fields.join(',')}\r\n`)]);
  download('table.csv', (await guardFormulas(csv)).content);
}
