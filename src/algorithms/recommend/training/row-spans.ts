import type { Heap } from '../../../engine/core/memory/heap.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import type { Range } from '../../../engine/data/columns/partitioning.ts';
import type { RatingBlock } from '../ratings/ratings.ts';

/** Enough to keep 16 cores busy to the end of a stage. */
const MAX_SPANS = 64;
/** In multiplications, of which a core does this many in about 50 microseconds. */
const MIN_SPAN_COST = 400_000;

/** One task's rows of one block, numbered within it. */
export interface RowSpan extends Range {
  block: number;
}

/** In multiplications. */
export interface RowCosts {
  perRow: number;
  perRating: number;
}

export function wholeBlocks(blocks: readonly RatingBlock[]): RowSpan[] {
  return blocks.map(({ rows }, block) => ({ block, start: 0, end: rows }));
}

/** Cuts one side's blocks into spans of about equal cost. */
export function balancedSpans(heap: Heap, blocks: readonly RatingBlock[], { perRow, perRating }: RowCosts): RowSpan[] {
  const costs = blocks.map(({ rows, others }) => rows * perRow + others.length * perRating);
  const spanCost = Math.max(MIN_SPAN_COST, sumOf(costs) / MAX_SPANS);
  return blocks.flatMap(({ rows, offsets }, block) => {
    const ratingsBefore = heap.view(offsets);
    const parts = Math.max(1, Math.round(costs[block] / spanCost));
    const boundary = (part: number): number =>
      firstRowWhere(rows, (row) => (row * perRow + ratingsBefore[row] * perRating) * parts >= costs[block] * part);
    const spans = Array.from({ length: parts }, (_, part) => ({
      block,
      start: boundary(part),
      end: boundary(part + 1),
    }));
    return spans.filter(({ start, end }) => start < end);
  });
}

/** Gives `rows` if there is none. */
function firstRowWhere(rows: number, isFarEnough: (row: number) => boolean): number {
  let [low, high] = [0, rows];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isFarEnough(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
