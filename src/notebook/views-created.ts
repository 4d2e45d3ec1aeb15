import type { Cell } from './cell.ts';

const CREATES_VIEW = /\.create(?:OrReplace)?TempView\(\s*['"`]([^'"`]+)['"`]/g;
const CREATES_VIEW_IN_SQL = /\btemp(?:orary)?\s+view\s+`?([\p{L}\p{N}_]+)/giu;

/** The temporary views that a cell's text suggests that it makes. */
export function viewsCreatedBy({ kind, source, name }: Cell): string[] {
  if (kind === 'markdown') return [];
  const created = [...source.matchAll(CREATES_VIEW), ...source.matchAll(CREATES_VIEW_IN_SQL)].map((match) => match[1]);
  return kind === 'sql' && name ? [name, ...created] : created;
}
