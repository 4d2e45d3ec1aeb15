// The steps of `avg` and `try_sum` of decimals that come before or after the adding.
import { decimalOf } from '../../data/columns/data-types.ts';
import { decimalToDouble, parseDecimal } from '../../data/columns/decimals.ts';
import type { DecimalType } from '../../data/columns/types.ts';
import { narrowLong, type Long } from '../../data/columns/values.ts';
import { checkedDecimal, decimalDivider } from '../values/decimal-arithmetic.ts';
import { orNull } from './arithmetic.ts';
import type { Definition, Definitions, Run } from './definition.ts';
import { unlisted } from './entry.ts';

/** Spark takes a mean of up to this many digits in doubles, which decides how a tie is rounded. */
const MAX_DOUBLE_DIGITS = 15;

function decimalMean(scale: number, returns: DecimalType): Run {
  if (returns.precision > MAX_DOUBLE_DIGITS) return decimalDivider(scale, 0, returns);
  return (sum: Long, count: number) => parseDecimal(String(decimalToDouble(Number(sum) / count, scale)), returns)!;
}

/** Takes a sum of decimals, their count, and any constant of the result's type. */
const mean: Definition = (params) => {
  const [sum, , returns] = params as DecimalType[];
  return { params, returns, run: decimalMean(sum.scale, returns), risk: 'may fail' };
};

const HALF_DIGITS = 19;
const HALF = 10n ** BigInt(HALF_DIGITS);

function digits(part: (unscaled: bigint) => bigint): Definition {
  return (params) => ({
    params,
    returns: decimalOf(HALF_DIGITS, 0),
    run: (value: Long) => narrowLong(part(BigInt(value))),
  });
}

/** Takes the totals of the upper and of the lower digits, and any constant of the result's type. */
const joinDigits: Definition = (params) => {
  const returns = params[2] as DecimalType;
  const run = (upper: Long, lower: Long): Long =>
    checkedDecimal(narrowLong(BigInt(upper) * HALF + BigInt(lower)), returns.scale, returns);
  return { params, returns, run, risk: 'may fail' };
};

export const SUM_FUNCTIONS: Definitions = {
  $upper_digits: unlisted(digits((unscaled) => unscaled / HALF)),
  $lower_digits: unlisted(digits((unscaled) => unscaled % HALF)),
  $try_join_digits: unlisted(orNull(joinDigits)),
  $mean: unlisted(mean),
  $try_mean: unlisted(orNull(mean)),
};
