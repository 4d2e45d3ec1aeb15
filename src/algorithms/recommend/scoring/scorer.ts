import type { Slice } from '../../../engine/core/memory/slice.ts';
import type { Row } from '../ratings/ratings.ts';

/** Stands for the index of a user who was not in training. */
export const NEW_USER = -1;

/** How many people `score` takes at once: enough to share each block of item factors while it is in the cache. */
export const GROUP_SIZE = 16;

/** Someone to recommend to. A new user is folded in from `rated`. */
export interface Person {
  user: number;
  rated: Row;
}

/** One kind of model at work inside a task, on dense indices. Everything that models share is built on this. */
export interface Scorer {
  /** Writes every item's score for each of `people`, one after the other. */
  score(people: readonly Person[], scores: Slice<'f32'>): void;
  /** One entry of `score`, for a user who was in training. */
  scoreOne(user: number, item: number): number;
  /** Writes how like `item` every item is. Gives false if the model knows nothing about that. */
  similarities(item: number, scores: Slice<'f32'>): boolean;
  /** What each of the person's ratings adds to the item's score. Empty if the model is not personal. */
  contributions(person: Person, item: number): number[];
}
