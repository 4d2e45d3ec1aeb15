import { DOUBLE, isIntegral, isNumeric, LONG } from '../../data/columns/data-types.ts';
import { narrowLong, type Long, type Value } from '../../data/columns/values.ts';
import {
  addLongs,
  checkDivisor,
  divideLongs,
  multiplyLongs,
  remainderOfLongs,
  subtractLongs,
  ValueError,
} from '../values/longs.ts';
import { caster, commonType } from './casts.ts';
import { either, fixed, MAY_FAIL, type Definition, type Definitions, type Run, type Traits } from './definition.ts';
import { entry, unlisted } from './entry.ts';

/** Works on longs if all the arguments are longs, and otherwise on doubles. */
function numeric(arity: number, onLongs: Run, onDoubles: Run, doubleTraits: Traits = {}): Definition {
  return (types, args) => {
    const isLong = isIntegral(commonType(types) ?? DOUBLE);
    const params = Array.from({ length: arity }, () => (isLong ? LONG : DOUBLE));
    return (
      isLong
        ? fixed(params, LONG, onLongs, { ...MAY_FAIL, neverNull: true })
        : fixed(params, DOUBLE, onDoubles, doubleTraits)
    )(types, args);
  };
}

/** Division by a constant other than 0 or -1 cannot fail, so a filter such as `id % 2 = 0` can be pushed down. */
function dividing(definition: Definition): Definition {
  return (types, args) => {
    const overload = definition(types, args);
    const divisor = args[1];
    const cannotFail =
      divisor?.kind === 'constant' && isNumeric(divisor.type) && divisor.value !== 0 && divisor.value !== -1;
    return overload && { ...overload, neverNull: true, risk: cannotFail ? 'safe' : 'may fail' };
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
    return { params: overload.params, returns: overload.returns, run };
  };
}

function divide(a: number, b: number): number {
  checkDivisor(b);
  return a / b;
}

function remainder(a: number, b: number): number {
  checkDivisor(b);
  return a % b;
}

function positiveRemainder<T extends Long>(rest: (a: T, b: T) => T, add: (a: T, b: T) => T): Run {
  return (a: T, b: T) => (rest(a, b) < 0 ? rest(add(rest(a, b), b), b) : rest(a, b));
}

function bitwise(operate: (a: bigint, b: bigint) => bigint, onWords?: (a: number, b: number) => number): Definition {
  const isWord = (value: Long): value is number => typeof value === 'number' && (value | 0) === value;
  const run = (a: Long, b: Long): Long =>
    onWords && isWord(a) && isWord(b) ? onWords(a, b) : narrowLong(BigInt.asIntN(64, operate(BigInt(a), BigInt(b))));
  return integersOnly(fixed([LONG, LONG], LONG, run));
}

/** Rejects a double argument, which an implicit cast would otherwise truncate. */
export function integersOnly(definition: Definition): Definition {
  return (types, args) => (types.some((type) => type.kind === 'double') ? undefined : definition(types, args));
}

const toLong = caster(DOUBLE, LONG, false);
const plus = (a: number, b: number): number => a + b;
const minus = (a: number, b: number): number => a - b;
const add = numeric(2, addLongs, plus, { operator: '+' });
const subtract = numeric(2, subtractLongs, minus, { operator: '-' });
const multiply = numeric(2, multiplyLongs, (a: number, b: number) => a * b, { operator: '*' });
const modulo = numeric(2, remainderOfLongs, remainder);

export const ARITHMETIC_FUNCTIONS: Definitions = {
  '+': unlisted(add),
  '-': unlisted(subtract),
  '*': unlisted(multiply),
  '/': unlisted(dividing(fixed([DOUBLE, DOUBLE], DOUBLE, divide))),
  '% mod': entry('dividend, divisor', 'The remainder, with the sign of the dividend.', dividing(modulo)),
  div: unlisted(
    either(
      dividing(integersOnly(fixed([LONG, LONG], LONG, divideLongs))),
      fixed([DOUBLE, DOUBLE], LONG, (a: number, b: number) => toLong(divide(a, b)), MAY_FAIL),
    ),
  ),
  pmod: entry(
    'dividend, divisor',
    'The remainder, never negative for a positive divisor.',
    dividing(numeric(2, positiveRemainder(remainderOfLongs, addLongs), positiveRemainder(remainder, plus))),
  ),
  negative: entry(
    'column',
    'The number with the opposite sign.',
    numeric(
      1,
      (a: Long) => subtractLongs(0, a),
      (a: number) => -a,
    ),
  ),
  positive: entry(
    'column',
    'The number as it is.',
    numeric(
      1,
      (a: Long) => a,
      (a: number) => a,
    ),
  ),
  abs: entry(
    'column',
    'The number without its sign.',
    numeric(1, (a: Long) => (a < 0 ? subtractLongs(0, a) : a), Math.abs),
  ),
  try_add: entry('a, b', 'The sum, or null if it overflows.', orNull(add)),
  try_subtract: entry('a, b', 'The difference, or null if it overflows.', orNull(subtract)),
  try_multiply: entry('a, b', 'The product, or null if it overflows.', orNull(multiply)),
  try_divide: entry(
    'dividend, divisor',
    'Division, with null for a zero divisor.',
    fixed([DOUBLE, DOUBLE], DOUBLE, (a: number, b: number) => (b === 0 ? null : a / b)),
  ),
  try_mod: entry('dividend, divisor', 'The remainder, or null for a zero divisor.', orNull(modulo)),
  '&': unlisted(
    bitwise(
      (a, b) => a & b,
      (a, b) => a & b,
    ),
  ),
  '|': unlisted(
    bitwise(
      (a, b) => a | b,
      (a, b) => a | b,
    ),
  ),
  '^': unlisted(
    bitwise(
      (a, b) => a ^ b,
      (a, b) => a ^ b,
    ),
  ),
  '~': unlisted(integersOnly(fixed([LONG], LONG, (a: Long) => subtractLongs(-1, a)))),
  shiftleft: entry(
    'column, bits',
    'The integer with its bits moved left.',
    bitwise((a, b) => a << (b & 63n)),
  ),
  shiftright: entry(
    'column, bits',
    'The integer with its bits moved right, keeping its sign.',
    bitwise((a, b) => a >> (b & 63n)),
  ),
};
