import { withMaxArguments } from '../../guard/arity.ts';
import { callOf, type Column } from '../column/column.ts';
import { argumentOf, operandOf } from '../column/expressions.ts';
import { ofColumn, ofColumnAnd, ofNothing, ofTwo, type Numeric } from './signatures.ts';

function random(name: string): (seed?: number) => Column {
  return (seed) => callOf(name, seed === undefined ? [] : [operandOf(seed)]);
}

/** Rounds to `scale` decimals, with halves away from zero. */
export const round = ofColumnAnd<[scale?: number]>('round', 1);
/** Like `round`, with halves to the even neighbour. */
export const bround = ofColumnAnd<[scale?: number]>('bround', 1);
/** The natural logarithm, or with two arguments, the logarithm of the second to the base of the first. */
export const log = withMaxArguments(2, (...args: [column: Numeric] | [base: Numeric, column: Numeric]): Column =>
  callOf(args.length === 1 ? 'ln' : 'log', args.map(argumentOf)),
);
/** The remainder, never negative for a positive divisor. */
export const pmod = ofTwo('pmod');
/** Division, with null for a zero divisor. */
export const try_divide = ofTwo('try_divide');
/** A uniform random number from 0 up to 1. */
export const rand = random('rand');
/** A random number from the standard normal distribution. */
export const randn = random('randn');
/** The first number to the power of the second. */
export const pow = ofTwo('power');
/** The same as `pow`. */
export const power = pow;
/** The number with the opposite sign. */
export const negate = ofColumn('negative');
/** The number π. */
export const pi = ofNothing('pi');
/** The angle of a point, in radians. Its y comes first. */
export const atan2 = ofTwo('atan2');
/** The square root of the sum of two squares. */
export const hypot = ofTwo('hypot');
/** The number without its sign. */
export const abs = ofColumn('abs');
/** -1, 0 or 1, by the number's sign. */
export const signum = ofColumn('signum');
/** Rounds down. */
export const floor = ofColumn('floor');
/** Rounds up. */
export const ceil = ofColumn('ceil');
/** The nearest whole number, as a double. A half goes to the even one. */
export const rint = ofColumn('rint');
/** The square root. */
export const sqrt = ofColumn('sqrt');
/** The cube root. */
export const cbrt = ofColumn('cbrt');
/** e to this power. */
export const exp = ofColumn('exp');
/** `exp(x) - 1`, accurately for a small x. */
export const expm1 = ofColumn('expm1');
/** The natural logarithm. Null unless the number is positive. */
export const ln = ofColumn('ln');
/** The logarithm to base 2. Null unless the number is positive. */
export const log2 = ofColumn('log2');
/** The logarithm to base 10. Null unless the number is positive. */
export const log10 = ofColumn('log10');
/** `ln(1 + x)`, accurately for a small x. */
export const log1p = ofColumn('log1p');
/** The sine of an angle in radians. */
export const sin = ofColumn('sin');
/** The cosine of an angle in radians. */
export const cos = ofColumn('cos');
/** The tangent of an angle in radians. */
export const tan = ofColumn('tan');
/** The angle in radians that has this sine. */
export const asin = ofColumn('asin');
/** The angle in radians that has this cosine. */
export const acos = ofColumn('acos');
/** The angle in radians that has this tangent. */
export const atan = ofColumn('atan');
/** The hyperbolic sine. */
export const sinh = ofColumn('sinh');
/** The hyperbolic cosine. */
export const cosh = ofColumn('cosh');
/** The hyperbolic tangent. */
export const tanh = ofColumn('tanh');
/** Radians as degrees. */
export const degrees = ofColumn('degrees');
/** Degrees as radians. */
export const radians = ofColumn('radians');
/** The factorial of a number from 0 to 20, and otherwise null. */
export const factorial = ofColumn('factorial');
