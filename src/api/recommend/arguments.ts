import type { RatedItem } from '../../algorithms/recommend/model/queries.ts';
import type { ItemFilter } from '../../algorithms/recommend/scoring/top-items.ts';
import { checkArgument, is, type Rule } from '../../engine/core/common/options.ts';
import type { Id } from '../../engine/data/ids/id-index.ts';

/** Which columns hold what. Those left out are recognised by their usual names, such as `userId` and `movieId`. */
export interface ColumnOptions {
  userCol?: string;
  itemCol?: string;
  /** Data without a rating column is implicit feedback: each row is a like. */
  ratingCol?: string;
}

export const COLUMN_RULES = { userCol: is.text, itemCol: is.text, ratingCol: is.text };

/** Which items a list may hold. */
export interface ListOptions {
  /** Items to leave out. */
  exclude?: readonly Id[] | ReadonlySet<Id>;
  /** The only items to consider. */
  only?: readonly Id[] | ReadonlySet<Id>;
}

export const IS_ID: Rule = {
  expected: 'an id (a number, a bigint or a string)',
  accepts: (value) => ['number', 'bigint', 'string'].includes(typeof value),
};

const IS_ID_LIST: Rule = {
  expected: 'an array or a Set of item ids',
  accepts: (value) => (Array.isArray(value) || value instanceof Set) && [...value].every((id) => IS_ID.accepts(id)),
};

export const LIST_RULES = { exclude: IS_ID_LIST, only: IS_ID_LIST };

export function filterOf({ exclude, only }: ListOptions): ItemFilter {
  return { exclude: exclude && [...exclude], only: only && [...only] };
}

export function checkCount(call: string, count: number): void {
  checkArgument(
    `The count given to ${call}`,
    count,
    is.either(is.integer(0), { expected: 'Infinity', accepts: (value) => value === Infinity }),
  );
}

const IS_RATING: Rule = {
  expected: 'a finite number that fits a 32-bit float',
  accepts: (rating) => typeof rating === 'number' && Number.isFinite(Math.fround(rating)),
};

/** `missing` is the default for a rating that is left out. Without it, every rating is required. */
export function checkedRatings(
  call: string,
  ratings: readonly { item: Id; rating?: number }[],
  missing?: number,
): RatedItem[] {
  const isRating = is.instanceOf(Object, 'an object with an item and a rating');
  checkArgument(`The ratings given to ${call}`, ratings, is.arrayOf(isRating));
  return ratings.map(({ item, rating = missing }) => {
    checkArgument(`Each item given to ${call}`, item, IS_ID);
    checkArgument(`Each rating given to ${call}`, rating, IS_RATING);
    return { item, rating: rating! };
  });
}

const MAX_RANK = 512;

export const FACTOR_RULES = { rank: is.integer(1, MAX_RANK), maxIter: is.integer(1), regParam: is.number(0, 1e12) };
