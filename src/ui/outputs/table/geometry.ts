import type { TableCell, TableOutput } from '../../../api/outputs/output.ts';
import { clamp } from '../../common/clamp.ts';
import { columnFormat } from './column-format.tsx';

export const ROW_HEIGHT = 29;
const ROWS_IN_VIEW = 10.5;

/** Firefox limits an element to about 17 million pixels, and positions beyond half of that are inexact. */
const MAX_ELEMENT_PIXELS = 8_000_000;
/** Within this many pixels of either end of a scaled table, the scrollbar still maps to rows pixel for pixel. */
const EXACT_MARGIN = 200_000;
/** A wheel or a finger scrolls less than this in one frame. Dragging the scrollbar by one pixel scrolls more. */
const MAX_RELATIVE_SCROLL_PIXELS = 4000;

const MAX_COLUMN_PIXELS = 440;
const PADDING = 30;
const MAX_MEASURED_CELLS = 20_000;

/** Maps between the scrollbar and a list of rows that may be taller than any element can be. */
export class RowScale {
  readonly viewHeight: number;
  readonly elementHeight: number;
  /** The greatest offset into the rows, in pixels. */
  readonly lastOffset: number;
  private readonly lastScroll: number;

  constructor(rows: number) {
    this.viewHeight = Math.ceil(Math.min(rows, ROWS_IN_VIEW) * ROW_HEIGHT);
    this.elementHeight = Math.min(rows * ROW_HEIGHT, MAX_ELEMENT_PIXELS);
    this.lastOffset = rows * ROW_HEIGHT - this.viewHeight;
    this.lastScroll = this.elementHeight - this.viewHeight;
  }

  scrollFor(offset: number): number {
    return Math.round(stretch(offset, this.lastOffset, this.lastScroll));
  }

  /** Small scrolls move the rows pixel for pixel, so that every row can be reached even with a scaled scrollbar. */
  offsetAfter(before: { scroll: number; offset: number }, scroll: number): number {
    const moved = scroll - before.scroll;
    const isRelative = Math.abs(moved) <= MAX_RELATIVE_SCROLL_PIXELS && scroll > 0 && scroll < this.lastScroll;
    return this.clamp(isRelative ? before.offset + moved : stretch(scroll, this.lastScroll, this.lastOffset));
  }

  clamp(offset: number): number {
    return clamp(offset, 0, this.lastOffset);
  }
}

function stretch(position: number, from: number, to: number): number {
  if (from === to || position <= EXACT_MARGIN) return position;
  if (position >= from - EXACT_MARGIN) return to - (from - position);
  return EXACT_MARGIN + ((position - EXACT_MARGIN) * (to - 2 * EXACT_MARGIN)) / (from - 2 * EXACT_MARGIN);
}

function characterWidth(character: string): number {
  const isEastAsian = character > '\u2e7f';
  if (isEastAsian || /[MWmw@%]/.test(character)) return 13;
  if (/[\s.,:;'ijl]/.test(character)) return 4;
  return /[a-z]/.test(character) ? 7.4 : 8.8;
}

/** Estimates a text's width in pixels. Measuring it in the DOM would mean rendering every column. */
function textWidth(text: string): number {
  let width = 0;
  for (const character of text.slice(0, 100)) {
    width += characterWidth(character);
  }
  return width;
}

export function widthsFor({ columns }: TableOutput, rows: TableCell[][]): number[] {
  const measured = rows.slice(0, Math.ceil(MAX_MEASURED_CELLS / columns.length));
  return columns.map(({ name, type }, i) => {
    const values = measured.map((row) => row[i]);
    const { shown } = columnFormat(values);
    const heading = Math.max(textWidth(name) * 1.05 + 14, textWidth(type) * 0.85);
    return Math.ceil(
      Math.min(MAX_COLUMN_PIXELS, PADDING + Math.max(heading, ...values.map((value) => textWidth(shown(value))))),
    );
  });
}

/** The left edge of each column, followed by the right edge of the last. */
export function edgesOf(widths: number[]): number[] {
  const edges = [0];
  for (const width of widths) edges.push(edges.at(-1)! + width);
  return edges;
}

/** The scroll position nearest to `left` at which a column is in view. */
export function leftShowing(edges: number[], column: number, left: number, viewWidth: number): number {
  return clamp(left, edges[column + 1] - viewWidth, edges[column]);
}
