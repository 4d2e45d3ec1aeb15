import { sameContent, type Cell } from '../../notebook/cell.ts';

/** A change to the list of cells. Typing is not a step: each editor has its own undo history. */
export interface UndoStep {
  before: readonly Cell[];
  after: readonly Cell[];
  /** Present if the step replaced the whole text: the published text that `before` comes from, if there is one. */
  replaced?: { published: string | undefined };
}

function byId(cells: readonly Cell[]): Map<string, Cell> {
  return new Map(cells.map((cell) => [cell.id, cell]));
}

/**
 * Reverts `step` but keeps everything typed since. If the user has typed in a cell that the step added or changed, all
 * such cells stay as they are, and only the cells that the step removed are restored. But a text that was replaced as a
 * whole always comes back.
 */
export function revertStep({ before, after, replaced }: UndoStep, now: readonly Cell[]): Cell[] {
  const [was, present] = [byId(before), byId(now)];
  const touched = byId(after.filter((cell) => !was.has(cell.id) || !sameContent(cell, was.get(cell.id)!)));
  const isTypedIn = now.some((cell) => touched.has(cell.id) && !sameContent(cell, touched.get(cell.id)!));
  const reverts = (id: string): boolean => touched.has(id) && (!isTypedIn || replaced !== undefined);
  const cells = before.map((cell) => (reverts(cell.id) ? cell : (present.get(cell.id) ?? cell)));
  for (const [i, cell] of now.entries()) {
    if (was.has(cell.id) || reverts(cell.id)) continue;
    const above = now.slice(0, i).findLast(({ id }) => was.has(id) || !reverts(id));
    cells.splice(cells.findIndex(({ id }) => id === above?.id) + 1, 0, cell);
  }
  return cells;
}
