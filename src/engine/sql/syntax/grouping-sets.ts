import { formatCount } from '../../core/common/format.ts';
import { errorAt, type Place } from './place.ts';

// ROLLUP, CUBE and their combinations, as lists of grouping sets. A set lists positions among the keys.

export type GroupingSets = number[][];

/** Each row is aggregated once for each set. */
const MAX_GROUPING_SETS = 4096;

export function checkSetCount(count: number, place: Place | undefined): void {
  if (count <= MAX_GROUPING_SETS) return;
  throw errorAt(
    place,
    `This makes over ${formatCount(MAX_GROUPING_SETS)} grouping sets. List those that you need with GROUPING SETS.`,
  );
}

/** Every union of one set from each list. */
export function productOf(lists: readonly GroupingSets[], place: Place | undefined): GroupingSets {
  return lists.reduce<GroupingSets>(
    (product, sets) => {
      checkSetCount(product.length * sets.length, place);
      return product.flatMap((first) => sets.map((set) => [...first, ...set]));
    },
    [[]],
  );
}

/** Each element is one key, or several that are kept or left out together. */
export function setsOf(form: 'rollup' | 'cube', elements: number[][], place: Place | undefined): GroupingSets {
  if (form === 'cube')
    return productOf(
      elements.map((element) => [element, []]),
      place,
    );
  checkSetCount(elements.length + 1, place);
  return [...elements.map((_, dropped) => elements.slice(0, elements.length - dropped).flat()), []];
}
