import { concatSlices, type Encoded } from '../../data/columns/concat.ts';
import { wordsOf } from '../../data/columns/gather.ts';
import { storageType } from '../../data/columns/storage.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import { newInts, type Workspace } from './workspace.ts';

const NAN_HIGH_WORD = 0x7ff80000;

/** The values of a plain column as doubles. It must not hold 64-bit integers. */
export function doublesOf(space: Workspace, column: Column): Float64Array {
  const { values } = column as Encoded<'plain'>;
  return space.heap.view(values.$slice === 'f64' ? values : concatSlices(space, [values], 'f64')) as Float64Array;
}

/** The values of a plain column, if they are integers of at most 32 bits. */
export function int32ValuesOf(space: Workspace, column: Encoded<'plain'>, type: DataType): Int32Array | undefined {
  const encoding = column.values.$slice;
  if (storageType(type).kind === 'double' || (encoding !== 'i32' && encoding !== 'u8')) return undefined;
  return space.heap.view(
    encoding === 'i32' ? column.values : concatSlices(space, [column.values], 'i32'),
  ) as Int32Array;
}

/**
 * Two 32-bit words for each row of a plain column, low then high: the bits of a long, or of a double with -0 and NaN
 * normalised. Equal values give equal words, whatever the encoding.
 */
export function wordPairsOf(space: Workspace, column: Encoded<'plain'>, type: DataType): Int32Array {
  if (column.values.$slice === 'i64') return wordsOf(space.heap.view(column.values));
  const values = doublesOf(space, column);
  const pairs = newInts(space, 2 * values.length);
  if (storageType(type).kind === 'double') {
    const doubles = new Float64Array(pairs.buffer, pairs.byteOffset, values.length);
    for (let i = 0; i < values.length; i++) {
      doubles[i] = values[i] + 0;
      if (values[i] === values[i]) continue;
      pairs[2 * i] = 0;
      pairs[2 * i + 1] = NAN_HIGH_WORD;
    }
    return pairs;
  }
  for (let i = 0; i < values.length; i++) {
    pairs[2 * i] = values[i];
    pairs[2 * i + 1] = Math.floor(values[i] / 2 ** 32);
  }
  return pairs;
}

export function nullsOf(space: Workspace, column: Column): Uint8Array | undefined {
  return column.nulls && space.heap.view(column.nulls);
}

/** The minimum and the maximum. Both are 0 for an empty array. */
export function extentOf(values: Int32Array): { min: number; max: number } {
  let min = values.length > 0 ? values[0] : 0;
  let max = min;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return { min, max };
}
