// Finds the first row that has a key of one or two words.
import { defineKernels, type Address } from '../../core/memory/kernels.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { copyingKernels } from '../../data/columns/copying.ts';
import { tableCapacity } from '../../data/columns/scratch.ts';
import { fitsDirectTable } from '../vectors/numbering.ts';
import { extentOf } from '../vectors/words.ts';
import { newInts, type Workspace } from '../vectors/workspace.ts';
import code from './assembly/join.ts?wasm';

type Indexer = (count: number, leastOrMask: number, ...arrays: Address[]) => number;
type Finder = (count: number, mask: number, ...arrays: Address[]) => void;

export const joinKernels = defineKernels<{
  empty(count: number, slots: Address): void;
  indexDirectly: Indexer;
  indexWords: Indexer;
  indexPairs: Indexer;
  findDirectly(count: number, least: number, lastSlot: number, ...arrays: Address[]): void;
  findWords: Finder;
  findPairs: Finder;
  pairUp(count: number, ...arrays: Address[]): void;
  dropSkipped(count: number, skipped: Address, found: Address): void;
  listRows(count: number, wantsMatched: boolean, found: Address, rows: Address): number;
}>(code);

/** A key for each row, of `width` words. */
export interface WordKeys {
  words: Int32Array;
  width: 1 | 2;
}

/** Dense integers, such as most ids, address their slots directly from `least` on. Other keys are hashed. */
export type WordIndex = { slots: Slice<'i32'> } & ({ least: number } | { keys: Slice<'i32'> });

/** Keys that span up to a few times this many values are addressed directly, however few they are. */
const SMALL_TABLE_ROWS = 2 ** 16;

export interface IndexedRows<Index> {
  index: Index;
  /** For each row, the first that has its key, or -1 if it was skipped. */
  firstRows: Int32Array;
  hasRepeats: boolean;
}

export function indexWords(space: Workspace, { words, width }: WordKeys, skipped?: Uint8Array): IndexedRows<WordIndex> {
  const kernels = joinKernels(space.heap);
  const count = words.length / width;
  const extent = width === 1 && extentOf(space, words);
  const isDense = extent && fitsDirectTable(extent.max - extent.min, Math.max(count, SMALL_TABLE_ROWS));
  // At most a third of a hash table's slots are taken, so that a lookup rarely needs a second step.
  const slots = space.allocate('i32', isDense ? extent.max - extent.min + 2 : tableCapacity(1.5 * count));
  const firstRows = newInts(space, count);
  const arrays = [words.byteOffset, skipped?.byteOffset ?? 0, slots.offset, firstRows.byteOffset];
  kernels.empty(slots.length, slots.offset);
  if (isDense) {
    const hasRepeats = kernels.indexDirectly(count, extent.min, ...arrays) !== 0;
    return { index: { slots, least: extent.min }, firstRows, hasRepeats };
  }
  const hasRepeats = kernels[width === 1 ? 'indexWords' : 'indexPairs'](count, slots.length - 1, ...arrays) !== 0;
  const keys = space.allocate('i32', words.length);
  copyingKernels(space.heap).copyBytes(words.byteLength, words.byteOffset, keys.offset);
  return { index: { slots, keys }, firstRows, hasRepeats };
}

/** For each key, the first indexed row that has it, or -1. */
export function findWords(space: Workspace, index: WordIndex, { words, width }: WordKeys): Int32Array {
  const kernels = joinKernels(space.heap);
  const found = newInts(space, words.length / width);
  const { length, offset } = index.slots;
  if ('least' in index) {
    kernels.findDirectly(found.length, index.least, length - 1, words.byteOffset, offset, found.byteOffset);
  } else {
    const find = width === 1 ? 'findWords' : 'findPairs';
    kernels[find](found.length, length - 1, words.byteOffset, index.keys.offset, offset, found.byteOffset);
  }
  return found;
}

export function pairsOf(space: Workspace, firsts: Int32Array, seconds: Int32Array): WordKeys {
  const words = newInts(space, 2 * firsts.length);
  joinKernels(space.heap).pairUp(firsts.length, firsts.byteOffset, seconds.byteOffset, words.byteOffset);
  return { words, width: 2 };
}
