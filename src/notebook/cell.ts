export type CellKind = 'markdown' | 'code' | 'sql' | 'python';

/** The kinds of cell that hold a program. */
export type Language = Extract<CellKind, 'code' | 'python'>;

export interface Cell {
  /** Letters, digits, `_` and `-`. It is not saved in the Markdown. */
  readonly id: string;
  readonly kind: CellKind;
  /** Lines end in `\n`, whatever the file has. */
  readonly source: string;
  /** The variable and temporary view that a SQL cell's result gets. */
  readonly name?: string;
  /** The cell's original text and position. Keep it through edits, so that saving changes as little as possible. */
  readonly written?: { readonly text: string; readonly firstSourceLine: number };
}

export function newCellId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(2)), (word) => word.toString(36)).join('-');
}

export function isRunnable(cell: Cell): boolean {
  return cell.kind !== 'markdown';
}

export function sameContent(a: Omit<Cell, 'id'>, b: Omit<Cell, 'id'>): boolean {
  return a.kind === b.kind && a.source === b.source && (a.kind !== 'sql' || (a.name || '') === (b.name || ''));
}

const CREATES_VIEW = /\.create(?:OrReplace)?TempView\(\s*['"`]([^'"`]+)['"`]/g;
const CREATES_VIEW_IN_SQL =
  /\b(?:temp(?:orary)?\s+view|cache\s+(?:lazy\s+)?table(?=\s+\S+\s+(?:as|select|with)\b))\s+`?([\p{L}\p{M}\p{N}_]+)/giu;

/** The temporary views that a cell appears to create, judging by its text. */
export function viewsCreatedBy({ kind, source, name }: Cell): string[] {
  if (kind === 'markdown') return [];
  const created = [...source.matchAll(CREATES_VIEW), ...source.matchAll(CREATES_VIEW_IN_SQL)].map((match) => match[1]);
  return kind === 'sql' && name ? [name, ...created] : created;
}
