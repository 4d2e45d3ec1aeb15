import { diffArrays } from 'diff';
import type { Site } from '../../engine/core/common/site.ts';
import { isRunnable, type Cell } from '../cell.ts';

/** A place in the notebook as it is now. It has no line if that was deleted. */
export interface CurrentSite {
  cell: string;
  line?: number;
}

const linesOf = (source: string): string[] => source.split('\n').map((line) => line.trim());
const wordsOf = (line: string): string[] => line.match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The position that an unchanged line has now, or else those of the lines that took its place, and of all new lines. */
function compare(
  before: string[],
  after: string[],
  position: number,
): number | { replacing: number[]; added: number[] } {
  const [replacing, added]: number[][] = [[], []];
  let [from, to, isReplaced] = [0, 0, false];
  for (const { count, ...change } of diffArrays(before, after)) {
    const holdsLine = !change.added && position >= from && position < from + count;
    if (holdsLine && !change.removed) return to + position - from;
    for (let i = 0; change.added && i < count; i++) {
      added.push(to + i);
      if (isReplaced) replacing.push(to + i);
    }
    isReplaced = holdsLine;
    if (!change.added) from += count;
    if (!change.removed) to += count;
  }
  return { replacing, added };
}

/**
 * Where a line is after the edits since its cell ran: where it was pushed or moved to, else the most similar of the
 * lines that replaced it, else where it is new in another cell.
 * `sourceThen` gives a cell's text at that time, if it had run.
 */
export function followSite(
  { cell, line }: Site,
  cells: readonly Cell[],
  sourceThen: (cell: string) => string | undefined,
): CurrentSite | undefined {
  const [then, now] = [sourceThen(cell), cells.find(({ id }) => id === cell)?.source];
  if (then === now) return now === undefined ? undefined : { cell, line };
  const [before, after] = [linesOf(then ?? ''), linesOf(now ?? '')];
  const text = before[line - 1];
  const wholeCell = now === undefined ? undefined : { cell };
  if (!text) return wholeCell;

  const found = compare(before, after, line - 1);
  if (typeof found === 'number') return { cell, line: found + 1 };
  const moved = found.added.find((position) => after[position] === text);
  if (moved !== undefined) return { cell, line: moved + 1 };

  const words = new Set(wordsOf(text));
  const likeness = (position: number): number =>
    new Set(wordsOf(after[position]).filter((word) => words.has(word))).size;
  const [edited] = found.replacing
    .filter((position) => likeness(position) > 0)
    .sort((a, b) => likeness(b) - likeness(a));
  if (edited !== undefined) return { cell, line: edited + 1 };

  for (const { id, source } of cells.filter(isRunnable)) {
    const position = linesOf(source).indexOf(text);
    if (position >= 0 && !linesOf(sourceThen(id) ?? '').includes(text)) return { cell: id, line: position + 1 };
  }
  return wholeCell;
}
