import { allocateCopy, type Allocator } from '../../core/memory/heap.ts';
import { defineKernels, type Address } from '../../core/memory/kernels.ts';
import type { Slice } from '../../core/memory/slice.ts';
import code from './assembly/copying.ts?wasm';

export const copyingKernels = defineKernels<{
  gatherBytes(count: number, missing: number, ...arrays: Address[]): number;
  gatherWords(count: number, ...arrays: Address[]): number;
  gatherWordPairs(count: number, ...arrays: Address[]): number;
  scatterBytes(count: number, ...arrays: Address[]): void;
  scatterWords(count: number, ...arrays: Address[]): void;
  scatterWordPairs(count: number, ...arrays: Address[]): void;
  flagMissing(count: number, ...arrays: Address[]): void;
  copyBytes(length: number, source: Address, target: Address): void;
  copyShifted(count: number, shift: number, source: Address, target: Address): void;
  countUp(count: number, first: number, target: Address): void;
  countsUp(count: number, words: Address): number;
  measureRuns(count: number, ...arrays: Address[]): number;
  copyRuns(count: number, ...arrays: Address[]): void;
  measureScatteredRuns(count: number, ...arrays: Address[]): number;
  scatterRuns(count: number, ...arrays: Address[]): void;
}>(code);

/** Calls `use` with the address of `words`, which are copied for that time if they lie outside the shared memory. */
export function withAddress<T>(allocator: Allocator, words: Int32Array, use: (address: Address) => T): T {
  if (!(words.buffer instanceof ArrayBuffer)) return use(words.byteOffset);
  const copy = allocateCopy(allocator, 'i32', words);
  const result = use(copy.offset);
  allocator.free(copy);
  return result;
}

/** 0, 1, 2 and so on. */
export function sequentialSlice(allocator: Allocator, length: number): Slice<'i32'> {
  const slice = allocator.allocate('i32', length);
  copyingKernels(allocator.heap).countUp(length, 0, slice.offset);
  return slice;
}
