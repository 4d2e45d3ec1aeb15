import { findAll } from '../common/nested-values.ts';

export const ARRAY_TYPES = {
  u8: Uint8Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  i64: BigInt64Array,
} as const;

export interface SliceArrays {
  u8: Uint8Array;
  u16: Uint16Array;
  i32: Int32Array;
  u32: Uint32Array;
  f32: Float32Array;
  f64: Float64Array;
  i64: BigInt64Array;
}

export type ElementType = keyof SliceArrays;

/** The address of a typed array in the shared heap. It is plain data, so passing it around copies nothing. */
export interface Slice<T extends ElementType = ElementType> {
  readonly $slice: T;
  /** In bytes from the start of the heap, which is also its address in WebAssembly. */
  readonly offset: number;
  /** In elements. */
  readonly length: number;
  /** The offset of the allocation that it lies in, which lives as long as any block holds a slice of it. */
  readonly allocation: number;
}

/** Allocations start on a cache line of their own, so that two executors never write to the same one. */
export const ALIGNMENT = 64;

export function alignedSize(bytes: number): number {
  return Math.max(1, Math.ceil(bytes / ALIGNMENT)) * ALIGNMENT;
}

export function byteLength({ $slice, length }: Pick<Slice, '$slice' | 'length'>): number {
  return length * ARRAY_TYPES[$slice].BYTES_PER_ELEMENT;
}

/** Elements `start` up to `end`. Returning only the front of an allocation gives its tail back. */
export function subslice<T extends ElementType>(slice: Slice<T>, start: number, end = slice.length): Slice<T> {
  const offset = slice.offset + start * ARRAY_TYPES[slice.$slice].BYTES_PER_ELEMENT;
  return { $slice: slice.$slice, offset, length: end - start, allocation: slice.allocation };
}

/** The slices' addresses, as arguments for a WebAssembly kernel. An absent slice gives 0. */
export function addressesOf(...slices: (Slice | undefined)[]): number[] {
  return slices.map((slice) => slice?.offset ?? 0);
}

export function isSlice(value: object): value is Slice {
  return '$slice' in value;
}

export function slicesIn(value: unknown): Slice[] {
  return findAll(value, isSlice);
}

/** How much shared memory a value addresses. */
export function bytesIn(value: unknown): number {
  return slicesIn(value).reduce((total, slice) => total + byteLength(slice), 0);
}
