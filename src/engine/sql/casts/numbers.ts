// Casts among numbers and booleans, and to them from text.
import { BYTE, decimalOf, integerBits, isFloating, isIntegral } from '../../data/columns/data-types.ts';
import { changeScale, decimalToDouble, parseDecimal, shiftDigits } from '../../data/columns/decimals.ts';
import type { DataType, DecimalType } from '../../data/columns/types.ts';
import { fitsBits, narrowLong, type Long } from '../../data/columns/values.ts';
import { truncateToLong } from '../values/longs.ts';
import { checked, safe, trimmed, UNCHANGED, type CastRule, type Conversion } from './conversion.ts';

const INTEGER_DIGITS: Record<number, number> = { 8: 3, 16: 5, 32: 10, 64: 20 };

/** The decimal type that Spark gives an integer type. A decimal is its own. */
export function asDecimalType(type: DataType): DecimalType {
  return type.kind === 'decimal' ? type : decimalOf(INTEGER_DIGITS[integerBits(type)], 0);
}

function parseInteger(text: string): Long | undefined {
  const digits = trimmed(text);
  if (!/^[+-]?\d+$/.test(digits)) return undefined;
  return digits.length < 16 ? Number(digits) + 0 : narrowLong(BigInt(digits));
}

function parseDouble(text: string): number | undefined {
  const digits = trimmed(text);
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?[df]?$/i.test(digits)) return parseFloat(digits);
  if (/^[+-]?inf(inity)?$/i.test(digits)) return digits[0] === '-' ? -Infinity : Infinity;
  if (/^nan$/i.test(digits) || /^[+-]NaN$/.test(digits)) return NaN;
  const hex = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)[df]?$/i.exec(digits);
  if (!hex) return undefined;
  const [, sign, whole, fraction = '', exponent] = hex;
  return Number(`${sign}1`) * Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length);
}

function parseBoolean(text: string): boolean | undefined {
  if (/^(t|true|y|yes|1)$/i.test(trimmed(text))) return true;
  return /^(f|false|n|no|0)$/i.test(trimmed(text)) ? false : undefined;
}

function toInteger(from: DataType, bits: number): Conversion | undefined {
  const within = (value: Long | undefined): Long | undefined =>
    value !== undefined && fitsBits(value, bits) ? value : undefined;
  if (isIntegral(from)) return integerBits(from) <= bits ? UNCHANGED : checked(within);
  if (isFloating(from)) return checked((value: number) => within(truncateToLong(value)));
  if (from.kind === 'decimal') return checked((value: Long) => within(shiftDigits(value, -from.scale, 'down')));
  return from.kind === 'string' ? checked((text: string) => within(parseInteger(text))) : undefined;
}

function toDouble(from: DataType): Conversion | undefined {
  if (isIntegral(from) || isFloating(from)) return safe(Number);
  if (from.kind === 'decimal') return safe((value: Long) => decimalToDouble(value, from.scale));
  return from.kind === 'string' ? checked(parseDouble) : undefined;
}

function toFloat(from: DataType): Conversion | undefined {
  const conversion = toDouble(from);
  if (!conversion) return undefined;
  const convert = (value: never): number | undefined => {
    const double = conversion.convert(value) as number | undefined;
    return double === undefined ? undefined : Math.fround(double);
  };
  return { ...conversion, convert };
}

function toDecimal(from: DataType, to: DecimalType): Conversion | undefined {
  if (from.kind === 'string') return checked((text: string) => parseDecimal(trimmed(text), to));
  // As in Spark, NaN and the infinities give null, and a double counts as the digits that it is written with.
  if (isFloating(from))
    return checked((value: number) => (Number.isFinite(value) ? parseDecimal(String(value), to) : null));
  if (!isIntegral(from) && from.kind !== 'decimal') return undefined;
  const { precision, scale } = asDecimalType(from);
  const spareDigits = to.precision - to.scale - (precision - scale);
  if (spareDigits >= 0 && scale === to.scale) return UNCHANGED;
  // Rounding may carry into one more digit.
  const mayFail = spareDigits < (to.scale < scale ? 1 : 0);
  return { convert: (value: Long) => changeScale(value, scale, to), mayFail };
}

export const numberCast: CastRule = (from, to) => {
  if (from.kind === 'boolean') {
    const conversion = numberCast(BYTE, to);
    return conversion && { ...conversion, convert: (value: boolean) => conversion.convert(Number(value) as never) };
  }
  if (isIntegral(to)) return toInteger(from, integerBits(to));
  if (isFloating(to)) return to.kind === 'float' ? toFloat(from) : toDouble(from);
  if (to.kind === 'decimal') return toDecimal(from, to);
  if (to.kind !== 'boolean') return undefined;
  return from.kind === 'string' ? checked(parseBoolean) : toDouble(from) && safe((value: Long) => value !== 0);
};
