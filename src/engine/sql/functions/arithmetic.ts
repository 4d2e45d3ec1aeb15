import { DOUBLE, integerBits, isFloating, isIntegral, isNumeric, LONG } from '../../data/columns/data-types.ts';
import type { DataType, DecimalType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { operandTypes } from '../casts/coercion.ts';
import { asDecimalType } from '../casts/numbers.ts';
import {
  addDecimals,
  divideDecimals,
  multiplyDecimals,
  positiveRemainderOfDecimals,
  remainderOfDecimals,
  subtractDecimals,
  wholeQuotient,
  type DecimalOperator,
} from '../values/decimal-arithmetic.ts';
import {
  addLongs,
  checkDivisor,
  checkedInteger,
  divideLongs,
  multiplyLongs,
  remainderOfLongs,
  subtractLongs,
  ValueError,
} from '../values/longs.ts';
import { caster, commonType } from './casts.ts';
import { either, fixed, MAY_FAIL, type Definition, type Definitions, type Overload } from './definition.ts';
import { entry, unlisted } from './entry.ts';

/** The type that arithmetic on these types is done in. Null alone, and a single text, count as doubles. */
function arithmeticType(types: DataType[]): DataType | undefined {
  const type = commonType(types);
  if ((type?.kind === 'string' && types.length === 1) || type?.kind === 'null') return DOUBLE;
  return type && isNumeric(type) ? type : undefined;
}

/** For two operands that meet as decimals. Each keeps its own precision and scale. */
function ofDecimals(define: (a: DecimalType, b: DecimalType) => Omit<Overload, 'params'>): Definition {
  return (types, args) => {
    if (types.length !== 2 || arithmeticType(types)?.kind !== 'decimal') return undefined;
    const [a, b] = operandTypes(args).map((type, i) => asDecimalType(type.kind === 'null' ? types[1 - i] : type));
    return { params: [a, b], neverNull: true, ...define(a, b) };
  };
}

function decimal(operator: DecimalOperator): Definition {
  return ofDecimals((a, b) => {
    const { returns, run, mayOverflow } = operator(a, b);
    return { returns, run, risk: mayOverflow ? 'may fail' : 'safe' };
  });
}

/** Works in the wider of two types of integer, where an overflow is an error, or else in floating point. */
function binary(
  onLongs: (a: Long, b: Long) => Long,
  onDoubles: (a: number, b: number) => number,
  operator?: string,
): Definition {
  return (types) => {
    const returns = types.length === 2 && arithmeticType(types);
    if (!returns) return undefined;
    const overload = { params: [returns, returns], returns, neverNull: true };
    if (returns.kind === 'double') return { ...overload, run: onDoubles, operator };
    if (returns.kind === 'float') return { ...overload, run: (a: number, b: number) => Math.fround(onDoubles(a, b)) };
    const bits = integerBits(returns);
    const run = bits === 64 ? onLongs : (a: Long, b: Long): Long => checkedInteger(onLongs(a, b), bits);
    return { ...overload, run, ...MAY_FAIL };
  };
}

/** Keeps a number's type. `negates` says which values change their sign. */
function changingSign(negates: (value: Long) => boolean, onDoubles: (value: number) => number): Definition {
  return (types) => {
    const returns = types.length === 1 && arithmeticType(types);
    if (!returns) return undefined;
    const overload = { params: [returns], returns, neverNull: true };
    if (isFloating(returns)) return { ...overload, run: onDoubles };
    if (returns.kind === 'decimal') return { ...overload, run: (a: Long) => (a !== 0 && negates(a) ? -a : a) };
    const bits = integerBits(returns);
    return { ...overload, run: (a: Long) => (negates(a) ? checkedInteger(subtractLongs(0, a), bits) : a), ...MAY_FAIL };
  };
}

/** Division by a constant other than 0 or -1 cannot fail, so a filter such as `id % 2 = 0` can be pushed down. */
function dividing(definition: Definition): Definition {
  return (types, args) => {
    const overload = definition(types, args);
    if (!overload) return undefined;
    const divisor = args[1];
    const mayOverflow = overload.params[0].kind === 'decimal' && overload.risk === 'may fail';
    const isSafeDivisor =
      divisor.kind === 'constant' && isNumeric(divisor.type) && divisor.value !== 0 && divisor.value !== -1;
    const risk = isSafeDivisor && !mayOverflow ? 'safe' : 'may fail';
    return { ...overload, neverNull: true, startsAtLast: true, risk };
  };
}

/** The `try_` form of a function: null in place of an error that a value caused. */
export function orNull(definition: Definition): Definition {
  return (types, args) => {
    const overload = definition(types, args);
    if (!overload) return undefined;
    const run = (...values: never[]): Value => {
      try {
        return overload.run!(...values);
      } catch (error) {
        if (error instanceof ValueError) return null;
        throw error;
      }
    };
    return { params: overload.params, returns: overload.returns, startsAtLast: overload.startsAtLast, run };
  };
}

/** Null for a zero divisor, without the cost of making an error. */
function orNullForZero(definition: Definition): Definition {
  return orNull((types, args) => {
    const overload = definition(types, args);
    return (
      overload && {
        ...overload,
        startsAtLast: true,
        run: (a: never, b: never) => (b === 0 ? null : overload.run!(a, b)),
      }
    );
  });
}

function divide(a: number, b: number): number {
  checkDivisor(b);
  return a / b;
}

function remainder(a: number, b: number): number {
  checkDivisor(b);
  return a % b;
}

function positiveRemainder<T extends Long>(rest: (a: T, b: T) => T, add: (a: T, b: T) => T): (a: T, b: T) => T {
  return (a, b) => (rest(a, b) < 0 ? rest(add(rest(a, b), b), b) : rest(a, b));
}

/** Rejects a fraction, which an implicit cast would otherwise truncate. */
export function integersOnly(definition: Definition): Definition {
  return (types, args) =>
    types.some((type) => isNumeric(type) && !isIntegral(type)) ? undefined : definition(types, args);
}

const toLong = caster(DOUBLE, LONG, false);
const plus = (a: number, b: number): number => a + b;
const minus = (a: number, b: number): number => a - b;
const times = (a: number, b: number): number => a * b;
const add = either(decimal(addDecimals), binary(addLongs, plus, '+'));
const subtract = either(decimal(subtractDecimals), binary(subtractLongs, minus, '-'));
const multiply = either(decimal(multiplyDecimals), binary(multiplyLongs, times, '*'));

const quotient: Definition = (types, args) => {
  if (!arithmeticType(types)) return undefined;
  const ofDoubles = fixed([DOUBLE, DOUBLE], DOUBLE, divide);
  return (types[0].kind === 'null' ? ofDoubles : either(decimal(divideDecimals), ofDoubles))(types, args);
};

const modulo = either(decimal(remainderOfDecimals), binary(remainderOfLongs, remainder));

const positiveModulo = either(
  decimal(positiveRemainderOfDecimals),
  binary(positiveRemainder(remainderOfLongs, addLongs), positiveRemainder(remainder, plus)),
);

const wholeDivision = either(
  dividing(integersOnly(fixed([LONG, LONG], LONG, divideLongs))),
  ofDecimals((a, b) => {
    const run = wholeQuotient(a, b);
    return { returns: LONG, run: (x: Long, y: Long) => checkedInteger(run(x, y), 64), startsAtLast: true, ...MAY_FAIL };
  }),
  fixed([DOUBLE, DOUBLE], LONG, (a: number, b: number) => toLong(divide(a, b)), MAY_FAIL),
);

const negative = changingSign(
  () => true,
  (a) => -a,
);
const positive = changingSign(
  () => false,
  (a) => a,
);
const absolute = changingSign((a) => a < 0, Math.abs);

export const ARITHMETIC_FUNCTIONS: Definitions = {
  '+': unlisted(add),
  '-': unlisted(subtract),
  '*': unlisted(multiply),
  '/': unlisted(dividing(quotient)),
  '% mod': entry('dividend, divisor', 'The remainder, with the sign of the dividend.', dividing(modulo)),
  div: unlisted((types, args) => arithmeticType(types) && wholeDivision(types, args)),
  pmod: entry('dividend, divisor', 'The remainder, never negative for a positive divisor.', dividing(positiveModulo)),
  negative: entry('column', 'The number with the opposite sign.', negative),
  positive: entry('column', 'The number as it is.', positive),
  abs: entry('column', 'The number without its sign.', absolute),
  try_add: entry('a, b', 'The sum, or null if it overflows.', orNull(add)),
  try_subtract: entry('a, b', 'The difference, or null if it overflows.', orNull(subtract)),
  try_multiply: entry('a, b', 'The product, or null if it overflows.', orNull(multiply)),
  try_divide: entry('dividend, divisor', 'Division, with null for a zero divisor.', orNullForZero(quotient)),
  try_mod: entry('dividend, divisor', 'The remainder, or null for a zero divisor.', orNullForZero(modulo)),
};
