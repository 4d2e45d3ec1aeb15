import { sameContent, type Cell } from '../cell.ts';
import { parseNotebook } from './parse.ts';

const PROBE: Cell = { id: 'probe', kind: 'code', source: '' };

/** Markdown that parses back to these cells. A cell that was not edited keeps its original text, such as `~~~js`. */
export function writeNotebook(given: readonly Cell[]): string {
  const cells = given.map((cell) => ({ ...cell, source: cell.source.replace(/\r\n?/g, '\n') }));
  const newline = cells.some((cell) => cell.written?.text.includes('\r\n')) ? '\r\n' : '\n';
  const serializeAt = (cell: Cell, i: number): string =>
    `${i > 0 ? '\n' : ''}${serialize(cell, cells[i - 1])}\n`.replaceAll('\n', newline);
  const preserved = cells.map((cell, i) => unchangedText(cell) ?? serializeAt(cell, i)).join('');
  // The original text may parse differently beside new neighbours. For example, a file's last cell need not close its
  // fence.
  return parsesTo(preserved, cells) ? preserved : cells.map(serializeAt).join('');
}

function unchangedText(cell: Cell): string | undefined {
  return cell.written && parsesTo(cell.written.text, [cell]) ? cell.written.text : undefined;
}

function parsesTo(text: string, cells: readonly Cell[]): boolean {
  const parsed = parseNotebook(text);
  return parsed.length === cells.length && parsed.every((cell, i) => sameContent(cell, cells[i]));
}

function serialize(cell: Cell, previous?: Cell): string {
  return cell.kind === 'markdown' ? serializeProse(cell, previous) : serializeFence(cell);
}

function serializeFence({ kind, source, name }: Cell): string {
  const info = kind === 'sql' ? `sql ${name ?? ''}`.trim() : kind === 'python' ? kind : 'ts';
  const mark = info.includes('`') ? '~' : '`';
  let fence = mark.repeat(3);
  while (source.includes(fence)) fence += mark;
  return `${fence}${info}\n${source}\n${fence}`;
}

/** Prose needs markers only if it would merge with the prose before it, turn into code or swallow the next cell. */
function serializeProse(cell: Cell, previous?: Cell): string {
  const { source } = cell;
  if (previous?.kind !== 'markdown' && parsesTo(`${source}\n\n${serializeFence(PROBE)}`, [cell, PROBE])) return source;
  let label = 'prose';
  for (let count = 2; source.includes(`<!-- /${label} -->`); count++) label = `prose ${count}`;
  return `<!-- ${label} -->\n${source}\n<!-- /${label} -->`;
}
