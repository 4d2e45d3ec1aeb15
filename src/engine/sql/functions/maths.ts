import { mix32 } from '../../core/common/murmur.ts';
import { BOOLEAN, DOUBLE, LONG } from '../../data/columns/data-types.ts';
import { narrowLong, type Long } from '../../data/columns/values.ts';
import { addLongs, multiplyLongs, truncateToLong } from '../values/longs.ts';
import { roundDouble, roundLong, type Ties } from '../values/rounding.ts';
import { either, fixed, MAY_FAIL, ofKind, type Definition, type Definitions } from './definition.ts';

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

const SAME_AS_JAVASCRIPT = [
  'sqrt',
  'cbrt',
  'exp',
  'expm1',
  'sin',
  'cos',
  'tan',
  'asin',
  'acos',
  'atan',
  'sinh',
  'cosh',
  'tanh',
] as const;

export const MATHS_FUNCTIONS: Definitions = {
  ...Object.fromEntries(SAME_AS_JAVASCRIPT.map((name) => [name, unary(Math[name])])),
  'sign signum': unary(Math.sign),
  degrees: unary((x) => x * (180 / Math.PI)),
  radians: unary((x) => x * (Math.PI / 180)),
  rint: unary((x) => roundDouble(x, 0, 'half even')),
  ln: logarithm(Math.log),
  log10: logarithm(Math.log10),
  log2: logarithm(Math.log2),
  log1p: logarithm(Math.log1p, -1),
  log: either(
    logarithm(Math.log),
    fixed([DOUBLE, DOUBLE], DOUBLE, (base: number, x: number) =>
      base <= 0 || x <= 0 ? null : Math.log(x) / Math.log(base),
    ),
  ),
  'pow power': fixed([DOUBLE, DOUBLE], DOUBLE, Math.pow),
  atan2: fixed([DOUBLE, DOUBLE], DOUBLE, (y: number, x: number) => Math.atan2(y + 0, x + 0)),
  hypot: fixed([DOUBLE, DOUBLE], DOUBLE, Math.hypot),
  pi: fixed([], DOUBLE, () => Math.PI),
  e: fixed([], DOUBLE, () => Math.E),
  round: rounding('half up'),
  bround: rounding('half even'),
  floor: toInteger(Math.floor),
  'ceil ceiling': toInteger(Math.ceil),
  factorial: fixed([LONG], LONG, factorial),
  isnan: fixed([DOUBLE], BOOLEAN, Number.isNaN, { takesNulls: true }),
  nanvl: fixed([DOUBLE, DOUBLE], DOUBLE, (a: number | null, b: number | null) => (Number.isNaN(a) ? b : a), {
    takesNulls: true,
  }),
  'rand random': random(uniformAt),
  randn: random(normalAt),
  spark_partition_id: fixed([], LONG, (partition: number) => partition, { risk: 'volatile' }),
  monotonically_increasing_id: fixed(
    [],
    LONG,
    (partition: number, row: number) => addLongs(multiplyLongs(partition, 2 ** 33), row),
    { risk: 'volatile' },
  ),
};
