import type { Allocator } from '../../../engine/core/memory/heap.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { plain } from '../../../engine/data/columns/build.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import type { Column } from '../../../engine/data/columns/types.ts';
import { fitsBits, type Long } from '../../../engine/data/columns/values.ts';
import type { FieldKind } from '../fields/evidence.ts';
import { Unreadable } from '../input/errors.ts';

const MAX_VALUES = 2 ** 26;

/** An executor parses one split at a time, so each split reuses the arrays of the one before. */
let reusable = { values: new Float64Array(0), nulls: new Uint8Array(0) };

/** Copies every `step`th value, and says whether the target holds them all exactly. */
function copyNumbers(
  values: Float64Array,
  first: number,
  step: number,
  target: Uint8Array | Int32Array | Float32Array | Float64Array,
): boolean {
  for (let row = 0, slot = first; row < target.length; row++, slot += step) {
    target[row] = values[slot];
    if (target[row] !== values[slot] && !Number.isNaN(values[slot])) return false;
  }
  return true;
}

/** `copyNumbers` for the commonest case, in a loop that sees only one type of array. */
function copyIntegers(values: Float64Array, first: number, step: number, target: Int32Array): boolean {
  for (let row = 0, slot = first; row < target.length; row++, slot += step) {
    const integer = values[slot] | 0;
    if (integer !== values[slot]) return false;
    target[row] = integer;
  }
  return true;
}

/** A split's rows while they are parsed, row by row from `row * width`. Each value is a number or a string's code. */
export class RowBuffer {
  rows = 0;
  values = reusable.values;
  nulls = reusable.nulls.fill(0);
  /** For each column, whether it may have a null. */
  readonly hasNulls: Uint8Array;
  /** For each column, by row, the whole numbers that a double cannot hold. */
  private readonly hugeValues: ({ rows: number[]; values: bigint[] } | undefined)[] = [];

  constructor(readonly width: number) {
    this.hasNulls = new Uint8Array(width);
  }

  /** Makes room for at least one more row, and gives the number of rows that there is room for. */
  reserve(): number {
    if (this.width === 0) return Infinity;
    if ((this.rows + 1) * this.width > this.values.length) {
      const length = Math.max(2 ** 16, 2 * this.values.length);
      if (length > MAX_VALUES)
        throw new Unreadable('its rows have far fewer fields than its header. Check the option sep.');
      reusable = { values: new Float64Array(length), nulls: new Uint8Array(length) };
      reusable.values.set(this.values);
      reusable.nulls.set(this.nulls);
      ({ values: this.values, nulls: this.nulls } = reusable);
    }
    return Math.floor(this.values.length / this.width);
  }

  /** Sets a value in the row that is being parsed. */
  set(column: number, value: number | bigint | null): void {
    const slot = this.rows * this.width + column;
    this.values[slot] = typeof value === 'number' ? value : 0;
    this.nulls[slot] = value === null ? 1 : 0;
    if (value === null) this.hasNulls[column] = 1;
    if (typeof value !== 'bigint') return;
    const huge = (this.hugeValues[column] ??= { rows: [], values: [] });
    huge.rows.push(this.rows);
    huge.values.push(value);
  }

  clear(): void {
    this.nulls.fill(0, 0, this.rows * this.width);
    this.rows = 0;
  }

  /** Clears the null flags of the row that is being parsed, so that it can be parsed again. */
  abandonRow(): void {
    this.nulls.fill(0, this.rows * this.width, (this.rows + 1) * this.width);
  }

  /** The column's values in the narrowest encoding that is exact. For strings, these are the codes. */
  pack(allocator: Allocator, column: number, kind: FieldKind): Extract<Column, { encoding: 'plain' }> {
    const narrow = kind === 'double' ? 'f32' : kind === 'boolean' ? 'u8' : 'i32';
    const values = this.hugeValues[column]
      ? this.packHuge(allocator, column)
      : (this.tryPack(allocator, column, narrow) ?? this.tryPack(allocator, column, 'f64')!);
    return plain(values, this.packNulls(allocator, column)) as Extract<Column, { encoding: 'plain' }>;
  }

  /** The column's values, as expressions see them. */
  valuesOf(column: number): (Long | null)[] {
    const all = Array.from({ length: this.rows }, (_, row): Long | null => {
      const slot = row * this.width + column;
      return this.nulls[slot] ? null : this.values[slot];
    });
    const huge = this.hugeValues[column];
    huge?.rows.forEach((row, i) => (all[row] = huge.values[i]));
    return all;
  }

  /** Whether the column's whole numbers all fit this many bits, of which there are at most 32. */
  fitsBits(column: number, bits: number): boolean {
    for (let slot = column; slot < this.rows * this.width; slot += this.width)
      if (!this.nulls[slot] && !fitsBits(this.values[slot], bits)) return false;
    return true;
  }

  roundToFloats(column: number): void {
    for (let slot = column; slot < this.rows * this.width; slot += this.width)
      this.values[slot] = Math.fround(this.values[slot]);
  }

  private tryPack<T extends 'u8' | 'i32' | 'f32' | 'f64'>(
    allocator: Allocator,
    column: number,
    encoding: T,
  ): Slice<T> | undefined {
    const [target, slice] = allocateArray(allocator, encoding, this.rows);
    const copy = target instanceof Int32Array ? copyIntegers : copyNumbers;
    if (copy(this.values, column, this.width, target as Int32Array)) return slice;
    allocator.free(slice);
    return undefined;
  }

  private packHuge(allocator: Allocator, column: number): Slice<'i64'> {
    const [target, slice] = allocateArray(allocator, 'i64', this.rows);
    for (let row = 0; row < this.rows; row++) target[row] = BigInt(this.values[row * this.width + column]);
    const { rows, values } = this.hugeValues[column]!;
    rows.forEach((row, i) => (target[row] = values[i]));
    return slice;
  }

  private packNulls(allocator: Allocator, column: number): Slice<'u8'> | undefined {
    if (!this.hasNulls[column]) return undefined;
    const [target, slice] = allocateArray(allocator, 'u8', this.rows);
    for (let row = 0; row < this.rows; row++) target[row] = this.nulls[row * this.width + column];
    return target.includes(1) ? slice : undefined;
  }
}
