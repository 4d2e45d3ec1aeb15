import type { Encoded } from '../../data/columns/concat.ts';
import { elementType } from '../../data/columns/data-types.ts';
import { DictionaryBuilder, RunsView } from '../../data/columns/dictionary.ts';
import { wordsOf } from '../../data/columns/gather.ts';
import { storageType } from '../../data/columns/storage.ts';
import { fieldColumns, usedElements, type TypedColumn } from './group.ts';
import { nullsOf, int32ValuesOf, wordPairsOf } from './words.ts';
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

function numberWords(space: Workspace, column: Encoded<'plain'>, { type }: TypedColumn): SortWords {
  const integers = int32ValuesOf(space, column, type);
  if (integers) return [integers];
  if (column.values.$slice === 'f32') return [floatWords(space, space.heap.view(column.values) as Float32Array)];
  const pairs = wordPairsOf(space, column, type);
  const [high, low] = [newInts(space, pairs.length / 2), newInts(space, pairs.length / 2)];
  const isDouble = storageType(type).kind === 'double' ? -1 : 0;
  for (let i = 0; i < high.length; i++) {
    const inversion = (pairs[2 * i + 1] >> 31) & isDouble;
    high[i] = pairs[2 * i + 1] ^ (inversion >>> 1);
    low[i] = pairs[2 * i] ^ inversion ^ SIGN_BIT;
  }
  return [high, low];
}

function stringRanks(space: Workspace, column: Encoded<'dictionary'>, rows: number): Int32Array {
  const builder = new DictionaryBuilder(space);
  const words = newInts(space, rows);
  builder.addCoded(new RunsView(space.heap, column.dictionary), space.heap.view(column.codes), words);
  const used = new RunsView(space.heap, builder.finish());
  const ranks = ranksOf(space, used.size, (a, b) => used.compare(a, used, b));
  for (let i = 0; i < rows; i++) words[i] = ranks[words[i]];
  return words;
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
      return numberWords(space, column, key);
    case 'dictionary':
      return [stringRanks(space, column, rows)];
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
