import { mix32 } from '../../core/common/murmur.ts';
import { BOOLEAN, DOUBLE, LONG } from '../../data/columns/data-types.ts';
import { narrowLong, type Long } from '../../data/columns/values.ts';
import { addLongs, multiplyLongs, truncateToLong } from '../values/longs.ts';
import { roundDouble, roundLong, type Ties } from '../values/rounding.ts';
import { either, fixed, MAY_FAIL, ofKind, type Definition, type Definitions } from './definition.ts';
import { entry } from './entry.ts';

/** A number from 0 up to 1 that depends on its three arguments alone. */
export function uniformAt(seed: number, partition: number, row: number): number {
  const stream = mix32(mix32(seed + 0x9e3779b9) + partition);
  const high = mix32(mix32(row ^ 0x68bc21eb) + stream);
  const low = mix32(high ^ Math.imul(row, 0x2545f491) ^ seed);
  return ((high >>> 0) * 2 ** 21 + (low >>> 11)) / 2 ** 53;
}

function normalAt(seed: number, partition: number, row: number): number {
  const radius = Math.sqrt(-2 * Math.log(1 - uniformAt(seed, partition, row)));
  return radius * Math.cos(2 * Math.PI * uniformAt(~seed, partition, row));
}

function random(draw: typeof uniformAt): Definition {
  return fixed([LONG], DOUBLE, (partition: number, row: number, seed: Long) => draw(Number(seed) | 0, partition, row), {
    risk: 'volatile',
  });
}

function unary(run: (x: number) => number | null): Definition {
  return fixed([DOUBLE], DOUBLE, run);
}

function logarithm(log: (x: number) => number, lowerBound = 0): Definition {
  return unary((x) => (x <= lowerBound ? null : log(x)));
}

function rounding(ties: Ties): Definition {
  return either(
    ofKind('long', () =>
      fixed([LONG, LONG], LONG, (x: Long, scale: Long = 0) => roundLong(x, Number(scale), ties), {
        ...MAY_FAIL,
        optional: 1,
      }),
    ),
    fixed([DOUBLE, LONG], DOUBLE, (x: number, scale: Long = 0) => roundDouble(x, Number(scale), ties), { optional: 1 }),
  );
}

/** As in Java, a value out of range saturates, and NaN gives 0. */
function toInteger(round: (x: number) => number): Definition {
  const saturate = (x: number): Long =>
    truncateToLong(x) ?? (Number.isNaN(x) ? 0 : truncateToLong(Math.sign(x) * 2 ** 63)!);
  return either(
    ofKind('long', () => fixed([LONG], LONG, (x: Long) => x)),
    fixed([DOUBLE], LONG, (x: number) => saturate(round(x))),
  );
}

function factorial(n: Long): Long | null {
  if (n < 0 || n > 20) return null;
  let product = 1n;
  for (let factor = 2n; factor <= n; factor++) product *= factor;
  return narrowLong(product);
}

export const MATHS_FUNCTIONS: Definitions = {
  sqrt: entry('column', 'The square root.', unary(Math.sqrt)),
  cbrt: entry('column', 'The cube root.', unary(Math.cbrt)),
  exp: entry('column', 'e to this power.', unary(Math.exp)),
  expm1: entry('column', '`exp(x) - 1`, accurately for a small x.', unary(Math.expm1)),
  sin: entry('column', 'The sine of an angle in radians.', unary(Math.sin)),
  cos: entry('column', 'The cosine of an angle in radians.', unary(Math.cos)),
  tan: entry('column', 'The tangent of an angle in radians.', unary(Math.tan)),
  asin: entry('column', 'The angle in radians that has this sine.', unary(Math.asin)),
  acos: entry('column', 'The angle in radians that has this cosine.', unary(Math.acos)),
  atan: entry('column', 'The angle in radians that has this tangent.', unary(Math.atan)),
  sinh: entry('column', 'The hyperbolic sine.', unary(Math.sinh)),
  cosh: entry('column', 'The hyperbolic cosine.', unary(Math.cosh)),
  tanh: entry('column', 'The hyperbolic tangent.', unary(Math.tanh)),
  'sign signum': entry('column', "-1, 0 or 1, by the number's sign.", unary(Math.sign)),
  degrees: entry(
    'column',
    'Radians as degrees.',
    unary((x) => x * (180 / Math.PI)),
  ),
  radians: entry(
    'column',
    'Degrees as radians.',
    unary((x) => x * (Math.PI / 180)),
  ),
  rint: entry(
    'column',
    'The nearest whole number, as a double. A half goes to the even one.',
    unary((x) => roundDouble(x, 0, 'half even')),
  ),
  ln: entry('column', 'The natural logarithm. Null unless the number is positive.', logarithm(Math.log)),
  log10: entry('column', 'The logarithm to base 10. Null unless the number is positive.', logarithm(Math.log10)),
  log2: entry('column', 'The logarithm to base 2. Null unless the number is positive.', logarithm(Math.log2)),
  log1p: entry('column', '`ln(1 + x)`, accurately for a small x.', logarithm(Math.log1p, -1)),
  log: entry(
    'base, column?',
    'The logarithm of the second number to the base of the first. Of one number, the natural logarithm.',
    either(
      logarithm(Math.log),
      fixed([DOUBLE, DOUBLE], DOUBLE, (base: number, x: number) =>
        base <= 0 || x <= 0 ? null : Math.log(x) / Math.log(base),
      ),
    ),
  ),
  'pow power': entry(
    'base, exponent',
    'The first number to the power of the second.',
    fixed([DOUBLE, DOUBLE], DOUBLE, Math.pow),
  ),
  atan2: entry(
    'y, x',
    'The angle of a point, in radians. Its y comes first.',
    fixed([DOUBLE, DOUBLE], DOUBLE, (y: number, x: number) => Math.atan2(y + 0, x + 0)),
  ),
  hypot: entry('a, b', 'The square root of the sum of two squares.', fixed([DOUBLE, DOUBLE], DOUBLE, Math.hypot)),
  pi: entry(
    '',
    'The number π.',
    fixed([], DOUBLE, () => Math.PI),
  ),
  e: entry(
    '',
    'The base of the natural logarithm.',
    fixed([], DOUBLE, () => Math.E),
  ),
  round: entry(
    'column, scale?: number',
    'Rounds to `scale` decimals, with halves away from zero.',
    rounding('half up'),
  ),
  bround: entry('column, scale?: number', 'Like `round`, with halves to the even neighbour.', rounding('half even')),
  floor: entry('column', 'Rounds down.', toInteger(Math.floor)),
  'ceil ceiling': entry('column', 'Rounds up.', toInteger(Math.ceil)),
  factorial: entry(
    'column',
    'The factorial of a number from 0 to 20, and otherwise null.',
    fixed([LONG], LONG, factorial),
  ),
  isnan: entry(
    'column',
    'Whether the value is NaN. Null is not.',
    fixed([DOUBLE], BOOLEAN, Number.isNaN, { takesNulls: true }),
  ),
  nanvl: entry(
    'a, b',
    'The first, or the second where that is NaN.',
    fixed([DOUBLE, DOUBLE], DOUBLE, (a: number | null, b: number | null) => (Number.isNaN(a) ? b : a), {
      takesNulls: true,
    }),
  ),
  'rand random': entry('seed?: number', 'A uniform random number from 0 up to 1.', random(uniformAt)),
  randn: entry('seed?: number', 'A random number from the standard normal distribution.', random(normalAt)),
  spark_partition_id: entry(
    '',
    "The number of the row's partition.",
    fixed([], LONG, (partition: number) => partition, { risk: 'volatile' }),
  ),
  monotonically_increasing_id: entry(
    '',
    'An id that is unique and rises from row to row, but is not consecutive.',
    fixed([], LONG, (partition: number, row: number) => addLongs(multiplyLongs(partition, 2 ** 33), row), {
      risk: 'volatile',
    }),
  ),
};
