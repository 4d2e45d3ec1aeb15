// The last step of an `avg` of decimals.
import { decimalToDouble, parseDecimal } from '../../data/columns/decimals.ts';
import type { DecimalType } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import { decimalDivider } from '../values/decimal-arithmetic.ts';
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

export const SUM_FUNCTIONS: Definitions = {
  $mean: unlisted(mean),
  $try_mean: unlisted(orNull(mean)),
};
