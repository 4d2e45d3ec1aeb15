// Turns a join's keys into words, which are equal on its two sides exactly if the keys are.
import { subslice, type Slice } from '../../core/memory/slice.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { gatherSlice } from '../../data/columns/gather.ts';
import { allocateZeros, tableCapacity } from '../../data/columns/scratch.ts';
import { findTexts, textsOf, type Texts, type TextTable } from '../../data/columns/text-table.ts';
import type { Attribute } from '../bound.ts';
import type { TypedColumn } from '../vectors/group.ts';
import { hashRows } from '../vectors/hash.ts';
import type { Rows } from '../vectors/rows.ts';
import { int32ValuesOf, nullsOf, wordPairsOf } from '../vectors/words.ts';
import { newInts, zeroInts, type Workspace } from '../vectors/workspace.ts';
import { findWords, indexWords, joinKernels, pairsOf } from './word-index.ts';
import type { IndexedRows, WordIndex, WordKeys } from './word-index.ts';

export interface JoinKey {
  attribute: Attribute;
  /** Whether null matches null. */
  nullSafe: boolean;
}

/** How a key becomes words, which the build side's column decides. Only a `hash` may be equal for unequal keys. */
type Coding = { kind: 'int32' | 'number' | 'hash' } | { kind: 'text'; table: TextTable };

export interface KeyIndex {
  codings: Coding[];
  /** The last is of the whole key. Those before it shorten parts of the key to one word each, so that two can be paired. */
  indexes: WordIndex[];
}

interface CodedKey extends WordKeys {
  /** Flags the rows that match nothing. */
  skipped?: Uint8Array;
}

/** Looks up each entry of the dictionary once, unless there are more of those than rows. */
function codeTexts(
  space: Workspace,
  { codes, dictionary }: Encoded<'dictionary'>,
  lookUp: (texts: Texts, found: Slice<'i32'>) => void,
): Int32Array {
  const { bytes, starts, ends } = textsOf(dictionary);
  const entries = space.heap.view(codes);
  // A column of nothing but nulls may have no entry at all.
  if (starts.length === 0) return zeroInts(space, codes.length);
  const isByRow = starts.length > codes.length;
  const select = (all: Slice<'i32'>): Slice<'i32'> => (isByRow ? gatherSlice(space, all, entries) : all);
  const found = space.allocate('i32', Math.min(starts.length, codes.length));
  lookUp({ bytes, starts: select(starts), ends: select(ends) }, found);
  return space.heap.view(isByRow ? found : gatherSlice(space, found, entries));
}

function indexTexts(space: Workspace, column: Encoded<'dictionary'>): [Coding, WordKeys] {
  const { offsets, bytes } = column.dictionary;
  const capacity = Math.min(offsets.length - 1, column.codes.length);
  const table: TextTable = {
    slots: allocateZeros(space, 'i32', 2 * tableCapacity(capacity))[1],
    offsets: allocateZeros(space, 'i32', capacity + 1)[1],
    bytes: space.allocate('u8', bytes.length),
  };
  let size = 0;
  const words = codeTexts(space, column, (texts, found) => (size = findTexts(space.heap, table, texts, found, 0)));
  const used = subslice(table.bytes, 0, space.heap.view(table.offsets)[size]);
  return [
    { kind: 'text', table: { ...table, bytes: used } },
    { words, width: 1 },
  ];
}

/** An integer that does not fit 32 bits is skipped. */
function narrowed(space: Workspace, pairs: Int32Array, nulls: Uint8Array | undefined): CodedKey {
  const words = newInts(space, pairs.length / 2);
  const [skipped] = allocateZeros(space, 'u8', words.length);
  for (let row = 0; row < words.length; row++) {
    words[row] = pairs[2 * row];
    skipped[row] = Number(pairs[2 * row + 1] !== words[row] >> 31) | (nulls ? nulls[row] : 0);
  }
  return { words, width: 1, skipped };
}

function codeKey(space: Workspace, coding: Coding, key: TypedColumn, rows: number, nullSafe: boolean): CodedKey {
  const { column, type } = key;
  const skipped = nullsOf(space, column);
  if (coding.kind === 'hash')
    return { words: hashRows(space, [key], rows), width: 1, skipped: nullSafe ? undefined : skipped };
  if (coding.kind === 'text') {
    const lookUp = (texts: Texts, found: Slice<'i32'>): number => findTexts(space.heap, coding.table, texts, found);
    return { words: codeTexts(space, column as Encoded<'dictionary'>, lookUp), width: 1, skipped };
  }
  const integers = coding.kind === 'int32' && int32ValuesOf(space, column as Encoded<'plain'>, type);
  if (integers) return { words: integers, width: 1, skipped };
  const words = wordPairsOf(space, column as Encoded<'plain'>, type);
  return coding.kind === 'int32' ? narrowed(space, words, skipped) : { words, width: 2, skipped };
}

function codeBuildKey(space: Workspace, key: TypedColumn, rows: number, nullSafe: boolean): [Coding, CodedKey] {
  const { column, type } = key;
  const matchesNulls = nullSafe && column.nulls !== undefined;
  if (column.encoding === 'dictionary' && !matchesNulls) {
    const [coding, keys] = indexTexts(space, column);
    return [coding, { ...keys, skipped: nullsOf(space, column) }];
  }
  const isNumber = column.encoding === 'plain' && !matchesNulls;
  const coding: Coding = { kind: !isNumber ? 'hash' : int32ValuesOf(space, column, type) ? 'int32' : 'number' };
  return [coding, codeKey(space, coding, key, rows, nullSafe)];
}

/** Makes one key of at most two words. `shorten` gives one word for two. */
function combine(space: Workspace, keys: CodedKey[], rows: number, shorten: (key: WordKeys) => Int32Array): WordKeys {
  if (keys.length === 0) return { words: zeroInts(space, rows), width: 1 };
  const asWord = (key: WordKeys): Int32Array => (key.width === 1 ? key.words : shorten(key));
  return keys.reduce((earlier, key) => pairsOf(space, asWord(earlier), asWord(key)));
}

function skippedByAny(space: Workspace, keys: CodedKey[]): Uint8Array | undefined {
  const lists = keys.flatMap(({ skipped }) => skipped ?? []);
  if (lists.length < 2) return lists[0];
  const [any] = allocateZeros(space, 'u8', lists[0].length);
  for (const skipped of lists) for (let row = 0; row < any.length; row++) any[row] |= skipped[row];
  return any;
}

function columnOf(rows: Rows, { attribute }: JoinKey): TypedColumn {
  return { column: rows.columns[attribute.id].get(), type: attribute.type };
}

export function indexKeys(space: Workspace, rows: Rows, keys: readonly JoinKey[]): IndexedRows<KeyIndex> {
  const coded = keys.map((key) => codeBuildKey(space, columnOf(rows, key), rows.count, key.nullSafe));
  const parts = coded.map(([, part]) => part);
  const indexes: WordIndex[] = [];
  const whole = combine(space, parts, rows.count, (part) => {
    const { index, firstRows } = indexWords(space, part);
    indexes.push(index);
    return firstRows;
  });
  const indexed = indexWords(space, whole, skippedByAny(space, parts));
  return { ...indexed, index: { codings: coded.map(([coding]) => coding), indexes: [...indexes, indexed.index] } };
}

/** Whether the rows that `findKeys` gives are sure to have equal keys. */
export function isExact({ codings }: KeyIndex): boolean {
  return codings.every(({ kind }) => kind !== 'hash');
}

/** For each row, the first indexed row that has its key, or -1. */
export function findKeys(
  space: Workspace,
  { codings, indexes }: KeyIndex,
  rows: Rows,
  keys: readonly JoinKey[],
): Int32Array {
  const parts = keys.map((key, i) => codeKey(space, codings[i], columnOf(rows, key), rows.count, key.nullSafe));
  let level = 0;
  const find = (part: WordKeys): Int32Array => findWords(space, indexes[level++], part);
  const found = find(combine(space, parts, rows.count, find));
  for (const { skipped } of parts)
    if (skipped) joinKernels(space.heap).dropSkipped(rows.count, skipped.byteOffset, found.byteOffset);
  return found;
}
