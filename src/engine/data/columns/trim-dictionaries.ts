import type { Allocator } from '../../core/memory/heap.ts';
import type { Encoded } from './concat.ts';
import { gatherRuns, gatherSlice } from './gather.ts';
import { allocateArray, allocateZeros } from './scratch.ts';
import type { Batch, Column } from './types.ts';

/** A dictionary is shared as long as there is a row for every this many of its strings. */
const MAX_STRINGS_PER_ROW = 2;

/** A smaller dictionary is not worth copying from. */
const MIN_TRIMMED_BYTES = 4096;

function trimStrings(allocator: Allocator, column: Encoded<'dictionary'>): Column {
  const { bytes, offsets } = column.dictionary;
  const size = offsets.length - 1;
  if (size <= MAX_STRINGS_PER_ROW * column.codes.length || bytes.length + 4 * size < MIN_TRIMMED_BYTES) return column;
  const oldCodes = allocator.heap.view(column.codes);
  const [newCodeOf, scratch] = allocateZeros(allocator, 'i32', size);
  for (let row = 0; row < oldCodes.length; row++) newCodeOf[oldCodes[row]] = 1;
  // A null row has the code 0, so that string stays first.
  newCodeOf[0] = 1;
  const [used, usedSlice] = allocateArray(allocator, 'i32', oldCodes.length + 2);
  let count = 0;
  for (let code = 0; code < size; code++) {
    const isUsed = newCodeOf[code];
    used[count] = code;
    newCodeOf[code] = count;
    count += isUsed;
  }
  const dictionary = { ...column.dictionary, ...gatherRuns(allocator, column.dictionary, used.subarray(0, count)) };
  const codes = gatherSlice(allocator, scratch, oldCodes);
  allocator.free([scratch, usedSlice]);
  return { ...column, codes, dictionary };
}

function trimColumn(allocator: Allocator, column: Column): Column {
  switch (column.encoding) {
    case 'dictionary':
      return trimStrings(allocator, column);
    case 'list':
      return { ...column, elements: trimColumn(allocator, column.elements) };
    case 'struct':
      return { ...column, fields: column.fields.map((field) => trimColumn(allocator, field)) };
    default:
      return column;
  }
}

/**
 * The same rows, with a dictionary of their own wherever they use little of the one that they share. Otherwise a few rows
 * from each split of a file would keep all of its text in memory.
 */
export function trimDictionaries<B extends Batch>(allocator: Allocator, batch: B): B {
  return { ...batch, columns: batch.columns.map((column) => trimColumn(allocator, column)) };
}
