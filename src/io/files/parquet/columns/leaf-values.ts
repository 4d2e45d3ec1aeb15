// Turns stored values into what they stand for.
import { wkbToGeojson } from 'hyparquet/src/wkb.js';
import type { Allocator } from '../../../../engine/core/memory/heap.ts';
import { packColumn, plain } from '../../../../engine/data/columns/build.ts';
import { MAX_PRECISION, typeName } from '../../../../engine/data/columns/data-types.ts';
import { decimalText } from '../../../../engine/data/columns/decimals.ts';
import { allocateZeros } from '../../../../engine/data/columns/scratch.ts';
import { isWideDecimal } from '../../../../engine/data/columns/storage.ts';
import type { ByteRuns, Column, DataType } from '../../../../engine/data/columns/types.ts';
import { fitsBits, narrowLong, type Value } from '../../../../engine/data/columns/values.ts';
import { decodeText, isUtf8 } from '../../input/bytes.ts';
import { Unreadable } from '../../input/errors.ts';
import type { Leaf } from '../footer/schema.ts';
import { viewOf } from '../pages/bit-packing.ts';
import type { StoredValues } from '../pages/encodings.ts';
import { booleanColumn, computedIntegers, floatColumn, forEachValue, integerColumn, totalCount } from './numbers.ts';
import type { Read } from './numbers.ts';
import { copyEntries, hexadecimal, writeEntries } from './texts.ts';

const WORD = 2 ** 32;
const JULIAN_DAY_OF_1970 = 2_440_588;
const MICROSECOND_DIGITS = 6;

type Runs = readonly StoredValues[];

function readBigEndian(view: DataView, start: number, end: number): bigint {
  let value = start < end ? BigInt(view.getInt8(start)) : 0n;
  for (let at = start + 1; at < end; at++) value = (value << 8n) | BigInt(view.getUint8(at));
  return value;
}

/** Reads the integer that a leaf stores. That of an INT96 is its nanoseconds since 1970. */
function exactReader({ physical, meaning }: Leaf): Read<bigint> {
  const isUnsigned = meaning.kind === 'unsigned';
  if (physical === 'INT32')
    return (view, at) => BigInt(isUnsigned ? view.getUint32(at, true) : view.getInt32(at, true));
  if (physical === 'INT64')
    return (view, at) => (isUnsigned ? view.getBigUint64(at, true) : view.getBigInt64(at, true));
  if (physical !== 'INT96') return readBigEndian;
  return (view, at) =>
    BigInt(view.getInt32(at + 8, true) - JULIAN_DAY_OF_1970) * 86_400_000_000_000n + view.getBigInt64(at, true);
}

/** The same as a double, which is exact if it is safe. */
function roughReader({ physical, meaning }: Leaf): Read<number> {
  const isUnsigned = meaning.kind === 'unsigned';
  const wordAt = (view: DataView, at: number): number =>
    isUnsigned ? view.getUint32(at, true) : view.getInt32(at, true);
  if (physical === 'INT32') return wordAt;
  if (physical === 'INT64') return (view, at) => wordAt(view, at + 4) * WORD + view.getUint32(at, true);
  if (physical === 'INT96') return () => NaN;
  return (view, start, end) => {
    let value = start < end ? view.getInt8(start) : 0;
    // A negative value's product could be unsafe where the sum is safe again, so there is a margin.
    for (let at = start + 1; at < end; at++) value = Math.abs(value) < 2 ** 45 ? value * 256 + view.getUint8(at) : NaN;
    return value;
  };
}

function packEach(allocator: Allocator, runs: Runs, { width }: Leaf, type: DataType, read: Read<Value>): Column {
  const values: Value[] = [];
  forEachValue(runs, width, (view, start, end) => void values.push(read(view, start, end)));
  return packColumn(allocator, type, values);
}

function checkedLong(value: bigint): Value {
  if (fitsBits(value, 64)) return narrowLong(value);
  throw new Unreadable(`has the value ${value}, which is out of its type's range. Export it as text.`);
}

/** Integers, or the digits of decimals, that keep their stored value. */
function wholeNumbers(allocator: Allocator, runs: Runs, leaf: Leaf, type: DataType): Column {
  const isSigned = leaf.meaning.kind !== 'unsigned' && (leaf.physical === 'INT32' || leaf.physical === 'INT64');
  const narrow = isSigned
    ? integerColumn(allocator, runs, leaf.width)
    : computedIntegers(allocator, runs, leaf.width, roughReader(leaf));
  const isWide = isWideDecimal(type);
  if (narrow && !isWide) return narrow;
  if (narrow)
    return { encoding: 'struct', fields: [plain(allocateZeros(allocator, 'i32', totalCount(runs))[1]), narrow] };
  const read = exactReader(leaf);
  return packEach(allocator, runs, leaf, type, (view, start, end) => {
    const value = read(view, start, end);
    return isWide && fitsBits(value, 128) ? narrowLong(value) : checkedLong(value);
  });
}

/** Rounds down 64 bits of nanoseconds, without a bigint. `onRest` is called for a value that is no whole microsecond. */
function microsOfNanos(view: DataView, at: number, onRest: () => void): number {
  const high = view.getInt32(at + 4, true);
  const upper = Math.floor(high / 1000);
  const rest = (high - upper * 1000) * WORD + view.getUint32(at, true);
  const lower = Math.floor(rest / 1000);
  if (lower * 1000 !== rest) onRest();
  return upper * WORD + lower;
}

/** What decoding had to give up. */
export interface Losses {
  nanoseconds?: true;
}

function microseconds(
  allocator: Allocator,
  runs: Runs,
  leaf: Leaf,
  type: DataType,
  digits: number,
  losses: Losses,
): Column {
  if (digits === MICROSECOND_DIGITS) return wholeNumbers(allocator, runs, leaf, type);
  const [rough, exact] = [roughReader(leaf), exactReader(leaf)];
  const factor = 10 ** (MICROSECOND_DIGITS - digits);
  const onRest = (): void => void (losses.nanoseconds = true);
  let read: Read<number> = (view, start, end) => rough(view, start, end) * factor;
  if (digits === 9 && leaf.physical === 'INT64') read = (view, at) => microsOfNanos(view, at, onRest);
  if (leaf.physical === 'INT96') {
    read = (view, at) => {
      const midnight = (view.getInt32(at + 8, true) - JULIAN_DAY_OF_1970) * 86_400e6;
      return Number.isSafeInteger(midnight) ? midnight + microsOfNanos(view, at, onRest) : NaN;
    };
  }
  return (
    computedIntegers(allocator, runs, leaf.width, read) ??
    packEach(allocator, runs, leaf, type, (view, start, end) => {
      const nanos = exact(view, start, end) * 10n ** BigInt(9 - digits);
      const rest = ((nanos % 1000n) + 1000n) % 1000n;
      if (rest > 0) onRest();
      return checkedLong((nanos - rest) / 1000n);
    })
  );
}

/** A decimal that is declared with more digits than a column can have. */
function overlongDecimals(allocator: Allocator, runs: Runs, leaf: Leaf, scale: number, type: DataType): Column {
  const read = exactReader(leaf);
  const divisor = type.kind === 'decimal' ? 10n ** BigInt(scale - type.scale) : 1n;
  const limit = 10n ** BigInt(MAX_PRECISION) * divisor;
  return packEach(allocator, runs, leaf, type, (view, start, end) => {
    const digits = read(view, start, end);
    if (type.kind !== 'decimal') return Number(decimalText(digits, scale));
    if (digits % divisor === 0n && digits < limit && digits > -limit) return narrowLong(digits / divisor);
    throw new Unreadable(
      `has the value ${decimalText(digits, scale)}, which a ${typeName(type)} cannot hold. ` +
        "With the option schema, read it as 'string', or rounded as 'double'.",
    );
  });
}

/** The values of a leaf as a column of `type`, which is neither text nor binary. */
export function numbersOf(allocator: Allocator, runs: Runs, leaf: Leaf, type: DataType, losses: Losses): Column {
  const { meaning, width } = leaf;
  switch (meaning.kind) {
    case 'null':
      return plain(allocateZeros(allocator, 'u8', totalCount(runs))[1]);
    case 'boolean':
      return booleanColumn(allocator, runs);
    case 'float':
      return floatColumn(allocator, runs, width);
    case 'interval':
      return packEach(allocator, runs, leaf, type, (view, at) => [
        view.getInt32(at, true),
        view.getInt32(at + 4, true),
        view.getUint32(at + 8, true) * 1000,
      ]);
    case 'timestamp':
    case 'duration':
      if (type.kind === 'long') break;
      return microseconds(allocator, runs, leaf, type, meaning.digits, losses);
    case 'decimal':
      if (meaning.precision <= MAX_PRECISION) break;
      return overlongDecimals(allocator, runs, leaf, meaning.scale, type);
  }
  return wholeNumbers(allocator, runs, leaf, type);
}

/** As in ISO 8601, with no zeros at the end of a fraction, so that equal times are equal text and sort in order. */
function timeOfDayText(ticks: number, digits: number): string {
  const seconds = Math.floor(ticks / 10 ** digits);
  if (!(seconds >= 0 && seconds <= 86_400)) throw new Error('a time of day is outside the day');
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((n) => String(Math.floor(n)).padStart(2, '0'));
  return parts.join(':') + `.${String(ticks % 10 ** digits).padStart(digits, '0')}`.replace(/\.?0*$/, '');
}

function textWriter(leaf: Leaf): ((value: Uint8Array) => string) | undefined {
  const { meaning } = leaf;
  const [rough, exact] = [roughReader(leaf), exactReader(leaf)];
  switch (meaning.kind) {
    case 'uuid':
      return (value) => hexadecimal(value).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
    case 'geometry':
      return (value) => JSON.stringify(wkbToGeojson({ view: viewOf(value), offset: 0 }));
    case 'time':
      return (value) => timeOfDayText(rough(viewOf(value), 0, value.length), meaning.digits);
    case 'decimal':
      return (value) => decimalText(exact(viewOf(value), 0, value.length), meaning.scale);
    default:
      return undefined;
  }
}

function textOrHexadecimal(bytes: Uint8Array): string {
  return isUtf8(bytes, 0, bytes.length) ? decodeText(bytes) : `0x${hexadecimal(bytes)}`;
}

/** The values of a leaf as the entries of a column of text or binary. */
export function entriesOf(allocator: Allocator, runs: Runs, leaf: Leaf, { kind }: DataType): ByteRuns {
  const write = kind === 'string' ? textWriter(leaf) : undefined;
  const copied = write ? undefined : copyEntries(allocator, runs, leaf.width, kind === 'string');
  if (copied) return copied;
  if (leaf.meaning.kind !== 'text') return writeEntries(allocator, runs, leaf.width, write ?? textOrHexadecimal);
  throw new Unreadable("is marked as text, but is not valid UTF-8. With the option schema, read it as 'binary'.");
}
