import type { Heap } from '../../../engine/core/memory/heap.ts';
import { RowReader, type RatingBlock } from '../ratings/ratings.ts';

/**
 * Writes how like `item` every item is, by who rated them: their common users, over the geometric mean of their numbers
 * of users. A user counts once, however often they met an item. It takes O(ratings) at most.
 */
export function raterCosines(
  heap: Heap,
  byItem: RatingBlock[],
  userCount: number,
  item: number,
  cosines: Float32Array,
): void {
  const isRater = new Uint8Array(userCount);
  for (const user of heap.view(new RowReader(heap, byItem).get(item).others)) isRater[user] = 1;
  const ownRaters = isRater.reduce((total, flag) => total + flag, 0);
  const lastItemOf = new Int32Array(userCount).fill(-1);
  for (const block of byItem) {
    const [offsets, users] = [heap.view(block.offsets), heap.view(block.others)];
    for (let row = 0; row < block.rows; row++) {
      const other = block.firstRow + row;
      let raters = 0;
      let common = 0;
      for (let i = offsets[row], end = offsets[row + 1]; i < end; i++) {
        if (lastItemOf[users[i]] === other) continue;
        lastItemOf[users[i]] = other;
        raters++;
        common += isRater[users[i]];
      }
      cosines[other] = common / Math.sqrt(ownRaters * raters);
    }
  }
}
