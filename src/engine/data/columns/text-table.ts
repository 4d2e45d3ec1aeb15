// Batched lookups in a hash table of texts, whose layout assembly/text-table.ts describes.
import type { Allocator, Heap } from '../../core/memory/heap.ts';
import { defineKernels } from '../../core/memory/kernels.ts';
import { addressesOf, subslice, type Slice } from '../../core/memory/slice.ts';
import code from './assembly/text-table.ts?wasm';
import { allocateZeros } from './scratch.ts';
import type { ByteRuns } from './types.ts';

const kernelsOf = defineKernels<{
  findTexts(count: number, adds: boolean, size: number, mask: number, ...arrays: number[]): number;
  moveSlots(oldWords: number, mask: number, ...arrays: number[]): void;
  hashTexts(count: number, ...arrays: number[]): void;
  pickTexts(count: number, ...arrays: number[]): void;
  listUsedEntries(count: number, ...arrays: number[]): number;
  replaceCodes(count: number, used: number, ...arrays: number[]): void;
}>(code);

export interface TextTable extends ByteRuns {
  /** The length is a power of two. */
  slots: Slice<'i32'>;
}

/** Text i is `bytes` from `starts[i]` up to `ends[i]`. */
export interface Texts {
  bytes: Slice<'u8'>;
  starts: Slice<'i32'>;
  ends: Slice<'i32'>;
}

export function textsOf({ offsets, bytes }: ByteRuns): Texts {
  return { bytes, starts: subslice(offsets, 0, offsets.length - 1), ends: subslice(offsets, 1) };
}

/**
 * Writes each text's code to `codes`, or -1 if it is missing. Given the table's `size`, it adds the missing texts
 * instead, for which the caller must have reserved room, and returns the new size.
 */
export function findTexts(heap: Heap, table: TextTable, texts: Texts, codes: Slice<'i32'>, size?: number): number {
  const { slots, offsets, bytes } = table;
  const arrays = addressesOf(texts.bytes, texts.starts, texts.ends, codes, slots, offsets, bytes);
  return kernelsOf(heap).findTexts(texts.starts.length, size !== undefined, size ?? 0, slots.length - 2, ...arrays);
}

export function moveSlots(heap: Heap, from: Slice<'i32'>, to: Slice<'i32'>): void {
  kernelsOf(heap).moveSlots(from.length, to.length - 2, from.offset, to.offset);
}

/** The `hashBytes` of each text. */
export function hashTexts(allocator: Allocator, { bytes, starts, ends }: Texts): Slice<'i32'> {
  const hashes = allocator.allocate('i32', starts.length);
  kernelsOf(allocator.heap).hashTexts(starts.length, ...addressesOf(bytes, starts, ends, hashes));
  return hashes;
}

/** Some entries of `runs`, whose numbers are in the shared memory. */
export function pickTexts(allocator: Allocator, { offsets, bytes }: ByteRuns, entries: Int32Array): Texts {
  const [starts, ends] = [allocator.allocate('i32', entries.length), allocator.allocate('i32', entries.length)];
  kernelsOf(allocator.heap).pickTexts(entries.length, entries.byteOffset, ...addressesOf(offsets, starts, ends));
  return { bytes, starts, ends };
}

/** With this many times more entries than rows, few rows share one. */
const MIN_ENTRIES_PER_ROW = 16;

/**
 * Writes to `target` the new code of each of `codes`, which are entries of `runs`. `find` gives the new codes of texts,
 * which it gets in order of first use. Both arrays are in the shared memory.
 */
export function recode(
  allocator: Allocator,
  runs: ByteRuns,
  codes: Int32Array,
  target: Int32Array,
  find: (texts: Texts, found: Slice<'i32'>) => void,
): void {
  const { heap } = allocator;
  const size = runs.offsets.length - 1;
  const findEntries = (entries: Int32Array): Slice<'i32'> => {
    const [texts, found] = [pickTexts(allocator, runs, entries), allocator.allocate('i32', entries.length)];
    find(texts, found);
    allocator.free([texts.starts, texts.ends]);
    return found;
  };
  if (size > MIN_ENTRIES_PER_ROW * codes.length) {
    const found = findEntries(codes);
    target.set(heap.view(found));
    return allocator.free(found);
  }
  const [, table] = allocateZeros(allocator, 'i32', size);
  const used = allocator.allocate('i32', Math.min(size, codes.length) + 1);
  const count = kernelsOf(heap).listUsedEntries(codes.length, codes.byteOffset, ...addressesOf(table, used));
  const found = findEntries(heap.view(subslice(used, 0, count)));
  kernelsOf(heap).replaceCodes(
    codes.length,
    count,
    codes.byteOffset,
    target.byteOffset,
    ...addressesOf(table, used, found),
  );
  allocator.free([table, used, found]);
}
