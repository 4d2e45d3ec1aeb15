import { newCellId, type Cell } from '../cell.ts';

const TITLE = /^# +(\S.*)/m;

/** The top-level heading of the first prose. */
export function titleOf(cells: readonly Cell[]): string | undefined {
  return TITLE.exec(cells.find(({ kind }) => kind === 'markdown')?.source ?? '')?.[1].trim();
}

export function withTitle(cells: readonly Cell[], title: string): Cell[] {
  const heading = `# ${title}`;
  if (titleOf(cells) === undefined) return [{ id: newCellId(), kind: 'markdown', source: heading }, ...cells];
  const at = cells.findIndex(({ kind }) => kind === 'markdown');
  return cells.with(at, { ...cells[at], source: cells[at].source.replace(TITLE, () => heading) });
}
