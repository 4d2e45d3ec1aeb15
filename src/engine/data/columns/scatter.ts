// Moves each row to a place of its own. Where the places run along a few dozen ranges, as in a shuffle, this is several
// times faster than a gather, which would fetch each cache line once for each of its rows.
import type { Allocator } from '../../core/memory/heap.ts';
import { addressesOf, ARRAY_TYPES, type Slice } from '../../core/memory/slice.ts';
import type { Encoded } from './concat.ts';
import { copyingKernels, sequentialSlice } from './copying.ts';
import { gather } from './gather.ts';
import type { ByteRuns, Column, PlainEncoding } from './types.ts';

/** Strings are mostly distinct up to this many rows for each. */
const MAX_ROWS_PER_STRING = 1.5;

const SCATTERERS = { 1: 'scatterBytes', 4: 'scatterWords', 8: 'scatterWordPairs' } as const;

function scatterSlice<T extends PlainEncoding>(allocator: Allocator, source: Slice<T>, places: Slice<'i32'>): Slice<T> {
  const target = allocator.allocate(source.$slice, source.length);
  const kernel = SCATTERERS[ARRAY_TYPES[source.$slice].BYTES_PER_ELEMENT as 1 | 4 | 8];
  copyingKernels(allocator.heap)[kernel](source.length, ...addressesOf(source, places, target));
  return target;
}

/** Each row's string at its place, unless they repeat enough to be worth their dictionary. */
function scatterStrings(
  allocator: Allocator,
  column: Encoded<'dictionary'>,
  places: Slice<'i32'>,
): ByteRuns | undefined {
  const { codes, dictionary } = column;
  if (codes.length > MAX_ROWS_PER_STRING * (dictionary.offsets.length - 1)) return undefined;
  const kernels = copyingKernels(allocator.heap);
  const offsets = allocator.allocate('i32', codes.length + 1);
  const arrays = addressesOf(dictionary.offsets, codes, places, offsets);
  const total = kernels.measureScatteredRuns(codes.length, ...arrays);
  if (total > Math.min(MAX_ROWS_PER_STRING * dictionary.bytes.length, 2 ** 31 - 1)) {
    allocator.free(offsets);
    return undefined;
  }
  const bytes = allocator.allocate('u8', total);
  kernels.scatterRuns(codes.length, ...arrays, dictionary.bytes.offset, bytes.offset);
  return { offsets, bytes };
}

/**
 * A column whose row `places[i]` is the row i of `column`. Mostly distinct strings get an entry for each row, in order,
 * so that any range of them can be concatenated by copying its bytes, with no lookup.
 */
export function scatter(allocator: Allocator, column: Column, places: Slice<'i32'>): Column {
  if (column.encoding === 'list' || column.encoding === 'serialized') {
    const inOrder = sequentialSlice(allocator, places.length);
    const rows = scatterSlice(allocator, inOrder, places);
    const gathered = gather(allocator, column, allocator.heap.view(rows));
    allocator.free([inOrder, rows]);
    return gathered;
  }
  const nulls = column.nulls && { nulls: scatterSlice(allocator, column.nulls, places) };
  if (column.encoding === 'plain')
    return { ...column, ...nulls, values: scatterSlice(allocator, column.values, places) };
  if (column.encoding === 'struct')
    return { ...column, ...nulls, fields: column.fields.map((field) => scatter(allocator, field, places)) };
  const dictionary = scatterStrings(allocator, column, places);
  if (dictionary) return { ...column, ...nulls, codes: sequentialSlice(allocator, places.length), dictionary };
  return { ...column, ...nulls, codes: scatterSlice(allocator, column.codes, places) };
}
