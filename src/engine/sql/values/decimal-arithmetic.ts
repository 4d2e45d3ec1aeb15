// Exact arithmetic on unscaled decimals, with Spark's result types. It works on plain numbers while results are safe.
import { decimalOf, MAX_PRECISION, typeName } from '../../data/columns/data-types.ts';
import { changeScale, decimalText, divideRounding, powerOfTen, shiftDigits } from '../../data/columns/decimals.ts';
import type { DecimalType } from '../../data/columns/types.ts';
import { narrowLong, type Long } from '../../data/columns/values.ts';
import { checkDivisor, remainderOfLongs, ValueError } from './longs.ts';

/** A result of over 38 digits gives up digits after the point, but keeps this many. */
const MIN_SCALE = 6;
const SAFE = Number.MAX_SAFE_INTEGER;

export interface DecimalOperation {
  returns: DecimalType;
  run: (a: Long, b: Long) => Long;
  /** Whether a result may be too large for its type. */
  mayOverflow: boolean;
}

export type DecimalOperator = (a: DecimalType, b: DecimalType) => DecimalOperation;

export function addUnscaled(a: Long, b: Long): Long {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= SAFE) return a + b;
  return narrowLong(BigInt(a) + BigInt(b));
}

function subtractUnscaled(a: Long, b: Long): Long {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= SAFE) return a - b;
  return narrowLong(BigInt(a) - BigInt(b));
}

function multiplyUnscaled(a: Long, b: Long): Long {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a * b) <= SAFE) return a * b + 0;
  return narrowLong(BigInt(a) * BigInt(b));
}

/** A value of scale `scale` as one of `type`. One that is too large is an error. */
export function checkedDecimal(value: Long, scale: number, type: DecimalType): Long {
  const result = changeScale(value, scale, type);
  if (result !== undefined) return result;
  throw new ValueError(
    `The result ${decimalText(value, scale)} overflows a ${typeName(type)}. Cast to double first, if it need not be exact.`,
    { condition: 'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION' },
  );
}

/** The type with these digits, or with the 38 that are the most. */
export function boundedDecimal(precision: number, scale: number): DecimalType {
  return decimalOf(Math.min(precision, MAX_PRECISION), Math.min(scale, MAX_PRECISION));
}

function adjustedDecimal(precision: number, scale: number): DecimalType {
  if (precision <= MAX_PRECISION) return decimalOf(precision, scale);
  return decimalOf(MAX_PRECISION, Math.max(MAX_PRECISION - (precision - scale), Math.min(scale, MIN_SCALE)));
}

/** An operation whose exact result has this precision and scale. */
function exactly(precision: number, scale: number, run: DecimalOperation['run']): DecimalOperation {
  const returns = adjustedDecimal(precision, scale);
  if (precision <= MAX_PRECISION) return { returns, run, mayOverflow: false };
  return { returns, run: (a, b) => checkedDecimal(run(a, b), scale, returns), mayOverflow: true };
}

/** Brings both operands to the greater scale first. */
function aligned(a: DecimalType, b: DecimalType, run: DecimalOperation['run']): DecimalOperation['run'] {
  if (a.scale === b.scale) return run;
  const factor = powerOfTen(Math.abs(a.scale - b.scale));
  return a.scale < b.scale
    ? (x, y) => run(multiplyUnscaled(x, factor), y)
    : (x, y) => run(x, multiplyUnscaled(y, factor));
}

function wholeDigits({ precision, scale }: DecimalType): number {
  return precision - scale;
}

function additive(run: DecimalOperation['run']): DecimalOperator {
  return (a, b) => {
    const scale = Math.max(a.scale, b.scale);
    return exactly(Math.max(wholeDigits(a), wholeDigits(b)) + scale + 1, scale, aligned(a, b, run));
  };
}

export const addDecimals = additive(addUnscaled);
export const subtractDecimals = additive(subtractUnscaled);

export const multiplyDecimals: DecimalOperator = (a, b) =>
  exactly(a.precision + b.precision + 1, a.scale + b.scale, multiplyUnscaled);

/** Divides a decimal by one of scale `divisorScale`, rounding half up to the scale of `returns`. */
export function decimalDivider(scale: number, divisorScale: number, returns: DecimalType): DecimalOperation['run'] {
  const shift = returns.scale - scale + divisorScale;
  return (a, b) => {
    checkDivisor(b);
    const quotient = divideRounding(shiftDigits(a, Math.max(0, shift)), shiftDigits(b, Math.max(0, -shift)), 'half up');
    return checkedDecimal(quotient, returns.scale, returns);
  };
}

export const divideDecimals: DecimalOperator = (a, b) => {
  const scale = Math.max(MIN_SCALE, a.scale + b.precision + 1);
  const precision = wholeDigits(a) + b.scale + scale;
  const returns = adjustedDecimal(precision, scale);
  return { returns, run: decimalDivider(a.scale, b.scale, returns), mayOverflow: precision > MAX_PRECISION };
};

/** The whole part of a quotient, which may exceed 64 bits. */
export function wholeQuotient(a: DecimalType, b: DecimalType): DecimalOperation['run'] {
  return aligned(a, b, (x, y) => {
    checkDivisor(y);
    return divideRounding(x, y, 'down');
  });
}

export const remainderOfDecimals: DecimalOperator = (a, b) => {
  const scale = Math.max(a.scale, b.scale);
  return exactly(Math.min(wholeDigits(a), wholeDigits(b)) + scale, scale, aligned(a, b, remainderOfLongs));
};

/** Spark gives it the remainder's type, which a small negative dividend with a large divisor overflows. */
export const positiveRemainderOfDecimals: DecimalOperator = (a, b) => {
  const { returns } = remainderOfDecimals(a, b);
  const run = aligned(a, b, (x, y) => {
    const rest = remainderOfLongs(x, y);
    return checkedDecimal(rest < 0 ? remainderOfLongs(addUnscaled(rest, y), y) : rest, returns.scale, returns);
  });
  return { returns, run, mayOverflow: true };
};
