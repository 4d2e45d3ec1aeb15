import type { Allocator, Heap } from '../../core/memory/heap.ts';
import { byteLength, subslice, type Slice } from '../../core/memory/slice.ts';
import { packColumn, plain } from './build.ts';
import { copyingKernels, sequentialSlice } from './copying.ts';
import { elementType, fieldsOf } from './data-types.ts';
import { checkTextFits, DictionaryBuilder, RunsView } from './dictionary.ts';
import { sliceColumn } from './gather.ts';
import { columnLength } from './read.ts';
import { allocateArray, allocateZeros } from './scratch.ts';
import { storageType } from './storage.ts';
import type { Batch, ByteRuns, Column, DataType, PlainEncoding } from './types.ts';

export type Encoded<E extends Column['encoding']> = Extract<Column, { encoding: E }>;

export function sumOf(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

/** The narrowest encoding that holds the values of all the slices. */
function commonEncoding(slices: readonly Slice<PlainEncoding>[]): PlainEncoding {
  if (slices.every((slice) => slice.$slice === slices[0].$slice)) return slices[0].$slice;
  return slices.some((slice) => slice.$slice === 'i64') ? 'i64' : 'f64';
}

export function concatSlices<T extends PlainEncoding>(
  allocator: Allocator,
  slices: readonly Slice<PlainEncoding>[],
  encoding: T,
): Slice<T> {
  const { heap } = allocator;
  const [target, result] = allocateArray(allocator, encoding, sumOf(slices.map((slice) => slice.length)));
  let position = 0;
  for (const slice of slices) {
    if (slice.$slice === encoding) {
      copyingKernels(heap).copyBytes(byteLength(slice), slice.offset, subslice(result, position).offset);
    } else if (target instanceof BigInt64Array) {
      const source = heap.view(slice);
      for (let i = 0; i < source.length; i++) target[position + i] = BigInt(source[i]);
    } else target.set(heap.view(slice) as never, position);
    position += slice.length;
  }
  return result;
}

/** The bytes that the entries use. */
function usedBytes(heap: Heap, { offsets, bytes }: ByteRuns): Slice<'u8'> {
  const view = heap.view(offsets);
  return subslice(bytes, view[0], view[view.length - 1]);
}

function concatRuns(allocator: Allocator, parts: ByteRuns[]): ByteRuns {
  const { heap } = allocator;
  const used = parts.map((part) => usedBytes(heap, part));
  checkTextFits(sumOf(used.map(byteLength)));
  const [target, offsets] = allocateArray(allocator, 'i32', 1 + sumOf(parts.map((part) => part.offsets.length - 1)));
  let entry = 0;
  target[0] = 0;
  parts.forEach((part, i) => {
    const shift = target[entry] - (used[i].offset - part.bytes.offset);
    copyingKernels(heap).copyShifted(part.offsets.length, shift, part.offsets.offset, subslice(offsets, entry).offset);
    entry += part.offsets.length - 1;
  });
  return { offsets, bytes: concatSlices(allocator, used, 'u8') };
}

/** That this many rows repeat no string suggests that few would repeat among the columns either. */
const MIN_UNREPEATED_ROWS = 256;

/** The column's strings, if each row has an entry of its own and these follow each other. */
function entriesInOrder(heap: Heap, { codes, dictionary }: Encoded<'dictionary'>): ByteRuns | undefined {
  const first = heap.view(codes)[0];
  const hasEnough = first + codes.length < dictionary.offsets.length;
  if (!hasEnough || !copyingKernels(heap).countsUp(codes.length, codes.offset)) return undefined;
  return { offsets: subslice(dictionary.offsets, first, first + codes.length + 1), bytes: dictionary.bytes };
}

function concatStrings(allocator: Allocator, columns: Encoded<'dictionary'>[], rows: number): Column {
  const { heap } = allocator;
  const { dictionary } = columns[0];
  const isShared = ({ dictionary: { offsets } }: Encoded<'dictionary'>): boolean =>
    offsets.offset === dictionary.offsets.offset && offsets.length === dictionary.offsets.length;
  if (columns.every(isShared)) {
    const slices = columns.map((column) => column.codes);
    return { encoding: 'dictionary', codes: concatSlices(allocator, slices, 'i32'), dictionary };
  }
  const parts =
    rows < MIN_UNREPEATED_ROWS * columns.length ? [] : columns.flatMap((column) => entriesInOrder(heap, column) ?? []);
  if (parts.length === columns.length)
    return {
      encoding: 'dictionary',
      codes: sequentialSlice(allocator, rows),
      dictionary: concatRuns(allocator, parts),
    };
  const [target, codes] = allocateArray(allocator, 'i32', rows);
  const builder = new DictionaryBuilder(allocator);
  let position = 0;
  for (const column of columns) {
    builder.addCoded(new RunsView(heap, column.dictionary), heap.view(column.codes), target.subarray(position));
    position += column.codes.length;
  }
  return { encoding: 'dictionary', codes, dictionary: builder.finish() };
}

function concatLists(allocator: Allocator, type: DataType, columns: Encoded<'list'>[], rows: number): Column {
  const [target, offsets] = allocateArray(allocator, 'i32', rows + 1);
  let row = 0;
  target[0] = 0;
  const elements = columns.map((column) => {
    const source = allocator.heap.view(column.offsets);
    const shift = target[row] - source[0];
    for (let i = 1; i < source.length; i++) target[++row] = source[i] + shift;
    return sliceColumn(column.elements, source[0], source[source.length - 1]);
  });
  return { encoding: 'list', offsets, elements: concatColumns(allocator, elementType(type), elements) };
}

function concatValues(allocator: Allocator, type: DataType, columns: Column[], lengths: number[]): Column {
  switch (columns[0].encoding) {
    case 'plain': {
      const slices = (columns as Encoded<'plain'>[]).map((column) => column.values);
      return plain(concatSlices(allocator, slices, commonEncoding(slices)));
    }
    case 'dictionary':
      return concatStrings(allocator, columns as Encoded<'dictionary'>[], sumOf(lengths));
    case 'list':
      return concatLists(allocator, type, columns as Encoded<'list'>[], sumOf(lengths));
    case 'serialized':
      return {
        encoding: 'serialized',
        values: concatRuns(
          allocator,
          (columns as Encoded<'serialized'>[]).map((column) => column.values),
        ),
      };
    case 'struct': {
      const parts = (i: number): Column[] => (columns as Encoded<'struct'>[]).map((column) => column.fields[i]);
      const fields = fieldsOf(storageType(type)).map((field, i) =>
        concatColumns(allocator, field.type, parts(i), lengths),
      );
      return { encoding: 'struct', fields };
    }
  }
}

/** Concatenates columns of one type, whatever their encodings. The result may share their slices. */
export function concatColumns(
  allocator: Allocator,
  type: DataType,
  columns: readonly Column[],
  lengths = columns.map(columnLength),
): Column {
  if (columns.length === 0) return packColumn(allocator, type, []);
  if (columns.length === 1) return columns[0];
  const joined = concatValues(allocator, type, [...columns], lengths);
  if (!columns.some((column) => column.nulls)) return joined;
  const [flags, nulls] = allocateZeros(allocator, 'u8', sumOf(lengths));
  let position = 0;
  columns.forEach((column, i) => {
    if (column.nulls) flags.set(allocator.heap.view(column.nulls), position);
    position += lengths[i];
  });
  return { ...joined, nulls };
}

export function concatBatches(allocator: Allocator, types: readonly DataType[], batches: readonly Batch[]): Batch {
  const filled = batches.filter((batch) => batch.rows > 0);
  const lengths = filled.map((batch) => batch.rows);
  const parts = (i: number): Column[] => filled.map((batch) => batch.columns[i]);
  return { rows: sumOf(lengths), columns: types.map((type, i) => concatColumns(allocator, type, parts(i), lengths)) };
}

export function sliceBatch({ columns }: Batch, start: number, end: number): Batch {
  return { rows: end - start, columns: columns.map((column) => sliceColumn(column, start, end)) };
}
