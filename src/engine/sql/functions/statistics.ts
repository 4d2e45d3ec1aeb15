import { DOUBLE, tupleOf } from '../../data/columns/data-types.ts';
import { fixed, type Definition, type Definitions } from './definition.ts';
import { unlisted } from './entry.ts';

/** The count, the two means, and the sums of products of deviations from them. */
export type Moments = [n: number, meanX: number, meanY: number, xx: number, yy: number, xy: number];

export const MOMENTS = tupleOf(DOUBLE, DOUBLE, DOUBLE, DOUBLE, DOUBLE, DOUBLE);

function statistic(minRows: number, compute: (moments: Moments) => number | null): Definition {
  return fixed([MOMENTS], DOUBLE, (state: Moments) => (state[0] < minRows ? null : compute(state)));
}

export const STATISTIC_FUNCTIONS: Definitions = {
  $var_samp: unlisted(statistic(2, ([n, , , xx]) => xx / (n - 1))),
  $var_pop: unlisted(statistic(1, ([n, , , xx]) => xx / n)),
  $stddev_samp: unlisted(statistic(2, ([n, , , xx]) => Math.sqrt(xx / (n - 1)))),
  $stddev_pop: unlisted(statistic(1, ([n, , , xx]) => Math.sqrt(xx / n))),
  $covar_samp: unlisted(statistic(2, ([n, , , , , xy]) => xy / (n - 1))),
  $covar_pop: unlisted(statistic(1, ([n, , , , , xy]) => xy / n)),
  $corr: unlisted(statistic(2, ([, , , xx, yy, xy]) => (xx * yy === 0 ? null : xy / Math.sqrt(xx * yy)))),
};
