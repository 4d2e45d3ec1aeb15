import { KindlingError } from '../../../engine/core/common/errors.ts';
import { findByName } from '../../../io/files/column-names.ts';
import type { Id } from '../../../engine/data/ids/id-index.ts';
import { describeValue } from '../../../engine/core/common/options.ts';
import type { ServingModel } from './serving-model.ts';

export type RatingEvent = [user: Id, item: Id, rating: number];

type Fields = Record<string, unknown>;

/** Looks for a usual name once for each shape of event. */
function fieldReader(role: 'user' | 'item' | 'rating', preferred: string = role): (event: Fields) => unknown {
  const usualNames = new Map<string, string | undefined>();
  return (event) => {
    if (Object.hasOwn(event, preferred)) return event[preferred];
    const names = Object.keys(event);
    const shape = names.join('\0');
    if (!usualNames.has(shape)) usualNames.set(shape, names[findByName(role, names)]);
    const name = usualNames.get(shape);
    return name === undefined ? undefined : event[name];
  };
}

function requireId(role: string, id: unknown): Id {
  if (typeof id === 'bigint' || Number.isSafeInteger(id) || (typeof id === 'string' && id !== '')) return id as Id;
  const found = id === undefined ? 'is missing' : `is ${describeValue(id)}`;
  throw new KindlingError(`Its ${role} ${found}, and must be a whole number or text.`);
}

/** Gives the function that checks an event and takes its fields. They are named as in the history, or as usual. */
export function eventReader({ names, needsRatings }: ServingModel): (event: unknown) => RatingEvent {
  const readUser = fieldReader('user', names.userCol);
  const readItem = fieldReader('item', names.itemCol);
  const readRating = fieldReader('rating', names.ratingCol);
  return (event) => {
    if (typeof event !== 'object' || event === null || Array.isArray(event)) {
      throw new KindlingError('It must be an object with a user, an item and a rating.');
    }
    const user = requireId('user', readUser(event as Fields));
    const item = requireId('item', readItem(event as Fields));
    const given = needsRatings ? readRating(event as Fields) : 1;
    const rating = typeof given === 'boolean' || typeof given === 'bigint' ? Number(given) : given;
    if (typeof rating === 'number' && Number.isFinite(Math.fround(rating))) return [user, item, rating];
    throw new KindlingError(
      `Its rating is ${rating === undefined ? 'missing' : describeValue(rating)}, and must be a number.`,
    );
  };
}
