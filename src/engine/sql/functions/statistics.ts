import { DOUBLE, tupleOf } from '../../data/columns/data-types.ts';
import { fixed, type Definition, type Definitions } from './definition.ts';
import { unlisted } from './entry.ts';

/** The count, the two means, and the sums of products of deviations from them. */
export type Moments = [n: number, meanX: number, meanY: number, xx: number, yy: number, xy: number];

export const MOMENTS = tupleOf(DOUBLE, DOUBLE, DOUBLE, DOUBLE, DOUBLE, DOUBLE);

/** The count, the mean, and the sums of the second, third and fourth powers of deviations from it. */
export type Shape = [n: number, mean: number, m2: number, m3: number, m4: number];

export const SHAPE = tupleOf(DOUBLE, DOUBLE, DOUBLE, DOUBLE, DOUBLE);

function ofShape(compute: (shape: Shape) => number): Definition {
  return fixed([SHAPE], DOUBLE, (state: Shape) => (state[2] === 0 ? null : compute(state)));
}

function explainedShare(xy: number, xx: number, yy: number): number | null {
  if (xx === 0) return null;
  const correlation = xy / Math.sqrt(xx * yy);
  return yy === 0 ? 1 : correlation * correlation;
}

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
  $skewness: unlisted(ofShape(([n, , m2, m3]) => (Math.sqrt(n) * m3) / Math.sqrt(m2 * m2 * m2))),
  $kurtosis: unlisted(ofShape(([n, , m2, , m4]) => (n * m4) / (m2 * m2) - 3)),
  $regr_slope: unlisted(statistic(1, ([, , , xx, , xy]) => (xx === 0 ? null : xy / xx))),
  $regr_intercept: unlisted(statistic(1, ([, x, y, xx, , xy]) => (xx === 0 ? null : y - (xy / xx) * x))),
  $regr_r2: unlisted(fixed([DOUBLE, DOUBLE, DOUBLE], DOUBLE, explainedShare)),
  $regr_sxx: unlisted(statistic(1, ([, , , xx]) => xx)),
  $regr_syy: unlisted(statistic(1, ([, , , , yy]) => yy)),
  $regr_sxy: unlisted(statistic(1, ([, , , , , xy]) => xy)),
  $corr: unlisted(statistic(2, ([, , , xx, yy, xy]) => (xx * yy === 0 ? null : xy / Math.sqrt(xx * yy)))),
};
