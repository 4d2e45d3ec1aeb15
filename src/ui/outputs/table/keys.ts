import type { KeyboardEvent } from 'react';
import { clamp } from '../../common/clamp.ts';

export interface Place {
  row: number;
  column: number;
}

export const HEADER_ROW = -1;
const ROWS_IN_A_LEAP = 10;

/** Where a key takes the cursor, as in a spreadsheet. `last` is the bottom right corner. */
export function placeAfter(
  { key, ctrlKey, metaKey }: KeyboardEvent,
  { row, column }: Place,
  last: Place,
): Place | undefined {
  const isFar = ctrlKey || metaKey;
  const step = isFar ? Infinity : 1;
  const moves: Record<string, Partial<Place> | undefined> = {
    ArrowUp: { row: row - step },
    ArrowDown: { row: row + step },
    ArrowLeft: { column: column - step },
    ArrowRight: { column: column + step },
    PageUp: { row: row - ROWS_IN_A_LEAP },
    PageDown: { row: row + ROWS_IN_A_LEAP },
    Home: { column: 0, row: isFar ? HEADER_ROW : row },
    End: { column: last.column, row: isFar ? last.row : row },
  };
  if (!moves[key]) return undefined;
  const next = { row, column, ...moves[key] };
  return {
    row: clamp(next.row, HEADER_ROW, last.row),
    column: clamp(next.column, 0, last.column),
  };
}
