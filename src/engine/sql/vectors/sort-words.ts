import type { Encoded } from '../../data/columns/concat.ts';
import { elementType, LONG } from '../../data/columns/data-types.ts';
import { wordsOf } from '../../data/columns/gather.ts';
import { fieldColumns, usedElements, type TypedColumn } from './group.ts';
import { sortingKernels } from './sorting/kernels.ts';
import { stringRanks } from './sorting/row-order.ts';
import { nullsOf, int32ValuesOf } from './words.ts';
import { sequentialInts, newInts, type Workspace } from './workspace.ts';

/** Normalised sort keys: read-only arrays of one integer for each row, the most significant array first. */
export type SortWords = Int32Array[];

const SIGN_BIT = 1 << 31;

export function compareRows(words: SortWords, a: number, b: number): number {
  for (let i = 0; i < words.length; i++) {
    if (words[i][a] !== words[i][b]) return words[i][a] < words[i][b] ? -1 : 1;
  }
  return 0;
}

/** The sort rank of each of `count` items. Equal items get the same rank. */
function ranksOf(space: Workspace, count: number, compare: (a: number, b: number) => number): Int32Array {
  const order = sequentialInts(space, count).sort(compare);
  const ranks = newInts(space, count);
  for (let i = 0; i < count; i++)
    ranks[order[i]] = i > 0 && compare(order[i - 1], order[i]) === 0 ? ranks[order[i - 1]] : i;
  return ranks;
}

/** A float's bits sort as an integer once a negative float's magnitude bits are inverted. */
function floatWords(space: Workspace, values: Float32Array): Int32Array {
  const bits = wordsOf(values);
  const words = newInts(space, values.length);
  for (let i = 0; i < words.length; i++) {
    const magnitude = bits[i] & ~SIGN_BIT;
    words[i] = magnitude > 0x7f800000 ? ~SIGN_BIT : bits[i] < 0 ? 0 - magnitude : magnitude;
  }
  return words;
}

function numberWords(space: Workspace, column: Encoded<'plain'>): SortWords {
  const integers = int32ValuesOf(space, column, LONG);
  if (integers) return [integers];
  if (column.values.$slice === 'f32') return [floatWords(space, space.heap.view(column.values) as Float32Array)];
  const { $slice, offset, length } = column.values;
  const [high, low] = [newInts(space, length), newInts(space, length)];
  const split = $slice === 'i64' ? 'splitLongs' : 'splitDoubles';
  sortingKernels(space.heap)[split](length, offset, high.byteOffset, low.byteOffset);
  return [high, low];
}

function listRanks(space: Workspace, column: Encoded<'list'>, { type }: TypedColumn, rows: number): Int32Array {
  const { offsets, first, length, elements } = usedElements(space, column);
  const words = sortWords(space, { column: elements, type: elementType(type) }, length);
  return ranksOf(space, rows, (a, b) => {
    const lengthOfA = offsets[a + 1] - offsets[a];
    const lengthOfB = offsets[b + 1] - offsets[b];
    for (let i = 0; i < lengthOfA && i < lengthOfB; i++) {
      const order = compareRows(words, offsets[a] - first + i, offsets[b] - first + i);
      if (order !== 0) return order;
    }
    return lengthOfA - lengthOfB;
  });
}

/** The sort words for ascending order. Those of a null row are undefined. */
export function valueWords(space: Workspace, key: TypedColumn, rows: number): SortWords {
  const { column } = key;
  switch (column.encoding) {
    case 'plain':
      return numberWords(space, column);
    case 'dictionary':
      return [stringRanks(space, column)];
    case 'list':
      return [listRanks(space, column, key, rows)];
    case 'struct':
      return fieldColumns(key).flatMap((field) => sortWords(space, field, rows));
    case 'serialized':
      throw new TypeError('Objects have no order.');
  }
}

export function sortWords(
  space: Workspace,
  key: TypedColumn,
  rows: number,
  descending = false,
  nullsFirst = true,
): SortWords {
  const nulls = nullsOf(space, key.column);
  const inversion = descending ? -1 : 0;
  const words = valueWords(space, key, rows).map((ascending) => {
    if (!descending && !nulls) return ascending;
    const adjusted = newInts(space, rows);
    for (let i = 0; i < rows; i++) adjusted[i] = nulls && nulls[i] ? 0 : ascending[i] ^ inversion;
    return adjusted;
  });
  if (!nulls) return words;
  const nullWords = newInts(space, rows);
  for (let i = 0; i < rows; i++) nullWords[i] = nullsFirst ? 1 - nulls[i] : nulls[i];
  return [nullWords, ...words];
}
