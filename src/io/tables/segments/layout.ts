import { KindlingError } from '../../../engine/core/common/errors.ts';
import { allocateCopy, type Allocator, type Heap } from '../../../engine/core/memory/heap.ts';
import { byteLength, subslice, type ElementType, type Slice } from '../../../engine/core/memory/slice.ts';
import { holdsKind } from '../../../engine/data/columns/data-types.ts';
import { RunsBuilder, RunsView } from '../../../engine/data/columns/dictionary.ts';
import { sliceColumn } from '../../../engine/data/columns/gather.ts';
import { allocateArray, allocateZeros } from '../../../engine/data/columns/scratch.ts';
import type { Batch, ByteRuns, Column, Schema } from '../../../engine/data/columns/types.ts';
import { ValueReader } from '../../../engine/data/values/codec.ts';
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

/** Returns views into `segment`, and copies nothing. */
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

// The only translation between columns in memory and stored arrays. When columns change, this file changes with them,
// and what is stored does not: see docs/storage-format.md.

const Layout = { plain: 0, dictionary: 1, list: 2, struct: 3, serialized: 4 } as const;

type Offsets = Slice<'i32'>;

/** Offsets that start at 0, and the range of elements that they cover. */
function rebase(allocator: Allocator, slice: Offsets): { offsets: Offsets; start: number; end: number } {
  const source = allocator.heap.view(slice);
  const [start, end] = [source[0], source[source.length - 1]];
  if (start === 0) return { offsets: slice, start, end };
  const [target, offsets] = allocateArray(allocator, 'i32', source.length);
  for (let i = 0; i < source.length; i++) target[i] = source[i] - start;
  return { offsets, start, end };
}

function runArrays(allocator: Allocator, runs: ByteRuns): Slice[] {
  const { offsets, start, end } = rebase(allocator, runs.offsets);
  return [offsets, subslice(runs.bytes, start, end)];
}

/** Leaves out the strings that no row uses: a filtered table must not store the text that it filtered out. */
function dictionaryArrays(allocator: Allocator, column: Extract<Column, { encoding: 'dictionary' }>): Slice[] {
  const { heap } = allocator;
  const [source, nulls] = [heap.view(column.codes), column.nulls && heap.view(column.nulls)];
  const { bytes, offsets, size } = new RunsView(heap, column.dictionary);
  const [codePlusOne, scratch] = allocateZeros(allocator, 'i32', size);
  const [target, codes] = allocateArray(allocator, 'i32', source.length);
  const used = new RunsBuilder(allocator);
  for (let row = 0; row < source.length; row++) {
    const entry = source[row];
    if (nulls?.[row]) target[row] = 0;
    else target[row] = (codePlusOne[entry] ||= used.append(bytes, offsets[entry], offsets[entry + 1]) + 1) - 1;
  }
  allocator.free(scratch);
  return [codes, ...runArrays(allocator, used.finish())];
}

/** A partition's arrays: first its outline, which says how to read the rest. Most are the batch's own slices. */
export function layOutBatch(allocator: Allocator, batch: Batch): Slice[] {
  const outline = [batch.rows, batch.columns.length];
  const arrays: Slice[] = [];

  function add(column: Column): void {
    outline.push(Layout[column.encoding], column.nulls ? 1 : 0);
    if (column.nulls) arrays.push(column.nulls);
    if (column.encoding === 'plain') arrays.push(column.values);
    else if (column.encoding === 'dictionary') arrays.push(...dictionaryArrays(allocator, column));
    else if (column.encoding === 'serialized') arrays.push(...runArrays(allocator, column.values));
    else if (column.encoding === 'struct') {
      outline.push(column.fields.length);
      column.fields.forEach(add);
    } else {
      const { offsets, start, end } = rebase(allocator, column.offsets);
      arrays.push(offsets);
      add(sliceColumn(column.elements, start, end));
    }
  }

  batch.columns.forEach(add);
  return [allocateCopy(allocator, 'i32', outline), ...arrays];
}

/** The reverse of `layOutBatch`, for the arrays of any number of partitions. */
export function batchesOf(heap: Heap, arrays: Slice[]): Batch[] {
  let position = 0;
  const nextArray = <T extends Slice>(): T => arrays[position++] as T;
  const nextRuns = (): ByteRuns => ({ offsets: nextArray(), bytes: nextArray() });

  function nextBatch(): Batch {
    const outline = heap.view(nextArray<Offsets>()).values();
    const nextWord = (): number => outline.next().value!;
    const nextColumns = (): Column[] => Array.from({ length: nextWord() }, nextColumn);

    function nextColumn(): Column {
      const layout = nextWord();
      const nulls = nextWord() ? { nulls: nextArray<Slice<'u8'>>() } : {};
      if (layout === Layout.plain) return { ...nulls, encoding: 'plain', values: nextArray() };
      if (layout === Layout.dictionary)
        return { ...nulls, encoding: 'dictionary', codes: nextArray(), dictionary: nextRuns() };
      if (layout === Layout.list) return { ...nulls, encoding: 'list', offsets: nextArray(), elements: nextColumn() };
      if (layout === Layout.struct) return { ...nulls, encoding: 'struct', fields: nextColumns() };
      return { ...nulls, encoding: 'serialized', values: nextRuns() };
    }

    return { rows: nextWord(), columns: nextColumns() };
  }

  const batches: Batch[] = [];
  while (position < arrays.length) batches.push(nextBatch());
  return batches;
}

function holdsInstances(heap: Heap, column: Column): boolean {
  if (column.encoding === 'list') return holdsInstances(heap, column.elements);
  if (column.encoding === 'struct') return column.fields.some((field) => holdsInstances(heap, field));
  if (column.encoding !== 'serialized') return false;
  const { bytes, offsets, size } = new RunsView(heap, column.values);
  for (let row = 0; row < size; row++) {
    const stream = bytes.subarray(offsets[row], offsets[row + 1]);
    if (stream.length > 0 && new ValueReader(stream, undefined).hasClasses) return true;
  }
  return false;
}

/** Refuses instances of classes, since their code is meaningful only in the kernel that declared it. */
export function checkStorable(heap: Heap, schema: Schema, { columns }: Batch): void {
  const field = schema.find(({ type }, i) => holdsKind(type, 'object') && holdsInstances(heap, columns[i]));
  if (!field) return;
  throw new KindlingError(
    `The column "${field.name}" holds instances of a class, and a saved table keeps data, never code. ` +
      'Turn them into plain objects first, as with { ...instance }.',
  );
}
