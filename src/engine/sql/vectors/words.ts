import { defineKernels, type Address } from '../../core/memory/kernels.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { wordsOf } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import { storageType } from '../../data/columns/storage.ts';
import type { Column, DataType, PlainEncoding } from '../../data/columns/types.ts';
import code from './assembly/words.ts?wasm';
import { newInts, viewAddresses, type Workspace } from './workspace.ts';

type Loop = (count: number, ...arrays: Address[]) => void;

export const wordKernels = defineKernels<
  Record<`${Exclude<PlainEncoding, 'f64'>}ToDoubles`, Loop> & {
    bytesToInts: Loop;
    normalizeDoubles: Loop;
    wholeDoublesToLongs: Loop;
    wholeDoublesToInts(count: number, ...arrays: Address[]): boolean;
    hashInts: Loop;
    hashPairs: Loop;
    combineHashes: Loop;
    replaceNulls(count: number, word: number, ...arrays: Address[]): void;
    extent(count: number, ...arrays: Address[]): bigint;
  }
>(code);

/** The values of a plain column as doubles, to which 64-bit integers are rounded. */
export function doublesOf(space: Workspace, column: Column): Float64Array {
  const { values } = column as Encoded<'plain'>;
  if (values.$slice === 'f64') return space.heap.view(values) as Float64Array;
  const [doubles, slice] = allocateArray(space, 'f64', values.length);
  wordKernels(space.heap)[`${values.$slice}ToDoubles`](values.length, values.offset, slice.offset);
  return doubles;
}

/** The values of a plain column, if they are integers of at most 32 bits. */
export function int32ValuesOf(space: Workspace, { values }: Encoded<'plain'>, type: DataType): Int32Array | undefined {
  if (storageType(type).kind === 'double') return undefined;
  if (values.$slice === 'i32') return space.heap.view(values) as Int32Array;
  if (values.$slice !== 'u8') return undefined;
  const [integers, slice] = allocateArray(space, 'i32', values.length);
  wordKernels(space.heap).bytesToInts(values.length, values.offset, slice.offset);
  return integers;
}

/**
 * Two 32-bit words for each row of a plain column, low then high: the bits of a long, or of a double with -0 and NaN
 * normalised. Equal values give equal words, whatever the encoding.
 */
export function wordPairsOf(space: Workspace, column: Encoded<'plain'>, type: DataType): Int32Array {
  if (column.values.$slice === 'i64') return wordsOf(space.heap.view(column.values));
  const values = doublesOf(space, column);
  const pairs = newInts(space, 2 * values.length);
  const convert = storageType(type).kind === 'double' ? 'normalizeDoubles' : 'wholeDoublesToLongs';
  wordKernels(space.heap)[convert](values.length, ...viewAddresses(values, pairs));
  return pairs;
}

export function nullsOf(space: Workspace, column: Column): Uint8Array | undefined {
  return column.nulls && space.heap.view(column.nulls);
}

/** The minimum and the maximum. Both are 0 for an empty array. */
export function extentOf(space: Workspace, values: Int32Array): { min: number; max: number } {
  const both = values.length > 0 ? wordKernels(space.heap).extent(values.length, ...viewAddresses(values)) : 0n;
  return { min: Number(BigInt.asIntN(32, both)), max: Number(both >> 32n) };
}
