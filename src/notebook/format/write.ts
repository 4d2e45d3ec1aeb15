import { sameContent, type Cell } from '../cell.ts';
import { parseNotebook } from './parse.ts';

const PROBE: Cell = { id: 'probe', kind: 'code', source: '' };

/** Markdown that parses back to these cells. A cell that was not edited keeps its spelling, such as `~~~js`. */
export function writeNotebook(given: readonly Cell[]): string {
  const cells = given.map((cell) => ({ ...cell, source: cell.source.replace(/\r\n?/g, '\n') }));
  const newline = cells.some((cell) => cell.written?.text.includes('\r\n')) ? '\r\n' : '\n';
  const spellAnew = (cell: Cell, i: number): string =>
    `${i > 0 ? '\n' : ''}${spell(cell, cells[i - 1])}\n`.replaceAll('\n', newline);
  const faithful = cells.map((cell, i) => unchangedText(cell) ?? spellAnew(cell, i)).join('');
  // An old spelling may not suit new neighbours: the last cell of a file need not close its fence, for one.
  return parsesTo(faithful, cells) ? faithful : cells.map(spellAnew).join('');
}

function unchangedText(cell: Cell): string | undefined {
  return cell.written && parsesTo(cell.written.text, [cell]) ? cell.written.text : undefined;
}

function parsesTo(text: string, cells: readonly Cell[]): boolean {
  const parsed = parseNotebook(text);
  return parsed.length === cells.length && parsed.every((cell, i) => sameContent(cell, cells[i]));
}

function spell(cell: Cell, previous?: Cell): string {
  return cell.kind === 'markdown' ? spellProse(cell, previous) : spellFence(cell);
}

function spellFence({ kind, source, name }: Cell): string {
  const info = kind === 'sql' ? `sql ${name ?? ''}`.trim() : 'ts';
  const mark = info.includes('`') ? '~' : '`';
  let fence = mark.repeat(3);
  while (source.includes(fence)) fence += mark;
  return `${fence}${info}\n${source}\n${fence}`;
}

/** Prose is bare, unless it would merge with the prose before it, turn into code or swallow the cell after it. */
function spellProse(cell: Cell, previous?: Cell): string {
  const { source } = cell;
  if (previous?.kind !== 'markdown' && parsesTo(`${source}\n\n${spellFence(PROBE)}`, [cell, PROBE])) return source;
  let label = 'prose';
  for (let count = 2; source.includes(`<!-- /${label} -->`); count++) label = `prose ${count}`;
  return `<!-- ${label} -->\n${source}\n<!-- /${label} -->`;
}
