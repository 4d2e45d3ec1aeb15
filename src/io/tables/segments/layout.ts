import { RunsBuilder, RunsView } from '../../../engine/data/columns/dictionary.ts';
import { sliceColumn } from '../../../engine/data/columns/gather.ts';
import { allocateArray, allocateZeros } from '../../../engine/data/columns/scratch.ts';
import type { Batch, ByteRuns, Column } from '../../../engine/data/columns/types.ts';
import type { Allocator, Heap } from '../../../engine/core/memory/heap.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';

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

/** Without the strings that no row uses: a filtered table must not carry, or pay for, the text that it left out. */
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
  const [words, outlineSlice] = allocateArray(allocator, 'i32', outline.length);
  words.set(outline);
  return [outlineSlice, ...arrays];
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
