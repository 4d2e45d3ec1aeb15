import type { Allocator } from '../../core/memory/heap.ts';
import type { ElementType, Slice, SliceArrays } from '../../core/memory/slice.ts';

/** Allocates an uninitialised array in shared memory, and returns its view and its slice. */
export function allocateArray<T extends ElementType>(
  allocator: Allocator,
  type: T,
  length: number,
): [SliceArrays[T], Slice<T>] {
  const slice = allocator.allocate(type, length);
  return [allocator.heap.view(slice), slice];
}

/** As `allocateArray`, filled with zeros. */
export function allocateZeros<T extends ElementType>(
  allocator: Allocator,
  type: T,
  length: number,
): [SliceArrays[T], Slice<T>] {
  const [array, slice] = allocateArray(allocator, type, length);
  allocator.heap.clear(slice);
  return [array, slice];
}

/** An array in shared memory that is reallocated as it grows. */
export class GrowingArray<T extends 'u8' | 'i32' | 'f64'> {
  array: SliceArrays[T];
  slice: Slice<T>;

  constructor(
    private readonly allocator: Allocator,
    type: T,
    capacity = 256,
  ) {
    [this.array, this.slice] = allocateArray(allocator, type, capacity);
  }

  /** Returns the array with room for `length` elements, keeping its contents. */
  reserve(length: number): SliceArrays[T] {
    if (length <= this.array.length) return this.array;
    const [array, slice] = allocateArray(this.allocator, this.slice.$slice, Math.max(length, 2 * this.array.length));
    array.set(this.array);
    this.allocator.free(this.slice);
    [this.array, this.slice] = [array, slice];
    return array;
  }
}

/** The smallest power of two that keeps a hash table of `entries` at most half full. */
export function tableCapacity(entries: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(8, 2 * entries)));
}
