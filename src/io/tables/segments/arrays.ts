import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Allocator, Heap } from '../../../engine/core/memory/heap.ts';
import { byteLength, subslice, type ElementType, type Slice } from '../../../engine/core/memory/slice.ts';
import type { Bytes } from '../coding/kernels.ts';

// A segment is a run of typed arrays. Each has two 32-bit words, its type's position here and its length, and is
// padded with zeros to a multiple of 8 bytes, so that it can be used where it is read.
const STORED_TYPES: readonly ElementType[] = ['u8', 'i32', 'f32', 'f64', 'i64'];
const HEADER_BYTES = 8;

type Extent = Pick<Slice, '$slice' | 'length'>;

export function storedBytesOf(arrays: readonly Extent[]): number {
  return arrays.reduce((total, array) => total + HEADER_BYTES + Math.ceil(byteLength(array) / 8) * 8, 0);
}

function headerAt(heap: Heap, segment: Bytes, position: number): Uint32Array {
  return heap.view({ ...segment, $slice: 'u32', offset: segment.offset + position, length: 2 });
}

export function joinArrays(allocator: Allocator, arrays: readonly Slice[]): Bytes {
  const { heap } = allocator;
  const segment = allocator.allocate('u8', storedBytesOf(arrays));
  const target = heap.view(segment);
  let position = 0;
  for (const array of arrays) {
    const [length, end] = [byteLength(array), position + storedBytesOf([array])];
    headerAt(heap, segment, position).set([STORED_TYPES.indexOf(array.$slice), array.length]);
    target.set(heap.view({ ...array, $slice: 'u8', length }), position + HEADER_BYTES);
    target.fill(0, position + HEADER_BYTES + length, end);
    position = end;
  }
  return segment;
}

/** The arrays lie in `segment`: nothing is copied. */
export function splitArrays(heap: Heap, segment: Bytes): Slice[] {
  const arrays: Slice[] = [];
  for (let position = 0; position < segment.length;) {
    const [type, length] = headerAt(heap, segment, position);
    const array = { ...subslice(segment, position + HEADER_BYTES), $slice: STORED_TYPES[type], length };
    position += array.$slice ? storedBytesOf([array]) : Infinity;
    if (position > segment.length) throw new KindlingError('These stored bytes are not a table that Kindling wrote.');
    arrays.push(array);
  }
  return arrays;
}
