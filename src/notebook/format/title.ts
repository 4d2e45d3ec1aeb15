import { newCellId, type Cell } from '../cell.ts';
import { headingsOf } from '../prose/markdown.ts';

/** A fenced block is matched whole, so that a shell comment in it is not taken for a heading. */
const FENCED_BLOCK_OR_TITLE = /^ {0,3}(`{3,}(?!.*`)|~{3,})[^]*?(?:^ {0,3}\1|(?![^]))|^# +(?<title>\S.*)/gm;

function findTitle(prose: Cell | undefined): RegExpExecArray | undefined {
  return [...(prose?.source ?? '').matchAll(FENCED_BLOCK_OR_TITLE)].find(({ groups }) => groups!.title);
}

function plainText(heading: string): string {
  return headingsOf(heading)[0].text;
}

/** The top-level heading of the first prose, as it reads without its Markdown. */
export function titleOf(cells: readonly Cell[]): string | undefined {
  const found = findTitle(cells.find(({ kind }) => kind === 'markdown'));
  return (found && plainText(found[0])) || undefined;
}

/** `title` is plain text, so whatever in it Markdown would interpret is escaped. */
export function withTitle(cells: readonly Cell[], title: string): Cell[] {
  const heading = `# ${plainText(`# ${title}`) === title ? title : title.replace(/[\\`*_~[\]<>&#$]/g, '\\$&')}`;
  const at = cells.findIndex(({ kind }) => kind === 'markdown');
  const old = findTitle(cells[at]);
  if (!old) return [{ id: newCellId(), kind: 'markdown', source: heading }, ...cells];
  const source = old.input.slice(0, old.index) + heading + old.input.slice(old.index + old[0].length);
  return cells.with(at, { ...cells[at], source });
}
