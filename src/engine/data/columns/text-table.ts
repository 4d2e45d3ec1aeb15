// Batched lookups in a hash table of texts, whose layout assembly/text-table.ts describes.
import type { Heap } from '../../core/memory/heap.ts';
import { defineKernels } from '../../core/memory/kernels.ts';
import { addressesOf, subslice, type Slice } from '../../core/memory/slice.ts';
import code from './assembly/text-table.ts?wasm';
import type { ByteRuns } from './types.ts';

const kernelsOf = defineKernels<{
  findTexts(count: number, adds: boolean, size: number, mask: number, ...arrays: number[]): number;
  moveSlots(oldWords: number, mask: number, ...arrays: number[]): void;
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
