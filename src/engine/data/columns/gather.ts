import { KindlingError } from '../../core/common/errors.ts';
import type { Allocator } from '../../core/memory/heap.ts';
import { addressesOf, ARRAY_TYPES, subslice, type Slice } from '../../core/memory/slice.ts';
import { copyingKernels, withAddress } from './copying.ts';
import { allocateArray } from './scratch.ts';
import type { ByteRuns, Column, PlainEncoding } from './types.ts';

const MAX_ELEMENTS = 2 ** 31 - 1;

/** Views an array of 32-bit or 64-bit elements as 32-bit words. */
export function wordsOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength / 4);
}

/** Also gives whether a row was -1. Such a row gets 0, or in an array of bytes, `missingByte`. */
function gatherArray<T extends PlainEncoding>(
  allocator: Allocator,
  source: Slice<T>,
  rows: Int32Array,
  missingByte = 0,
): [gathered: Slice<T>, isAnyMissing: boolean] {
  const kernels = copyingKernels(allocator.heap);
  const target = allocator.allocate(source.$slice, rows.length);
  const width = ARRAY_TYPES[source.$slice].BYTES_PER_ELEMENT;
  const isAnyMissing = withAddress(allocator, rows, (address) => {
    const arrays = [source.offset, address, target.offset];
    if (width === 1) return kernels.gatherBytes(rows.length, missingByte, ...arrays);
    return width === 4 ? kernels.gatherWords(rows.length, ...arrays) : kernels.gatherWordPairs(rows.length, ...arrays);
  });
  return [target, Boolean(isAnyMissing)];
}

export function gatherSlice<T extends PlainEncoding>(
  allocator: Allocator,
  slice: Slice<T>,
  rows: Int32Array,
): Slice<T> {
  return gatherArray(allocator, slice, rows)[0];
}

/** For variable-length rows: where each starts now, their new offsets, and their whole length. */
function measureRuns(
  allocator: Allocator,
  oldOffsets: Slice<'i32'>,
  rows: Int32Array,
): { starts: Slice<'i32'>; offsets: Slice<'i32'>; total: number } {
  const [starts, offsets] = [allocator.allocate('i32', rows.length), allocator.allocate('i32', rows.length + 1)];
  const total = withAddress(allocator, rows, (address) =>
    copyingKernels(allocator.heap).measureRuns(rows.length, oldOffsets.offset, address, starts.offset, offsets.offset),
  );
  if (total > MAX_ELEMENTS) {
    throw new KindlingError('Repeating these arrays would take over 2 billion elements. Drop their column first.');
  }
  return { starts, offsets, total };
}

export function gatherRuns(allocator: Allocator, runs: ByteRuns, entries: Int32Array): ByteRuns {
  const { starts, offsets, total } = measureRuns(allocator, runs.offsets, entries);
  const bytes = allocator.allocate('u8', total);
  copyingKernels(allocator.heap).copyRuns(entries.length, ...addressesOf(runs.bytes, starts, offsets, bytes));
  allocator.free(starts);
  return { offsets, bytes };
}

function gatherLists(allocator: Allocator, column: Column & { encoding: 'list' }, rows: Int32Array): Column {
  const { starts, offsets, total } = measureRuns(allocator, column.offsets, rows);
  const [from, to] = [allocator.heap.view(starts), allocator.heap.view(offsets)];
  const [positions, positionsSlice] = allocateArray(allocator, 'i32', total);
  for (let i = 0; i < rows.length; i++) for (let at = to[i]; at < to[i + 1]; at++) positions[at] = from[i] + at - to[i];
  const elements = gather(allocator, column.elements, positions);
  allocator.free([starts, positionsSlice]);
  return { encoding: 'list', offsets, elements };
}

/** Also gives whether a row may have been -1. */
function gatherValues(allocator: Allocator, column: Column, rows: Int32Array): [Column, boolean] {
  switch (column.encoding) {
    case 'plain': {
      const [values, isAnyMissing] = gatherArray(allocator, column.values, rows);
      return [{ encoding: 'plain', values }, isAnyMissing];
    }
    case 'dictionary': {
      const [codes, isAnyMissing] = gatherArray(allocator, column.codes, rows);
      return [{ encoding: 'dictionary', codes, dictionary: column.dictionary }, isAnyMissing];
    }
    case 'struct':
      return [{ encoding: 'struct', fields: column.fields.map((field) => gather(allocator, field, rows)) }, true];
    case 'list':
      return [gatherLists(allocator, column, rows), true];
    case 'serialized':
      return [{ encoding: 'serialized', values: gatherRuns(allocator, column.values, rows) }, true];
  }
}

function gatherNulls(allocator: Allocator, nulls: Column['nulls'], rows: Int32Array): Slice<'u8'> {
  if (nulls) return gatherArray(allocator, nulls, rows, 1)[0];
  const flags = allocator.allocate('u8', rows.length);
  withAddress(allocator, rows, (address) =>
    copyingKernels(allocator.heap).flagMissing(rows.length, address, flags.offset),
  );
  return flags;
}

/** A column whose row i is the row `rows[i]` of `column`, or null where that is -1. It shares any dictionary. */
export function gather(allocator: Allocator, column: Column, rows: Int32Array): Column {
  const [gathered, mayBeMissing] = gatherValues(allocator, column, rows);
  if (!column.nulls && !mayBeMissing) return gathered;
  const nulls = gatherNulls(allocator, column.nulls, rows);
  if (allocator.heap.view(nulls).includes(1)) return { ...gathered, nulls };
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
