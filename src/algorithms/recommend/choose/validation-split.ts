import { sumOf } from '../../../engine/data/columns/concat.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import { draw } from '../draw.ts';
import { transpose } from '../ratings/group.ts';
import type { RatingBlock, RatingBlocks, Ratings } from '../ratings/ratings.ts';

const HELD_OUT_SHARE = 0.2;

/** Ranking every item for more users than this would take long, and tell the models apart no better. */
const MAX_USERS = 10_000;

export interface ValidationSplit {
  training: Ratings;
  heldOut: RatingBlocks;
}

/**
 * Holds back about a fifth of the ratings of up to `MAX_USERS` users. Every user keeps one at least, and a repeated
 * pair is never on both sides.
 */
export async function validationSplit(planner: Planner, ratings: Ratings): Promise<ValidationSplit> {
  const userShare = MAX_USERS / ratings.userCount;
  const part = (name: string, isHeldOut: boolean): RatingBlocks =>
    planner.dataset({ name, task: splitTask, shared: { userShare, isHeldOut }, partitions: ratings.byUser }).blocks;
  const byUser = part('Split off training ratings', false);
  const grouping = { name: 'training ratings by item', keyCount: ratings.itemCount, blockCount: byUser.length };
  const byItem = transpose(planner, byUser, { ...grouping, retention: 'job' });
  const count = sumOf((await planner.summarize(byUser)).map((block) => block.others.length));
  return {
    training: { ...ratings, count, byUser, byItem, retention: 'job' },
    heldOut: part('Split off validation ratings', true),
  };
}

const splitTask = defineTask(
  'recommender.split',
  (task, { userShare, isHeldOut }: { userShare: number; isHeldOut: boolean }, block: RatingBlock): RatingBlock => {
    const { heap } = task;
    const [starts, items, ratings] = [heap.view(block.offsets), heap.view(block.others), heap.view(block.values)];
    const [offsets, others, values] = [
      task.zeros('i32', starts.length),
      task.allocate('i32', items.length),
      task.allocate('f32', items.length),
    ];
    const [partStarts, partItems, partRatings] = [heap.view(offsets), heap.view(others), heap.view(values)];
    let length = 0;
    for (let row = 0; row < block.rows; row++) {
      const user = block.firstRow + row;
      const share = draw(user, -1) < userShare ? HELD_OUT_SHARE : 0;
      const firstItem = items[starts[row]];
      for (let i = starts[row]; i < starts[row + 1]; i++) {
        if ((items[i] !== firstItem && draw(user, items[i]) < share) !== isHeldOut) continue;
        partItems[length] = items[i];
        partRatings[length++] = ratings[i];
      }
      partStarts[row + 1] = length;
    }
    task.rows = items.length;
    return { ...block, offsets, others: subslice(others, 0, length), values: subslice(values, 0, length) };
  },
);
