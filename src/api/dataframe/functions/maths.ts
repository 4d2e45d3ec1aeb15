import { callOf, type Column } from '../column.ts';
import { argumentOf, operandOf } from '../expressions.ts';
import { ofColumn, ofColumnAnd, ofNothing, ofTwo, type Numeric } from './shapes.ts';

function random(name: string): (seed?: number) => Column {
  return (seed) => callOf(name, seed === undefined ? [] : [operandOf(seed)]);
}

/** Rounds to `scale` decimals, with halves away from zero. */
export const round = ofColumnAnd<[scale?: number]>('round');
/** Like `round`, with halves to the even neighbour. */
export const bround = ofColumnAnd<[scale?: number]>('bround');
/** The natural logarithm, or with two arguments, the logarithm of the second to the base of the first. */
export const log = (...args: [column: Numeric] | [base: Numeric, column: Numeric]): Column =>
  callOf(args.length === 1 ? 'ln' : 'log', args.map(argumentOf));
/** The remainder, never negative for a positive divisor. */
export const pmod = ofTwo('pmod');
/** Division, with null for a zero divisor. */
export const try_divide = ofTwo('try_divide');
/** A uniform random number from 0 up to 1. */
export const rand = random('rand');
/** A random number from the standard normal distribution. */
export const randn = random('randn');
export const pow = ofTwo('power');
export const power = pow;
export const negate = ofColumn('negative');
export const pi = ofNothing('pi');
export const atan2 = ofTwo('atan2');
export const hypot = ofTwo('hypot');
export const abs = ofColumn('abs');
export const signum = ofColumn('signum');
export const floor = ofColumn('floor');
export const ceil = ofColumn('ceil');
export const rint = ofColumn('rint');
export const sqrt = ofColumn('sqrt');
export const cbrt = ofColumn('cbrt');
export const exp = ofColumn('exp');
export const expm1 = ofColumn('expm1');
export const ln = ofColumn('ln');
export const log2 = ofColumn('log2');
export const log10 = ofColumn('log10');
export const log1p = ofColumn('log1p');
export const sin = ofColumn('sin');
export const cos = ofColumn('cos');
export const tan = ofColumn('tan');
export const asin = ofColumn('asin');
export const acos = ofColumn('acos');
export const atan = ofColumn('atan');
export const sinh = ofColumn('sinh');
export const cosh = ofColumn('cosh');
export const tanh = ofColumn('tanh');
export const degrees = ofColumn('degrees');
export const radians = ofColumn('radians');
export const factorial = ofColumn('factorial');
