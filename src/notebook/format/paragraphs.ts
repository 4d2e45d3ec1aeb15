import { newCellId, type Cell } from '../cell.ts';
import { paragraphStarts } from './parse.ts';

/** A code or SQL cell, or one paragraph or heading of a prose cell. */
export interface Part extends Cell {
  /** The line breaks that join it to the prose above. Absent if it starts a cell of its own even there. */
  readonly gap?: string;
}

const BLANK_LINE = '\n\n';

export function splitProse(cells: readonly Cell[]): Part[] {
  return cells.flatMap((cell, position): Part[] => {
    if (cell.kind !== 'markdown') return [cell];
    const lines = cell.source.split('\n');
    const starts = [0, ...paragraphStarts(lines).slice(1)];
    let nextGap = cells[position - 1]?.kind === 'markdown' ? undefined : BLANK_LINE;
    return starts.map((start, i) => {
      const text = lines.slice(start, starts[i + 1]).join('\n');
      const part = { id: newCellId(), kind: cell.kind, source: text.trimEnd(), gap: nextGap };
      nextGap = `${text.slice(part.source.length)}\n`;
      return part;
    });
  });
}

export function joinProse(parts: readonly Part[]): Cell[] {
  const cells: Cell[] = [];
  for (const { gap, ...cell } of parts) {
    const last = cells.at(-1);
    if (gap === undefined || last?.kind !== 'markdown') cells.push(cell);
    else cells[cells.length - 1] = { ...last, source: last.source + gap + cell.source };
  }
  return cells;
}
