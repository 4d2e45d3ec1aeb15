import { KindlingError } from '../../core/common/errors.ts';
import { describeValue } from '../../core/common/options.ts';
import { distinctNames, integerBits, isFloating, isNested, isPlainObject, isTemporal, typeName } from './data-types.ts';
import { decimalText, decimalToJavaScript, parseDecimal } from './decimals.ts';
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

/** A map's key as the name of a property. No two keys share one, and `keyFromText` gives the key back. */
function keyText(key: Value, type: DataType): string {
  const form = keyForm(key, type);
  return typeof form === 'object' ? JSON.stringify(form) : String(form);
}

/** The key in JSON's types, with text wherever a number or a Date would lose something. */
function keyForm(key: Value, type: DataType): string | number | boolean | object | null {
  if (key === null) return null;
  switch (type.kind) {
    case 'decimal':
      return decimalText(key as Long, type.scale).replace(/(\.\d*[1-9])0+$|\.0+$/, '$1');
    case 'binary':
      return Array.from(key as Uint8Array, (byte) => byte.toString(16).padStart(2, '0')).join('');
    case 'date':
    case 'timestamp':
    case 'timestamp_ntz': {
      const micros = type.kind === 'date' ? 0n : ((BigInt(key as Long) % 1000n) + 1000n) % 1000n;
      const text = (toJavaScript(key, type) as Date).toISOString();
      return micros ? text.replace('Z', `${String(micros).padStart(3, '0')}Z`) : text.replace('T00:00:00.000Z', '');
    }
    case 'calendar_interval':
      return keyForm(key, storageType(type));
    case 'array':
      return (key as Value[]).map((element) => keyForm(element, type.element));
    case 'struct':
      return Object.fromEntries(
        keysOf(type.fields).map((name, i) => [name, keyForm((key as Value[])[i], type.fields[i].type)]),
      );
    default:
      return typeof key === 'boolean' || Number.isFinite(key)
        ? (key as boolean | number)
        : String(key as string | Long);
  }
}

export function fitsBits(value: Long, bits: number): boolean {
  if (typeof value === 'bigint') return BigInt.asIntN(bits, value) === value;
  return bits === 64 || (value << (32 - bits)) >> (32 - bits) === value;
}

function toInteger(value: unknown, bits: number): Long | undefined {
  if (typeof value === 'bigint') return fitsBits(value, bits) ? narrowLong(value) : undefined;
  return Number.isSafeInteger(value) && fitsBits(value as number, bits) ? (value as number) + 0 : undefined;
}

function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The reverse of `keyText` and of `keyForm`. It throws if the text is no key of the type. */
function keyFromText(form: unknown, type: DataType): Value {
  const stored = type.kind === 'calendar_interval' ? storageType(type) : type;
  if (isNested(stored)) {
    const parts = typeof form === 'string' ? parsedJson(form) : form;
    if (stored.kind === 'array' && Array.isArray(parts)) return parts.map((part) => keyFromText(part, stored.element));
    if (stored.kind !== 'struct' || !isPlainObject(parts)) return fromJavaScript(parts, type);
    return keysOf(stored.fields).map((name, i) => keyFromText(ownProperty(parts, name), stored.fields[i].type));
  }
  if (typeof form !== 'string' || type.kind === 'string' || type.kind === 'decimal') return fromJavaScript(form, type);
  if (type.kind === 'binary' && /^([0-9a-f]{2})*$/i.test(form))
    return Uint8Array.from(form.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  if (isTemporal(type)) {
    const micros = /\.\d{3}(\d{3})Z$/.exec(form)?.[1];
    const time = fromJavaScript(/^[+-]?\d{4,6}-\d\d-\d\d(T|$)/.test(form) ? new Date(form) : form, type);
    return micros && time !== null && type.kind !== 'date' ? narrowLong(BigInt(time as Long) + BigInt(micros)) : time;
  }
  if (isFloating(type)) return fromJavaScript(/^(NaN|-?Infinity)$/.test(form) ? Number(form) : parsedJson(form), type);
  return fromJavaScript(/^-?\d+$/.test(form) ? BigInt(form) : parsedJson(form), type);
}

/** As in Spark, a key that is null or repeated is an error. */
function toEntries(map: object, keyType: DataType, valueType: DataType): Value {
  const seen = new Set<string>();
  return Array.from(map instanceof Map ? map : Object.entries(map), ([given, item]: [unknown, unknown]) => {
    const key = map instanceof Map ? fromJavaScript(given, keyType) : keyFromText(given, keyType);
    if (key === null) throw new KindlingError('The key of a map cannot be null. Leave that entry out.');
    const text = keyText(key, keyType);
    if (seen.size === seen.add(text).size)
      throw new KindlingError(`A map has the ${typeName(keyType)} key ${text} twice. Keep one entry for each key.`);
    return [key, fromJavaScript(item, valueType)];
  });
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
    case 'map':
      return typeof value === 'object' ? toEntries(value, type.key, type.value) : undefined;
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
