// A decimal is held as its unscaled integer, so 19.99 in a decimal(6,2) is 1999. It is a number while that is safe.
import { MAX_PRECISION } from './data-types.ts';
import type { DecimalType } from './types.ts';
import type { Long } from './values.ts';

export type Rounding = 'half up' | 'half even' | 'down' | 'floor' | 'ceiling';

/** Doubles hold the powers of ten exactly up to this one. */
const MAX_EXACT_POWER = 22;
const POWERS = Array.from({ length: MAX_EXACT_POWER + 1 }, (_, exponent) => Number(`1e${exponent}`));
const BIG_POWERS = Array.from({ length: 3 * MAX_PRECISION }, (_, exponent) => 10n ** BigInt(exponent));
const MAX_SAFE = BigInt(Number.MAX_SAFE_INTEGER);
const DECIMAL_TEXT = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

function narrow(value: bigint): Long {
  return value >= -MAX_SAFE && value <= MAX_SAFE ? Number(value) : value;
}

export function powerOfTen(exponent: number): Long {
  return exponent <= 15 ? POWERS[exponent] : (BIG_POWERS[exponent] ?? 10n ** BigInt(exponent));
}

export function fitsPrecision(value: Long, precision: number): boolean {
  if (typeof value === 'number') return precision > 15 || Math.abs(value) < POWERS[precision];
  return value < BIG_POWERS[precision] && -value < BIG_POWERS[precision];
}

/** Whether an inexact quotient moves away from zero. `half` is the sign of its fraction's size less a half. */
function roundsAway(rounding: Rounding, isNegative: boolean, half: number, isOdd: boolean): boolean {
  if (rounding === 'half up') return half >= 0;
  if (rounding === 'half even') return half > 0 || (half === 0 && isOdd);
  return rounding === (isNegative ? 'floor' : 'ceiling');
}

export function divideRounding(a: Long, b: Long, rounding: Rounding): Long {
  const isNegative = a < 0 !== b < 0;
  if (typeof a === 'number' && typeof b === 'number') {
    // A quotient of safe integers is never rounded up to a whole number, so truncating it is exact.
    const quotient = Math.trunc(a / b);
    const rest = Math.abs(a - quotient * b);
    const isAway = rest !== 0 && roundsAway(rounding, isNegative, 2 * rest - Math.abs(b), (quotient & 1) === 1);
    return quotient + (isAway ? (isNegative ? -1 : 1) : 0);
  }
  const [dividend, divisor] = [BigInt(a < 0 ? -a : a), BigInt(b < 0 ? -b : b)];
  const quotient = dividend / divisor;
  const rest = dividend - quotient * divisor;
  const isAway = rest !== 0n && roundsAway(rounding, isNegative, Number(2n * rest - divisor), (quotient & 1n) === 1n);
  const size = isAway ? quotient + 1n : quotient;
  return narrow(isNegative ? -size : size);
}

/** `value` times 10 to the power of `digits`, which may be negative. */
export function shiftDigits(value: Long, digits: number, rounding: Rounding = 'half up'): Long {
  if (digits === 0 || value === 0) return value;
  if (digits < 0) return divideRounding(value, powerOfTen(-digits), rounding);
  if (typeof value === 'number' && digits <= 15 && Number.isSafeInteger(value * POWERS[digits]))
    return value * POWERS[digits];
  return BigInt(value) * BigInt(powerOfTen(digits));
}

/** The value of scale `scale` as one of `type`, rounded half up. Gives undefined if it has too many digits. */
export function changeScale(value: Long, scale: number, type: DecimalType): Long | undefined {
  const shifted = shiftDigits(value, type.scale - scale);
  return fitsPrecision(shifted, type.precision) ? shifted : undefined;
}

/** The digits of a number's text, without leading zeros, and how many places its point is from their end. */
export function splitDecimal(text: string): { sign: string; digits: string; scale: number } | undefined {
  const [match, sign, whole, fraction = '', exponent = '0'] = DECIMAL_TEXT.exec(text) ?? [];
  if (match === undefined) return undefined;
  return { sign, digits: (whole + fraction).replace(/^0+/, ''), scale: fraction.length - Number(exponent) };
}

/** Rounds half up. Gives undefined if the text is no number, or is too large for the type. */
export function parseDecimal(text: string, type: DecimalType): Long | undefined {
  const parts = splitDecimal(text);
  if (!parts) return undefined;
  const { sign, digits, scale } = parts;
  const length = digits.length - scale + type.scale;
  if (digits === '' || length < 0) return 0;
  if (length > type.precision) return undefined;
  // One digit more than the type keeps decides the rounding.
  const kept = sign + digits.slice(0, length + 1).padEnd(length + 1, '0');
  return changeScale(length < 15 ? Number(kept) : narrow(BigInt(kept)), type.scale + 1, type);
}

/** With all the digits of its scale, and no exponent. */
export function decimalText(value: Long, scale: number): string {
  if (scale === 0) return String(value);
  const digits = String(value < 0 ? -value : value).padStart(scale + 1, '0');
  return `${value < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** The nearest double. */
export function decimalToDouble(value: Long, scale: number): number {
  return typeof value === 'number' && scale <= MAX_EXACT_POWER ? value / POWERS[scale] : Number(`${value}e-${scale}`);
}

/** A number, or a bigint where the value is whole and too large for one. */
export function decimalToJavaScript(value: Long, scale: number): number | bigint {
  const isLargeAndWhole = typeof value === 'bigint' && value % BIG_POWERS[scale] === 0n;
  return isLargeAndWhole ? narrow(value / BIG_POWERS[scale]) : decimalToDouble(value, scale);
}

/** Orders the texts of two numbers by all their digits. Gives NaN if either is no number. */
export function compareDecimalTexts(a: string, b: string): number {
  const [x, y] = [Number(a), Number(b)];
  if (x !== y) return x - y;
  const [first, second] = [splitDecimal(a), splitDecimal(b)];
  if (!first || !second) return NaN;
  // Equal doubles have the same sign, and nearly the same size.
  const sign = (first.digits && first.sign === '-') || (second.digits && second.sign === '-') ? -1 : 1;
  if (first.digits === '' || second.digits === '') return sign * (first.digits.length - second.digits.length) + 0;
  const wholeDigits = first.digits.length - first.scale - (second.digits.length - second.scale);
  const length = Math.max(first.digits.length, second.digits.length);
  const [p, q] = [first.digits.padEnd(length, '0'), second.digits.padEnd(length, '0')];
  return sign * (wholeDigits || (p < q ? -1 : p > q ? 1 : 0)) + 0;
}
