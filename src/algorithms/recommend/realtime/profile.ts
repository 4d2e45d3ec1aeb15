/** Items by index, each with a number: its rating, or its score. */
export interface Scored {
  items: number[];
  values: number[];
}

/** What a stream remembers of one user. It is bounded by the catalogue, however long the stream runs. */
export interface Profile {
  /** Which of `ID_TYPES` the user's id first came as, so that 7 and '7' have one document. */
  idType: number;
  /** The latest ratings, oldest first. An item that the model lacks has a negative index. */
  recent: Scored;
  /** Every item rated since the history. */
  rated: number[];
  /** Best first. Only the recent-ratings method keeps one. */
  list: Scored;
}

export const ID_TYPES = ['number', 'bigint', 'string'];

const HEADER_WORDS = 4;

/** Four counts, then the doubles, then the items. */
export function encodeProfile({ idType, recent, rated, list }: Profile): Uint8Array {
  const doubleCount = recent.items.length + list.items.length;
  const words = new Int32Array(HEADER_WORDS + 3 * doubleCount + rated.length);
  const doubles = new Float64Array(words.buffer, 4 * HEADER_WORDS, doubleCount);
  words.set([idType, recent.items.length, list.items.length, rated.length]);
  doubles.set(recent.values.concat(list.values));
  words.set(recent.items.concat(list.items, rated), HEADER_WORDS + 2 * doubleCount);
  return new Uint8Array(words.buffer);
}

export function decodeProfile({ buffer, byteOffset, length }: Uint8Array): Profile {
  const words = new Int32Array(buffer, byteOffset, length / 4);
  const [idType, recentCount, listCount, ratedCount] = words;
  const doubleCount = recentCount + listCount;
  const doubles = new Float64Array(buffer, byteOffset + 4 * HEADER_WORDS, doubleCount);
  const firstItem = HEADER_WORDS + 2 * doubleCount;
  return {
    idType,
    recent: { items: toArray(words, firstItem, recentCount), values: toArray(doubles, 0, recentCount) },
    list: {
      items: toArray(words, firstItem + recentCount, listCount),
      values: toArray(doubles, recentCount, listCount),
    },
    rated: toArray(words, firstItem + doubleCount, ratedCount),
  };
}

/** `Array.from` takes several times as long. */
function toArray(numbers: Int32Array | Float64Array, start: number, count: number): number[] {
  const array: number[] = [];
  for (let i = start; i < start + count; i++) array.push(numbers[i]);
  return array;
}

export type UserListing = Scored & { isFallback?: boolean };

/** A real-time method. */
export interface Lister {
  /** The user has just rated the item, which is the last of `recent`. */
  observe?(profile: Profile, item: number): void;
  listOf(profile: Profile, ratedBefore: Int32Array): UserListing;
}

export function remove({ items, values }: Scored, item: number): void {
  const position = items.indexOf(item);
  if (position < 0) return;
  for (let i = position + 1; i < items.length; i++) {
    items[i - 1] = items[i];
    values[i - 1] = values[i];
  }
  items.pop();
  values.pop();
}
