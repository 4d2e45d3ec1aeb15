import {
  decimalOf,
  DOUBLE,
  FLOAT,
  INT,
  integerBits,
  isFloating,
  isIntegral,
  LONG,
  MAX_PRECISION,
} from '../../data/columns/data-types.ts';
import type { Rounding } from '../../data/columns/decimals.ts';
import type { DataType, DecimalType } from '../../data/columns/types.ts';
import { toJavaScript, type Long } from '../../data/columns/values.ts';
import { asDecimalType } from '../casts/numbers.ts';
import { boundedDecimal, checkedDecimal } from '../values/decimal-arithmetic.ts';
import { checkedInteger, saturate } from '../values/longs.ts';
import { roundDouble, roundUnscaled, type Ties } from '../values/rounding.ts';
import { either, fixed, MAY_FAIL, ofKind, type Definition, type Definitions } from './definition.ts';
import { entry } from './entry.ts';

/** The decimal type that an argument is cast to where a function takes only decimals. */
export function implicitDecimal(type: DataType): DecimalType {
  if (isFloating(type)) return type.kind === 'float' ? decimalOf(14, 7) : decimalOf(30, 15);
  return isIntegral(type) || type.kind === 'decimal' ? asDecimalType(type) : decimalOf(MAX_PRECISION, 18);
}

/** The number of places must be a constant, since the result's type depends on it. */
function roundingDecimal(type: DecimalType, rounding: Rounding): Definition {
  return (types, args) => {
    if (args.length > 1 && args[1].kind !== 'constant') return undefined;
    const places =
      args[1]?.kind === 'constant' ? Math.trunc(Number(toJavaScript(args[1].value, args[1].type))) || 0 : 0;
    // One more digit is for the carry, as from 9.9 to 10.
    const wholeDigits = type.precision - type.scale + 1;
    const scale = Math.max(0, Math.min(type.scale, places));
    const precision = Math.max(wholeDigits + scale, 1 - places);
    const returns = boundedDecimal(precision, scale);
    const run = (value: Long): Long =>
      checkedDecimal(roundUnscaled(value, type.scale, places, rounding), scale, returns);
    const risk = precision > MAX_PRECISION ? 'may fail' : 'safe';
    return fixed([type, INT], returns, run, { optional: 1, risk })(types, args);
  };
}

function rounding(ties: Ties): Definition {
  return (types, args) => {
    const [type = DOUBLE] = types;
    if (type.kind === 'decimal') return roundingDecimal(type, ties)(types, args);
    if (isIntegral(type)) {
      const run = (value: Long, places = 0): Long =>
        checkedInteger(roundUnscaled(value, 0, places, ties), integerBits(type));
      return fixed([type, INT], type, run, { optional: 1, ...MAY_FAIL })(types, args);
    }
    const [returns, narrow] = type.kind === 'float' ? [FLOAT, Math.fround] : [DOUBLE, Number];
    const run = (value: number, places = 0): number => narrow(roundDouble(value, places, ties));
    return fixed([returns, INT], returns, run, { optional: 1 })(types, args);
  };
}

function towards(direction: 'floor' | 'ceiling', round: (x: number) => number): Definition {
  return either(
    (types, args) =>
      types.length === 2 ? roundingDecimal(implicitDecimal(types[0]), direction)(types, args) : undefined,
    ofKind('decimal', (type) =>
      type.scale === 0 ? fixed([type], type, (x: Long) => x) : roundingDecimal(type, direction),
    ),
    ofKind('long', () => fixed([LONG], LONG, (x: Long) => x)),
    fixed([DOUBLE], LONG, (x: number) => saturate(round(x))),
  );
}

function nearestEven(x: number): number {
  const rounded = Math.round(Math.abs(x));
  return Math.sign(x) * (Math.abs(x % 1) === 0.5 ? rounded - (rounded % 2) : rounded);
}

export const ROUNDING_FUNCTIONS: Definitions = {
  round: entry(
    'column, scale?: number',
    'Rounds to `scale` decimals, with halves away from zero.',
    rounding('half up'),
  ),
  bround: entry('column, scale?: number', 'Like `round`, with halves to the even neighbour.', rounding('half even')),
  floor: entry(
    'column, scale?: number',
    'Rounds down, to a whole number or to `scale` decimals.',
    towards('floor', Math.floor),
  ),
  'ceil ceiling': entry(
    'column, scale?: number',
    'Rounds up, to a whole number or to `scale` decimals.',
    towards('ceiling', Math.ceil),
  ),
  rint: entry(
    'column',
    'The nearest whole number, as a double. A half goes to the even one.',
    fixed([DOUBLE], DOUBLE, nearestEven),
  ),
};
