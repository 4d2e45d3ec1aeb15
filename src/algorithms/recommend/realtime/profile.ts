/** Items by index, each with a number: its rating, or its score. */
export interface Scored {
  items: number[];
  values: number[];
}

/** The stream's state for one user. Its size is bounded by the number of items, however long the stream runs. */
export interface Profile {
  /** The index in `ID_TYPES` of the type that the user's id first had, so that 7 and '7' share one document. */
  idType: number;
  /** The latest ratings, oldest first. An item that the model lacks has a negative index. */
  recent: Scored;
  /** Every item that the user has rated in the stream. */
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

export type RankedList = Scored & { isFallback?: boolean };

/** A way to compute a user's list as their ratings arrive. */
export interface RealtimeMethod {
  /** Called after the user rates `item`, which is then the last of `recent`. */
  observe?(profile: Profile, item: number): void;
  listOf(profile: Profile, ratedBefore: Int32Array): RankedList;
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
