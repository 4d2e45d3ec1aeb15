import { KindlingError } from '../../core/common/errors.ts';
import { describeValue } from '../../core/common/options.ts';
import { distinctNames, integerBits, isFloating, isIntegral, typeName } from './data-types.ts';
import { decimalToJavaScript, parseDecimal } from './decimals.ts';
import { storageType } from './storage.ts';
import type { DataType, Schema } from './types.ts';

/** A 64-bit integer: a number whenever it is safe, so that `===` compares two of them. */
export type Long = number | bigint;

/**
 * A value as expressions see it. A date is days and a timestamp microseconds since 1970, a decimal is its unscaled
 * integer, and binary is a Uint8Array. An interval is months, microseconds or `[months, days, microseconds]`. A struct is
 * an array of its fields, and a map is an array of `[key, value]`.
 */
export type Value = null | boolean | Long | string | Value[] | object;

export const MICROS_PER_DAY = 86_400_000_000;
export const MILLIS_PER_DAY = 86_400_000;
const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const DAYS_BEFORE_1970 = 719_162;

export function narrowLong(value: bigint): Long {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

export function millisToMicros(millis: number): Long {
  const micros = millis * 1000;
  return Number.isSafeInteger(micros) ? micros : BigInt(millis) * 1000n;
}

export function microsToMillis(micros: Long): number {
  if (typeof micros === 'number') return Math.floor(micros / 1000);
  return Number(micros / 1000n) - (micros % 1000n < 0n ? 1 : 0);
}

/** Returns undefined for a day that the Gregorian calendar lacks. */
export function daysSince1970(year: number, month: number, day: number): number | undefined {
  if (!(month >= 1 && month <= 12 && day >= 1)) return undefined;
  const leapDay = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  if (day > DAYS_BEFORE_MONTH[month] - DAYS_BEFORE_MONTH[month - 1] + (month === 2 ? leapDay : 0)) return undefined;
  const past = year - 1;
  const beforeYear = past * 365 + Math.floor(past / 4) - Math.floor(past / 100) + Math.floor(past / 400);
  return beforeYear - DAYS_BEFORE_1970 + DAYS_BEFORE_MONTH[month - 1] + (month > 2 ? leapDay : 0) + day - 1;
}

const keysByFields = new WeakMap<Schema, string[]>();

/** The keys of a struct's plain object. They are cached, since every row needs them. */
function keysOf(fields: Schema): string[] {
  if (!keysByFields.has(fields)) keysByFields.set(fields, distinctNames(fields));
  return keysByFields.get(fields)!;
}

/** The value as users get it: dates and timestamps as Date, structs and maps as plain objects. */
export function toJavaScript(value: Value, type: DataType): unknown {
  if (value === null) return null;
  switch (type.kind) {
    case 'date':
      return new Date((value as number) * MILLIS_PER_DAY);
    case 'decimal':
      return decimalToJavaScript(value as Long, type.scale);
    case 'timestamp':
    case 'timestamp_ntz':
      return new Date(microsToMillis(value as Long));
    case 'array':
      return (value as Value[]).map((element) => toJavaScript(element, type.element));
    case 'struct':
      return Object.fromEntries(
        keysOf(type.fields).map((key, i) => [key, toJavaScript((value as Value[])[i], type.fields[i].type)]),
      );
    case 'map':
      return Object.fromEntries(
        (value as Value[][]).map(([key, item]) => [keyText(key, type.key), toJavaScript(item, type.value)]),
      );
    default:
      return value;
  }
}

function keyText(key: Value, type: DataType): string {
  const converted = toJavaScript(key, type);
  if (converted instanceof Date) return converted.toISOString().replace('T00:00:00.000Z', '');
  if (typeof converted !== 'object') return String(converted as string | Long | boolean);
  return JSON.stringify(converted, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
}

export function fitsBits(value: Long, bits: number): boolean {
  if (typeof value === 'bigint') return BigInt.asIntN(bits, value) === value;
  return bits === 64 || (value << (32 - bits)) >> (32 - bits) === value;
}

function toInteger(value: unknown, bits: number): Long | undefined {
  if (typeof value === 'bigint') return fitsBits(value, bits) ? narrowLong(value) : undefined;
  return Number.isSafeInteger(value) && fitsBits(value as number, bits) ? (value as number) + 0 : undefined;
}

/** An object's keys are always text, whatever the map's keys are. */
function keyFromText(text: string, type: DataType): unknown {
  if (isIntegral(type) && /^-?\d+$/.test(text)) return BigInt(text);
  return isFloating(type) ? Number(text) : text;
}

function convert(value: NonNullable<unknown>, type: DataType): Value | undefined {
  switch (type.kind) {
    case 'null':
      return undefined;
    case 'object':
      return value;
    case 'byte':
    case 'short':
    case 'int':
    case 'long':
    case 'year_month_interval':
    case 'day_time_interval':
      return toInteger(value, integerBits(type) || 64);
    case 'calendar_interval':
      return convert(value, storageType(type));
    case 'decimal':
      if (typeof value !== 'number' && typeof value !== 'bigint' && typeof value !== 'string') return undefined;
      return parseDecimal(String(value), type);
    case 'binary':
      return value instanceof Uint8Array ? value : undefined;
    case 'float':
      return typeof value === 'number' || typeof value === 'bigint' ? Math.fround(Number(value)) : undefined;
    case 'double':
      return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : undefined;
    case 'string':
    case 'boolean':
      return typeof value === type.kind ? value : undefined;
    case 'date':
    case 'timestamp':
    case 'timestamp_ntz':
      if (!(value instanceof Date)) return undefined;
      if (Number.isNaN(value.getTime())) return null;
      return type.kind === 'date' ? Math.floor(value.getTime() / MILLIS_PER_DAY) : millisToMicros(value.getTime());
    case 'array':
      if (!Array.isArray(value) && !ArrayBuffer.isView(value)) return undefined;
      return Array.from(value as unknown[], (element) => fromJavaScript(element, type.element));
    case 'struct':
      if (typeof value !== 'object') return undefined;
      return keysOf(type.fields).map((key, i) =>
        fromJavaScript(Array.isArray(value) ? value[i] : ownProperty(value, key), type.fields[i].type),
      );
    case 'map': {
      if (typeof value !== 'object') return undefined;
      const entries: [unknown, unknown][] =
        value instanceof Map
          ? [...value]
          : Object.entries(value).map(([key, item]) => [keyFromText(key, type.key), item]);
      return entries.map(([key, item]) => [fromJavaScript(key, type.key), fromJavaScript(item, type.value)]);
    }
  }
}

function ownProperty(record: object, name: string): unknown {
  return Object.hasOwn(record, name) ? (record as Record<string, unknown>)[name] : null;
}

/** The reverse of `toJavaScript`. It throws if the value is not of the type. */
export function fromJavaScript(value: unknown, type: DataType): Value {
  if (value === null || value === undefined) return null;
  const converted = convert(value, type);
  if (converted !== undefined) return converted;
  throw new KindlingError(`A column of type ${typeName(type)} cannot hold ${describeValue(value)}.`);
}
