import { mix32 } from '../../core/common/murmur.ts';
import { BOOLEAN, DOUBLE, FLOAT, INT, isInterval, LONG } from '../../data/columns/data-types.ts';
import { narrowLong, type Long } from '../../data/columns/values.ts';
import { addLongs, multiplyLongs, truncateToLong } from '../values/longs.ts';
import { commonType } from './casts.ts';
import { canCastImplicitly, either, fixed, type Definition, type Definitions } from './definition.ts';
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

// Spark computes these from logarithms, which decides their last digit.

function asinh(x: number): number {
  return x * x === Infinity ? Math.asinh(x) : Math.log(x + Math.sqrt(x * x + 1));
}

function acosh(x: number): number {
  return x < 1 || x * x === Infinity ? Math.acosh(x) : Math.log(x + Math.sqrt(x * x - 1));
}

function atanh(x: number): number {
  return 0.5 * (Math.log1p(x) - Math.log1p(-x));
}

function bucketOf(value: Long, start: Long, end: Long, buckets: Long): Long | null {
  const [x, from, to] = [value, start, end].map(Number);
  const isValid = buckets > 0 && buckets < 2n ** 63n - 1n && Number.isFinite(from) && Number.isFinite(to);
  if (!isValid || from === to || Number.isNaN(x)) return null;
  if (from < to ? x < from : x > from) return 0;
  if (from < to ? x >= to : x <= to) return addLongs(buckets, 1);
  return addLongs(truncateToLong((Number(buckets) * (x - from)) / (to - from)) ?? 0, 1);
}

const widthBucket: Definition = (types, args) => {
  const isOfIntervals = types.length === 4 && isInterval(types[0]) && types[0].kind !== 'calendar_interval';
  const bounds = types
    .slice(0, 3)
    .map((type) => (isOfIntervals ? (type.kind === types[0].kind ? type : types[0]) : DOUBLE));
  return types.length === 4 ? fixed([...bounds, LONG], LONG, bucketOf)(types, args) : undefined;
};

const replaceNaN: Definition = (types) => {
  const type = commonType(types)?.kind === 'float' ? FLOAT : DOUBLE;
  const fits = types.length === 2 && types.every((given) => canCastImplicitly(given, type));
  return fits ? { params: [type, type], returns: type } : undefined;
};

function factorial(n: number): Long | null {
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
  asinh: entry('column', 'The inverse of the hyperbolic sine.', unary(asinh)),
  acosh: entry('column', 'The inverse of the hyperbolic cosine.', unary(acosh)),
  atanh: entry('column', 'The inverse of the hyperbolic tangent.', unary(atanh)),
  cot: entry(
    'column',
    'The cotangent of an angle in radians.',
    unary((x) => 1 / Math.tan(x)),
  ),
  sec: entry(
    'column',
    'The secant of an angle in radians.',
    unary((x) => 1 / Math.cos(x)),
  ),
  csc: entry(
    'column',
    'The cosecant of an angle in radians.',
    unary((x) => 1 / Math.sin(x)),
  ),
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
  ln: entry('column', 'The natural logarithm. Null unless the number is positive.', logarithm(Math.log)),
  log10: entry('column', 'The logarithm to base 10. Null unless the number is positive.', logarithm(Math.log10)),
  log2: entry(
    'column',
    'The logarithm to base 2. Null unless the number is positive.',
    logarithm((x) => Math.log(x) / Math.LN2),
  ),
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
  width_bucket: entry(
    'column, start: number, end: number, buckets: number',
    'Which of these equal buckets the value is in, from 1. Before them it is 0, and past them one more than their number.',
    widthBucket,
  ),
  factorial: entry(
    'column',
    'The factorial of a number from 0 to 20, and otherwise null.',
    fixed([INT], LONG, factorial),
  ),
  isnan: entry(
    'column',
    'Whether the value is NaN. Null is not.',
    fixed([DOUBLE], BOOLEAN, Number.isNaN, { takesNulls: true }),
  ),
  nanvl: entry('a, b', 'The first, or the second where that is NaN.', replaceNaN),
  'rand random': entry('seed?: number', 'A uniform random number from 0 up to 1.', random(uniformAt)),
  randn: entry('seed?: number', 'A random number from the standard normal distribution.', random(normalAt)),
  spark_partition_id: entry(
    '',
    "The number of the row's partition.",
    fixed([], INT, (partition: number) => partition, { risk: 'volatile' }),
  ),
  monotonically_increasing_id: entry(
    '',
    'An id that is unique and rises from row to row, but is not consecutive.',
    fixed([], LONG, (partition: number, row: number) => addLongs(multiplyLongs(partition, 2 ** 33), row), {
      risk: 'volatile',
    }),
  ),
};
