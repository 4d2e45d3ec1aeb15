import { isNumeric, type Numeric } from '../documents.ts';
import { REDUCERS } from './accumulators.ts';
import { dateAt } from './calendar.ts';
import { fail, wrongValue } from './errors.ts';
import { add, fitsLong, isIntegral, multiply, narrowed, remainder, round, subtract } from './numbers.ts';
import { asInteger, asNumeric, asObject } from './operands.ts';
import type { ExpressionOperator } from './scope.ts';
import { ANY, nullable, positional, trackingDoubles } from './signatures.ts';
import { isNullish } from './values.ts';

function numeric(arity: number, apply: (...operands: Numeric[]) => unknown): ExpressionOperator {
  return nullable(arity, (values, name) => apply(...values.map((value) => asNumeric(name, value))));
}

/** A function of doubles, which refuses the values that `isOutside` its domain. */
function real(
  apply: (x: number) => number,
  expected = '',
  isOutside = (_x: number): boolean => false,
): ExpressionOperator {
  return nullable(1, ([value], name) => {
    const x = Number(asNumeric(name, value));
    return isOutside(x) ? wrongValue(name, expected, x) : apply(x);
  });
}

/** Checks the values from the left, and gives null at the first that is null. */
function variadic(
  check: (name: string, value: unknown) => unknown,
  apply: (values: unknown[]) => unknown,
): ExpressionOperator {
  return positional(ANY, (values, name) => {
    for (const value of values) {
      if (isNullish(value)) return null;
      check(name, value);
    }
    return apply(values);
  });
}

function rounding(truncates: boolean): ExpressionOperator {
  return positional([1, 2], (values, name) => {
    if (isNullish(values[0])) return null;
    const [value, places] = [asNumeric(name, values[0]), values.length > 1 ? values[1] : 0];
    if (isNullish(places)) return null;
    const rounded = round(value, asInteger(`The places of ${name}`, places, -20, 100), truncates);
    return isIntegral(value) && !isIntegral(rounded) ? fail(`The result of ${name} does not fit 64 bits.`) : rounded;
  });
}

/** Halves go away from zero. */
function milliseconds(value: Numeric): number {
  return Math.sign(Number(value)) * Math.round(Math.abs(Number(value)));
}

function nonZero(name: string, divisor: Numeric): Numeric {
  return Number(divisor) === 0 ? fail(`${name} cannot divide by zero. Test the divisor first, with $cond.`) : divisor;
}

function power(base: Numeric, exponent: Numeric): Numeric {
  const [x, y] = [Number(base), Number(exponent)];
  if (x === 0 && y < 0) fail('$pow cannot raise 0 to a negative power.');
  const isUnit = Math.abs(x) === 1;
  if (!isIntegral(base) || !isIntegral(exponent)) return x === 1 || (isUnit && Math.abs(y) === Infinity) ? 1 : x ** y;
  if (isUnit) return narrowed(BigInt(exponent) % 2n === 0n ? 1n : BigInt(base), [base, exponent]);
  return y < 0 || (y > 63 && x !== 0) ? x ** y : narrowed(BigInt(base) ** BigInt(Math.min(y, 63)), [base, exponent]);
}

/** With one argument, these reduce the elements of an array. */
const STATISTICS = Object.entries(REDUCERS).map(([name, reduce]) => [
  name,
  positional(ANY, (values) => reduce(values.length === 1 && Array.isArray(values[0]) ? values[0] : values)),
]);

/** These give a double only if an operand is one. */
const EXACT_OPERATORS: Record<string, ExpressionOperator> = {
  $add: variadic(
    (name, value) => value instanceof Date || asNumeric(name, value),
    (values) => {
      const dates = values.filter((value) => value instanceof Date);
      if (dates.length > 1) fail('$add cannot add two dates.');
      const total = values.filter(isNumeric).reduce(add, 0);
      return dates.length > 0 ? dateAt(Number(dates[0]) + milliseconds(total)) : total;
    },
  ),
  $subtract: nullable(2, ([a, b], name) => {
    if (!(a instanceof Date)) return subtract(asNumeric(name, a), asNumeric(name, b));
    return b instanceof Date ? BigInt(Number(a) - Number(b)) : dateAt(Number(a) - milliseconds(asNumeric(name, b)));
  }),
  $multiply: variadic(asNumeric, (values) => (values as Numeric[]).reduce(multiply, 1)),
  $mod: numeric(2, (a, b) => remainder(a, nonZero('$mod', b))),
  $pow: numeric(2, power),
  $abs: numeric(1, (x) => {
    if (typeof x === 'bigint' && !fitsLong(-x)) fail(`$abs of ${x} does not fit 64 bits.`);
    return x < 0 ? subtract(0, x) : add(0, x);
  }),
  $ceil: numeric(1, (x) => (typeof x === 'bigint' ? x : Math.ceil(x))),
  $floor: numeric(1, (x) => (typeof x === 'bigint' ? x : Math.floor(x))),
  $round: rounding(false),
  $trunc: rounding(true),
};

const REAL_OPERATORS: Record<string, ExpressionOperator> = {
  $divide: numeric(2, (a, b) => Number(a) / Number(nonZero('$divide', b))),
  $sqrt: real(Math.sqrt, 'a number of at least 0', (x) => x < 0),
  $exp: real(Math.exp),
  $ln: real(Math.log, 'a positive number', (x) => x <= 0),
  $log10: real(Math.log10, 'a positive number', (x) => x <= 0),
  $log: numeric(2, (x, base) => {
    if (x <= 0 || base <= 0 || Number(base) === 1)
      wrongValue('$log', 'a positive number, and a positive base other than 1', [x, base]);
    return Math.log(Number(x)) / Math.log(Number(base));
  }),
  $sin: real(Math.sin, 'a finite number', (x) => Math.abs(x) === Infinity),
  $cos: real(Math.cos, 'a finite number', (x) => Math.abs(x) === Infinity),
  $tan: real(Math.tan, 'a finite number', (x) => Math.abs(x) === Infinity),
  $asin: real(Math.asin, 'a number from -1 to 1', (x) => Math.abs(x) > 1),
  $acos: real(Math.acos, 'a number from -1 to 1', (x) => Math.abs(x) > 1),
  $atan: real(Math.atan),
  $sinh: real(Math.sinh),
  $cosh: real(Math.cosh),
  $tanh: real(Math.tanh),
  $asinh: real(Math.asinh),
  $acosh: real(Math.acosh, 'a number of at least 1', (x) => x < 1),
  $atanh: real(Math.atanh, 'a number from -1 to 1', (x) => Math.abs(x) > 1),
  $atan2: numeric(2, (y, x) => Math.atan2(Number(y), Number(x))),
  $degreesToRadians: real((x) => x * (Math.PI / 180)),
  $radiansToDegrees: real((x) => x * (180 / Math.PI)),
};

function tracked(
  operators: Record<string, ExpressionOperator>,
  isAlwaysDouble: boolean,
): Record<string, ExpressionOperator> {
  return Object.fromEntries(
    Object.entries(operators).map(([name, operator]) => [name, trackingDoubles(operator, isAlwaysDouble)]),
  );
}

export const ARITHMETIC_OPERATORS: Record<string, ExpressionOperator> = {
  ...tracked(EXACT_OPERATORS, false),
  ...tracked(REAL_OPERATORS, true),
  $rand: (operand, _compile, name) =>
    Object.keys(asObject(name, operand)).length === 0 ? () => Math.random() : fail('$rand takes {}.'),
  ...Object.fromEntries(STATISTICS),
};
