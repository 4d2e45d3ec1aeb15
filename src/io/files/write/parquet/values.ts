// A leaf's values in Parquet's PLAIN encoding, straight from a column's arrays, with their least and greatest.
import type { ParquetType } from 'hyparquet';
import type { TaskContext } from '../../../../engine/core/executor/task.ts';
import type { Slice } from '../../../../engine/core/memory/slice.ts';
import { RunsView } from '../../../../engine/data/columns/dictionary.ts';
import { numbersOf, valueReader, type Numbers } from '../../../../engine/data/columns/read.ts';
import type { Long } from '../../../../engine/data/columns/values.ts';
import type { Leaf } from './levels.ts';

type Bound = Long | boolean | Uint8Array;

export interface LeafValues {
  /** Encodes the values `start` up to `end`, or else those entries of the dictionary. */
  plain(start: number, end: number): Uint8Array;
  dictionary?: { size: number; codes: Int32Array };
  bounds?: [Bound, Bound];
  nanCount?: number;
}

/** Beyond this, the library's packing of codes would overflow. */
const MAX_DICTIONARY_SIZE = 2 ** 24;

function isWorthDictionary(size: number, values: number): boolean {
  return size > 0 && size <= Math.min(0.75 * values, MAX_DICTIONARY_SIZE);
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function pick(source: Numbers, positions: Int32Array): Float64Array {
  const picked = new Float64Array(positions.length);
  for (let i = 0; i < picked.length; i++) picked[i] = source[positions[i]];
  return picked;
}

function rangeOf(numbers: Float64Array): { min: number; max: number; nanCount: number } {
  let [min, max, nanCount] = [Infinity, -Infinity, 0];
  for (let i = 0; i < numbers.length; i++) {
    const number = numbers[i];
    if (number < min) min = number;
    if (number > max) max = number;
    if (number !== number) nanCount++;
  }
  return { min, max, nanCount };
}

/**
 * Numbers `codes` anew, in place and by first use, and gives the old code of each new one. `scratch` has a zero for each
 * old code, and is left so.
 */
function renumber(codes: Int32Array, scratch: Int32Array): Int32Array {
  const used = new Int32Array(Math.min(codes.length, scratch.length));
  let size = 0;
  for (let i = 0; i < codes.length; i++) {
    const code = codes[i];
    if (scratch[code] === 0) {
      used[size] = code;
      scratch[code] = ++size;
    }
    codes[i] = scratch[code] - 1;
  }
  for (let i = 0; i < size; i++) scratch[used[i]] = 0;
  return used.subarray(0, size);
}

function asInt64(numbers: Float64Array): Uint8Array {
  const words = new Int32Array(2 * numbers.length);
  for (let i = 0; i < numbers.length; i++) {
    words[2 * i] = numbers[i];
    words[2 * i + 1] = Math.floor(numbers[i] / 2 ** 32);
  }
  return bytesOf(words);
}

function safeIntegers(numbers: Float64Array, stored: ParquetType): LeafValues {
  const { min, max } = rangeOf(numbers);
  const encoderOf = (values: Float64Array) => (start: number, end: number) =>
    stored === 'INT64' ? asInt64(values.subarray(start, end)) : bytesOf(new Int32Array(values.subarray(start, end)));
  const bounds: [Bound, Bound] = [min, max];
  if (!isWorthDictionary(2 * (max - min + 1), numbers.length)) return { plain: encoderOf(numbers), bounds };
  const codes = new Int32Array(numbers.length);
  for (let i = 0; i < codes.length; i++) codes[i] = numbers[i] - min;
  const entries = Float64Array.from(renumber(codes, new Int32Array(max - min + 1)), (code) => code + min);
  return { plain: encoderOf(entries), dictionary: { size: entries.length, codes }, bounds };
}

function bigIntegers(integers: ArrayLike<bigint>, plain: LeafValues['plain']): LeafValues {
  let [min, max] = [integers[0], integers[0]];
  for (let i = 1; i < integers.length; i++) {
    if (integers[i] < min) min = integers[i];
    if (integers[i] > max) max = integers[i];
  }
  return { plain, bounds: [min, max] };
}

function longs(source: BigInt64Array, positions: Int32Array, stored: ParquetType): LeafValues {
  const picked = new BigInt64Array(positions.length);
  for (let i = 0; i < picked.length; i++) picked[i] = source[positions[i]];
  if (stored === 'INT32') return safeIntegers(Float64Array.from(picked, Number), stored);
  return bigIntegers(picked, (start, end) => bytesOf(picked.subarray(start, end)));
}

/** In 16 bytes, the highest first. */
function wideDecimals(unscaled: bigint[]): LeafValues {
  return bigIntegers(unscaled, (start, end) => {
    const view = new DataView(new ArrayBuffer(16 * (end - start)));
    for (let i = start; i < end; i++) {
      view.setBigInt64(16 * (i - start), unscaled[i] >> 64n);
      view.setBigUint64(16 * (i - start) + 8, unscaled[i]);
    }
    return bytesOf(view);
  });
}

function floats(numbers: Float64Array, stored: ParquetType): LeafValues {
  const { min, max, nanCount } = rangeOf(numbers);
  const values = stored === 'FLOAT' ? new Float32Array(numbers) : numbers;
  // Spark and DuckDB sort NaN above all numbers, and would skip it by bounds that leave it out. Zero has two signs.
  const bounds: LeafValues['bounds'] = nanCount > 0 ? undefined : [min === 0 ? -0 : min, max === 0 ? 0 : max];
  return { plain: (start, end) => bytesOf(values.subarray(start, end)), bounds, nanCount };
}

function booleans(flags: Float64Array): LeafValues {
  const plain = (start: number, end: number): Uint8Array => {
    const bits = new Uint8Array(Math.ceil((end - start) / 8));
    for (let i = 0; i < end - start; i++) if (flags[start + i] !== 0) bits[i >> 3] |= 1 << (i & 7);
    return bits;
  };
  const { min, max } = rangeOf(flags);
  return { plain, bounds: [min !== 0, max !== 0] };
}

function withLengths({ offsets, bytes }: RunsView, entries: Int32Array): Uint8Array {
  let size = 4 * entries.length;
  for (const entry of entries) size += offsets[entry + 1] - offsets[entry];
  const encoded = new Uint8Array(size);
  const view = new DataView(encoded.buffer);
  for (let i = 0, at = 0; i < entries.length; i++) {
    const [start, end] = [offsets[entries[i]], offsets[entries[i] + 1]];
    view.setUint32(at, end - start, true);
    at += 4;
    for (let from = start; from < end; from++) encoded[at++] = bytes[from];
  }
  return encoded;
}

function texts(runs: RunsView, source: Int32Array, positions: Int32Array, scratch: Int32Array): LeafValues {
  const entries = positions.map((position) => source[position]);
  const codes = entries.slice();
  const used = renumber(codes, scratch);
  let [min, max] = [used[0], used[0]];
  for (const entry of used) {
    if (runs.compare(entry, runs, min) < 0) min = entry;
    else if (runs.compare(entry, runs, max) > 0) max = entry;
  }
  const textOf = (entry: number): Uint8Array => runs.bytes.slice(runs.offsets[entry], runs.offsets[entry + 1]);
  const dictionary = isWorthDictionary(used.length, codes.length) ? { size: used.length, codes } : undefined;
  return {
    plain: (start, end) => withLengths(runs, (dictionary ? used : entries).subarray(start, end)),
    dictionary,
    bounds: [textOf(min), textOf(max)],
  };
}

/** Many row groups may share one large dictionary, so a task keeps one scratch array for all of them. */
export function leafReader(task: TaskContext): (leaf: Leaf, stored: ParquetType) => LeafValues {
  const { heap } = task;
  let scratch: Slice<'i32'> | undefined;
  return ({ column, type, levels: { positions } }, stored) => {
    if (positions.length === 0) return { plain: () => new Uint8Array(0) };
    if (column.encoding === 'dictionary') {
      const runs = new RunsView(heap, column.dictionary);
      if (!scratch || scratch.length < runs.size) {
        if (scratch) task.free(scratch);
        scratch = task.zeros('i32', runs.size);
      }
      return texts(runs, heap.view(column.codes), positions, heap.view(scratch));
    }
    if (column.encoding !== 'plain') {
      const valueAt = valueReader(heap, column, type);
      return wideDecimals(Array.from(positions, (position) => BigInt(valueAt(position) as Long)));
    }
    const source = heap.view(column.values);
    if (source instanceof BigInt64Array) return longs(source, positions, stored);
    const numbers = pick(numbersOf(heap, column), positions);
    if (stored === 'BOOLEAN') return booleans(numbers);
    return stored === 'FLOAT' || stored === 'DOUBLE' ? floats(numbers, stored) : safeIntegers(numbers, stored);
  };
}
