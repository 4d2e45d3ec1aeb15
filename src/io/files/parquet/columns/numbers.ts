// Builds columns of numbers from stored values.
import type { Allocator } from '../../../../engine/core/memory/heap.ts';
import { plain } from '../../../../engine/data/columns/build.ts';
import { sumOf } from '../../../../engine/data/columns/concat.ts';
import { allocateArray } from '../../../../engine/data/columns/scratch.ts';
import type { Column } from '../../../../engine/data/columns/types.ts';
import type { Slice } from '../../../../engine/core/memory/slice.ts';
import { viewOf } from '../pages/bit-packing.ts';
import type { StoredValues } from '../pages/encodings.ts';

const WORD = 2 ** 32;

export function totalCount(runs: readonly StoredValues[]): number {
  return sumOf(runs.map(({ count }) => count));
}

/** Calls `fill` with each run's bytes, and its share of `target`. */
function fillRuns<Target extends { subarray(from: number, to: number): Target }>(
  runs: readonly StoredValues[],
  target: Target,
  fill: (view: DataView, share: Target) => void,
): void {
  let position = 0;
  for (const { bytes, count } of runs) fill(viewOf(bytes), target.subarray(position, (position += count)));
}

// One loop for each kind of value, so that each sees a single kind of array and stays fast.

function copyWords(view: DataView, target: Int32Array): void {
  for (let i = 0; i < target.length; i++) target[i] = view.getInt32(4 * i, true);
}

function copyDoubles(view: DataView, target: Float64Array): void {
  for (let i = 0; i < target.length; i++) target[i] = view.getFloat64(8 * i, true);
}

function copyLowWords(view: DataView, target: Int32Array): void {
  for (let i = 0; i < target.length; i++) target[i] = view.getInt32(8 * i, true);
}

function convertLongs(view: DataView, target: Float64Array): void {
  for (let i = 0; i < target.length; i++)
    target[i] = view.getInt32(8 * i + 4, true) * WORD + view.getUint32(8 * i, true);
}

function convertHalves(view: DataView, target: Float32Array): void {
  for (let i = 0; i < target.length; i++) {
    const bits = view.getUint16(2 * i, true);
    const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
    const finite = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
    target[i] = (bits >> 15 ? -1 : 1) * (exponent < 31 ? finite : fraction === 0 ? Infinity : NaN);
  }
}

/** Gives 0 if these 64-bit integers fit 32 bits, 1 if they are safe as doubles, and else 2. */
function widthOfLongs({ bytes, count }: StoredValues): number {
  const view = viewOf(bytes);
  let [beyondWord, highBits] = [0, 0];
  for (let i = 0; i < count; i++) {
    const high = view.getInt32(8 * i + 4, true);
    beyondWord |= high ^ (view.getInt32(8 * i, true) >> 31);
    highBits |= high < 0 ? -high : high;
  }
  return beyondWord === 0 ? 0 : highBits >>> 21 === 0 ? 1 : 2;
}

/** A column that holds the stored bits as they are. */
function copied(allocator: Allocator, encoding: 'i32' | 'f32' | 'i64', runs: readonly StoredValues[]): Column {
  const [{ buffer, byteOffset, byteLength }, slice] = allocateArray(allocator, encoding, totalCount(runs));
  const words = runs.map(({ bytes }) => ({ bytes, count: bytes.length / 4 }));
  fillRuns(words, new Int32Array(buffer, byteOffset, byteLength / 4), copyWords);
  return plain(slice);
}

export function integerColumn(allocator: Allocator, runs: readonly StoredValues[], width: number): Column {
  if (width === 4) return copied(allocator, 'i32', runs);
  const needed = runs.reduce((widest, run) => Math.max(widest, widthOfLongs(run)), 0);
  if (needed === 2) return copied(allocator, 'i64', runs);
  const [target, slice] = allocateArray(allocator, needed === 0 ? 'i32' : 'f64', totalCount(runs));
  if (target instanceof Int32Array) fillRuns(runs, target, copyLowWords);
  else fillRuns(runs, target, convertLongs);
  return plain(slice);
}

export function floatColumn(allocator: Allocator, runs: readonly StoredValues[], width: number): Column {
  if (width === 4) return copied(allocator, 'f32', runs);
  const [target, slice] = allocateArray(allocator, width === 2 ? 'f32' : 'f64', totalCount(runs));
  if (target instanceof Float32Array) fillRuns(runs, target, convertHalves);
  else fillRuns(runs, target, copyDoubles);
  return plain(slice);
}

export function booleanColumn(allocator: Allocator, runs: readonly StoredValues[]): Column {
  const [target, slice] = allocateArray(allocator, 'u8', totalCount(runs));
  let position = 0;
  for (const { bytes, count } of runs) {
    target.set(bytes, position);
    position += count;
  }
  return plain(slice);
}

/** The narrowest column of these doubles, or undefined unless they are all safe integers. It may reuse their slice. */
export function asIntegers(allocator: Allocator, slice: Slice<'f64' | 'f32'>): Column | undefined {
  const numbers = allocator.heap.view(slice);
  let fitsWords = true;
  for (let i = 0; i < numbers.length; i++) {
    if ((numbers[i] | 0) === numbers[i]) continue;
    if (!Number.isSafeInteger(numbers[i])) return undefined;
    fitsWords = false;
  }
  const [target, narrowed] = allocateArray(allocator, fitsWords ? 'i32' : 'f64', numbers.length);
  // Adding zero turns -0 into 0.
  for (let i = 0; i < numbers.length; i++) target[i] = numbers[i] + 0;
  return plain(narrowed);
}

/** A way to read a value that lies from `start` up to `end`. */
export type Read<T> = (view: DataView, start: number, end: number) => T;

export function forEachValue(runs: readonly StoredValues[], width: number, visit: Read<void>): void {
  for (const { bytes, count, starts, ends } of runs) {
    const view = viewOf(bytes);
    if (starts) for (let i = 0; i < count; i++) visit(view, starts[i], ends![i]);
    else for (let i = 0; i < count; i++) visit(view, i * width, (i + 1) * width);
  }
}

/** The column of the integers that `read` computes, or undefined unless they are all safe, and so exact. */
export function computedIntegers(
  allocator: Allocator,
  runs: readonly StoredValues[],
  width: number,
  read: Read<number>,
): Column | undefined {
  const [numbers, slice] = allocateArray(allocator, 'f64', totalCount(runs));
  let position = 0;
  forEachValue(runs, width, (view, start, end) => void (numbers[position++] = read(view, start, end)));
  const column = asIntegers(allocator, slice);
  allocator.free(slice);
  return column;
}
