import { KindlingError } from '../../core/common/errors.ts';
import type { Allocator } from '../../core/memory/heap.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import { allocateArray } from './scratch.ts';
import type { Column, PlainEncoding } from './types.ts';

const MAX_ELEMENTS = 2 ** 31 - 1;

// One loop for each width, so that each sees a single kind of array and stays fast.
function gatherBytes(source: Uint8Array, rows: Int32Array, target: Uint8Array, missing: number): void {
  for (let i = 0; i < rows.length; i++) target[i] = rows[i] < 0 ? missing : source[rows[i]];
}

function gatherWords(source: Int32Array, rows: Int32Array, target: Int32Array): void {
  for (let i = 0; i < rows.length; i++) target[i] = rows[i] < 0 ? 0 : source[rows[i]];
}

function gatherWordPairs(source: Int32Array, rows: Int32Array, target: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    target[2 * i] = row < 0 ? 0 : source[2 * row];
    target[2 * i + 1] = row < 0 ? 0 : source[2 * row + 1];
  }
}

/** Views an array of 32-bit or 64-bit elements as 32-bit words. */
export function wordsOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength / 4);
}

export function gatherSlice<T extends PlainEncoding>(
  allocator: Allocator,
  slice: Slice<T>,
  rows: Int32Array,
): Slice<T> {
  const source = allocator.heap.view(slice);
  const [target, gathered] = allocateArray(allocator, slice.$slice, rows.length);
  if (source instanceof Uint8Array) gatherBytes(source, rows, target as Uint8Array, 0);
  else if (source.BYTES_PER_ELEMENT === 4) gatherWords(wordsOf(source), rows, wordsOf(target));
  else gatherWordPairs(wordsOf(source), rows, wordsOf(target));
  return gathered;
}

/** Gathers variable-length rows. Returns their new offsets, and the old position of each element. */
function gatherRuns(allocator: Allocator, slice: Slice<'i32'>, rows: Int32Array): [Slice<'i32'>, Slice<'i32'>] {
  const source = allocator.heap.view(slice);
  const [offsets, offsetsSlice] = allocateArray(allocator, 'i32', rows.length + 1);
  let total = 0;
  offsets[0] = 0;
  for (let i = 0; i < rows.length; i++) {
    if (rows[i] >= 0) total += source[rows[i] + 1] - source[rows[i]];
    offsets[i + 1] = total;
  }
  if (total > MAX_ELEMENTS) {
    throw new KindlingError('Repeating these arrays would take over 2 billion elements. Drop their column first.');
  }
  const [positions, positionsSlice] = allocateArray(allocator, 'i32', total);
  for (let i = 0; i < rows.length; i++) {
    for (let to = offsets[i]; to < offsets[i + 1]; to++) positions[to] = source[rows[i]] + to - offsets[i];
  }
  return [offsetsSlice, positionsSlice];
}

function gatherValues(allocator: Allocator, column: Column, rows: Int32Array): Column {
  switch (column.encoding) {
    case 'plain':
      return { encoding: 'plain', values: gatherSlice(allocator, column.values, rows) };
    case 'dictionary':
      return {
        encoding: 'dictionary',
        codes: gatherSlice(allocator, column.codes, rows),
        dictionary: column.dictionary,
      };
    case 'struct':
      return { encoding: 'struct', fields: column.fields.map((field) => gather(allocator, field, rows)) };
    case 'list': {
      const [offsets, positions] = gatherRuns(allocator, column.offsets, rows);
      const elements = gather(allocator, column.elements, allocator.heap.view(positions));
      allocator.free(positions);
      return { encoding: 'list', offsets, elements };
    }
    case 'serialized': {
      const [offsets, positions] = gatherRuns(allocator, column.values.offsets, rows);
      const bytes = gatherSlice(allocator, column.values.bytes, allocator.heap.view(positions));
      allocator.free(positions);
      return { encoding: 'serialized', values: { offsets, bytes } };
    }
  }
}

/** A column whose row i is the row `rows[i]` of `column`, or null where that is -1. It shares any dictionary. */
export function gather(allocator: Allocator, column: Column, rows: Int32Array): Column {
  const gathered = gatherValues(allocator, column, rows);
  if (!column.nulls && !rows.includes(-1)) return gathered;
  const [flags, nulls] = allocateArray(allocator, 'u8', rows.length);
  if (column.nulls) gatherBytes(allocator.heap.view(column.nulls), rows, flags, 1);
  else for (let i = 0; i < rows.length; i++) flags[i] = rows[i] >>> 31;
  if (flags.includes(1)) return { ...gathered, nulls };
  allocator.free(nulls);
  return gathered;
}

/** The rows `start` up to `end`, without copying. The offsets of a list then need not start at 0. */
export function sliceColumn(column: Column, start: number, end: number): Column {
  const nulls = column.nulls && { nulls: subslice(column.nulls, start, end) };
  switch (column.encoding) {
    case 'plain':
      return { ...column, ...nulls, values: subslice(column.values, start, end) };
    case 'dictionary':
      return { ...column, ...nulls, codes: subslice(column.codes, start, end) };
    case 'list':
      return { ...column, ...nulls, offsets: subslice(column.offsets, start, end + 1) };
    case 'struct':
      return { ...column, ...nulls, fields: column.fields.map((field) => sliceColumn(field, start, end)) };
    case 'serialized': {
      const { offsets, bytes } = column.values;
      return { ...column, ...nulls, values: { offsets: subslice(offsets, start, end + 1), bytes } };
    }
  }
}
