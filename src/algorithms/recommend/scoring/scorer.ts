import type { Slice } from '../../../engine/core/memory/slice.ts';
import type { Row } from '../ratings/ratings.ts';

/** Stands for the index of a user who was not in training. */
export const NEW_USER = -1;

/** How many users `score` takes at once: enough to reuse each block of item factors while it is in the cache. */
export const GROUP_SIZE = 16;

/** A user's index and ratings. A `NEW_USER` is folded in from `rated`. */
export interface UserRatings {
  user: number;
  rated: Row;
}

/** Scores items inside a task, by dense index. Each kind of model implements it, and all queries are built on it. */
export interface Scorer {
  /** Writes every item's score for each of `subjects`, one after the other. */
  score(subjects: readonly UserRatings[], scores: Slice<'f32'>): void;
  /** One entry of `score`, for a user who was in training. */
  scoreOne(user: number, item: number): number;
  /** Writes every item's similarity to `item`. Returns false if the model has no similarities for that item. */
  similarities(item: number, scores: Slice<'f32'>): boolean;
  /** What each of the user's ratings adds to the item's score. Empty if the model is not personalised. */
  contributions(subject: UserRatings, item: number): number[];
}
