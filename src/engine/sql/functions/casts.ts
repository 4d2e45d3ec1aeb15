import {
  elementType,
  fieldsOf,
  sameType,
  typeName,
  arrayOf,
  DOUBLE,
  isAtomic,
  isNumeric,
  isTemporal,
  NULL,
  TIMESTAMP,
} from '../../data/columns/data-types.ts';
import type { DataType, Field } from '../../data/columns/types.ts';
import { narrowLong, toJavaScript, type Long, type Value } from '../../data/columns/values.ts';
import type { CastTarget, Narrowing } from '../syntax/ast.ts';
import { targetName } from '../syntax/expression-text.ts';
import { dayOfTimestamp, MICROS_PER_SECOND, timestampOf } from '../values/calendar.ts';
import { parseDate, parseTimestamp } from '../values/date-text.ts';
import { floorDivide, truncateToLong, ValueError } from '../values/longs.ts';
import { roundDouble } from '../values/rounding.ts';
import { valueText } from '../values/value-text.ts';

/** Gives undefined for a value that does not convert. It is never given null. */
type Convert = (value: never) => Value | undefined;

const INTEGER_BITS = { tinyint: 8, smallint: 16, int: 32 };

function parseLong(text: string): Long | undefined {
  const digits = text.trim();
  if (!/^[+-]?\d+$/.test(digits)) return undefined;
  if (digits.length < 16) return Number(digits) + 0;
  return BigInt.asIntN(64, BigInt(digits)) === BigInt(digits) ? narrowLong(BigInt(digits)) : undefined;
}

function parseDouble(text: string): number | undefined {
  const digits = text.trim();
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?[df]?$/i.test(digits)) return parseFloat(digits);
  if (/^[+-]?inf(inity)?$/i.test(digits)) return digits[0] === '-' ? -Infinity : Infinity;
  return /^nan$/i.test(digits) ? NaN : undefined;
}

function parseBoolean(text: string): boolean | undefined {
  if (/^(t|true|y|yes|1)$/i.test(text.trim())) return true;
  return /^(f|false|n|no|0)$/i.test(text.trim()) ? false : undefined;
}

function secondsToTimestamp(seconds: Long): Long | undefined {
  if (Number.isInteger(seconds) && Math.abs(Number(seconds)) < 9e12) return narrowLong(BigInt(seconds) * 1_000_000n);
  return truncateToLong(Number(seconds) * MICROS_PER_SECOND);
}

/** Conversions by their source and target kinds. Widenings cannot fail. */
const WIDENINGS: Record<string, Convert> = {
  'long double': Number,
  'boolean long': Number,
  'boolean double': Number,
  'long boolean': (value: Long) => value !== 0,
  'double boolean': (value: number) => value !== 0,
  'date timestamp': (days: number) => timestampOf(days),
  'timestamp date': dayOfTimestamp,
  'timestamp long': (micros: Long) => floorDivide(micros, MICROS_PER_SECOND),
  'timestamp double': (micros: Long) => Number(micros) / MICROS_PER_SECOND,
};

const CONVERSIONS: Record<string, Convert> = {
  ...WIDENINGS,
  'double long': truncateToLong,
  'long timestamp': secondsToTimestamp,
  'double timestamp': secondsToTimestamp,
  'string long': parseLong,
  'string double': parseDouble,
  'string boolean': parseBoolean,
  'string date': parseDate,
  'string timestamp': parseTimestamp,
};

function convertParts(converterAt: (position: number) => Convert, orNull: boolean): Convert {
  return (parts: Value[]) => {
    const converted = parts.map((part, i) => (part === null ? null : converterAt(i)(part as never)));
    if (orNull) return converted.map((part) => part ?? null);
    return converted.includes(undefined) ? undefined : converted;
  };
}

function converter(from: DataType, to: DataType, orNull: boolean): Convert | undefined {
  if (from.kind === 'null' || sameType(from, to)) return (value) => value;
  if (to.kind === 'object') return (value) => toJavaScript(value, from) as Value;
  if (to.kind === 'string') return (value) => valueText(value, from);
  if (from.kind !== to.kind) return CONVERSIONS[`${from.kind} ${to.kind}`];
  if (from.kind !== 'struct') {
    const element = converter(elementType(from), elementType(to), orNull && from.kind === 'array');
    return element && convertParts(() => element, orNull && from.kind === 'array');
  }
  if (from.fields.length !== fieldsOf(to).length) return undefined;
  const fields = fieldsOf(to).map((field, i) => converter(from.fields[i].type, field.type, orNull));
  return fields.every(Boolean) ? convertParts((position) => fields[position]!, orNull) : undefined;
}

function narrow(value: Long, narrowing: Narrowing): Long | undefined {
  if (narrowing === 'float') return Math.fround(value as number);
  if (typeof narrowing === 'string') {
    const limit = 2 ** (INTEGER_BITS[narrowing] - 1);
    return value >= -limit && value < limit ? value : undefined;
  }
  const rounded = roundDouble(value as number, narrowing.scale, 'half up');
  return Math.abs(rounded) < 10 ** (narrowing.precision - narrowing.scale) ? rounded : undefined;
}

export function canCast(from: DataType, to: DataType): boolean {
  return converter(from, to, false) !== undefined;
}

export function castMayFail(from: DataType, { type, narrowing }: CastTarget): boolean {
  return (
    narrowing !== undefined ||
    !(type.kind === 'string' || from.kind === 'null' || `${from.kind} ${type.kind}` in WIDENINGS)
  );
}

/** Casts a value that is not null. As in Spark's ANSI mode, one that does not convert is an error, unless `orNull`. */
export function caster(from: DataType, target: CastTarget, orNull: boolean): (value: Value) => Value {
  const convert = converter(from, target.type, orNull)!;
  const { narrowing } = target;
  return (value) => {
    let result = convert(value as never);
    if (narrowing && result !== undefined) result = narrow(result as Long, narrowing);
    if (result !== undefined || orNull) return result ?? null;
    const text = valueText(value, from).slice(0, 100);
    throw new ValueError(
      `The ${typeName(from)} ${from.kind === 'string' ? `'${text}'` : text} cannot be cast to ${targetName(target)}. ` +
        'Correct the value, or use try_cast to get null instead.',
    );
  };
}

function widerFields(a: Field[], b: Field[]): DataType | undefined {
  if (a.length !== b.length) return undefined;
  const fields = a.map(({ name, type }, i) => ({ name, type: widerType(type, b[i].type) }));
  return fields.every((field) => field.type) ? { kind: 'struct', fields: fields as Field[] } : undefined;
}

function widerType(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === 'null') return b;
  if (b.kind === 'null') return a;
  if (a.kind === 'array' && b.kind === 'array') {
    const element = widerType(a.element, b.element);
    return element && arrayOf(element);
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [widerType(a.key, b.key), widerType(a.value, b.value)];
    return key && value && { kind: 'map', key, value };
  }
  if (a.kind === 'struct' && b.kind === 'struct') return widerFields(a.fields, b.fields);
  if (a.kind === b.kind) return a;
  if (!isAtomic(a) || !isAtomic(b)) return undefined;
  if (a.kind === 'string') return b;
  if (b.kind === 'string') return a;
  if (isNumeric(a) && isNumeric(b)) return DOUBLE;
  return isTemporal(a) && isTemporal(b) ? TIMESTAMP : undefined;
}

/** The type in which values of these types are compared or mixed. Text is cast to the other, as in ANSI mode. */
export function commonType(types: readonly DataType[]): DataType | undefined {
  return types.reduce<DataType | undefined>((common, type) => common && widerType(common, type), NULL);
}
