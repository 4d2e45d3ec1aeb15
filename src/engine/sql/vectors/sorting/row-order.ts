import type { Allocator } from '../../../core/memory/heap.ts';
import { addressesOf, type Slice } from '../../../core/memory/slice.ts';
import { concatSlices, type Encoded } from '../../../data/columns/concat.ts';
import { sequentialSlice } from '../../../data/columns/copying.ts';
import { gatherSlice } from '../../../data/columns/gather.ts';
import { noBreaks, sortingKernels, withRadixScratch } from './kernels.ts';

/** A stable sort, one word at a time from the most significant. Each word orders only the rows that are still tied. */
export class RowOrder {
  readonly rows: Int32Array;
  /** 1 at each place whose row differs from the one before, and after the last place. */
  readonly breaks: Slice<'u8'>;
  hasTies: boolean;

  constructor(
    private readonly allocator: Allocator,
    count: number,
  ) {
    this.rows = allocator.heap.view(sequentialSlice(allocator, count));
    this.breaks = noBreaks(allocator, count);
    this.hasTies = count > 1;
  }

  breakTiesBy(words: readonly Int32Array[]): void {
    const { allocator, rows, breaks } = this;
    const kernels = sortingKernels(allocator.heap);
    withRadixScratch(allocator, rows.length, (scratch) => {
      for (const { byteOffset } of words)
        this.hasTies &&= kernels.breakTies(rows.length, byteOffset, rows.byteOffset, breaks.offset, ...scratch) !== 0;
    });
  }
}

/** A number for each row that sorts as its string does. Equal strings get the same number. */
export function stringRanks(allocator: Allocator, { codes, dictionary }: Encoded<'dictionary'>): Int32Array {
  const { offsets, bytes } = dictionary;
  const size = offsets.length - 1;
  const entries = size <= codes.length ? sequentialSlice(allocator, size) : concatSlices(allocator, [codes], 'i32');
  const count = entries.length;
  const arrays = [
    allocator.allocate('i32', size),
    allocator.allocate('i32', count),
    entries,
    noBreaks(allocator, count),
  ] as const;
  withRadixScratch(allocator, count, (scratch) =>
    sortingKernels(allocator.heap).rankTexts(count, ...addressesOf(offsets, bytes, ...arrays), ...scratch),
  );
  const ranks = gatherSlice(allocator, arrays[0], allocator.heap.view(codes));
  allocator.free(arrays);
  return allocator.heap.view(ranks);
}
