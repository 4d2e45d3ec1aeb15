import { DOUBLE, isNumeric, isTemporal, LONG } from '../../data/columns/data-types.ts';
import { constant, type Bound } from '../bound.ts';
import { entry, type Family } from '../functions/entry.ts';
import { MOMENTS, SHAPE } from '../functions/statistics.ts';
import { HISTOGRAM } from '../values/histogram.ts';
import { isAnsiInterval } from '../values/intervals.ts';
import { isSummable, unary, type AggregateFunction } from './aggregate-builder.ts';
import { meanOf } from './sums.ts';
import { apply, castTo, integerConstant } from './typing.ts';

function statistic(name: string, arity: number): AggregateFunction {
  return (args, { reduce, place }) => {
    if (args.length !== arity || !args.every(isSummable)) return undefined;
    const [x, y = x] = args.map((arg) => castTo(arg, DOUBLE, place));
    return apply(name, [reduce('moments', [x, y], MOMENTS)]);
  };
}

/** For the statistics that read `x` first, since the regression functions take it second. */
function regression(name: string): AggregateFunction {
  return (args, builder) => statistic(name, 2)(args.toReversed(), builder);
}

/** One of two arguments, in the rows where the other is not null. */
function pairedValue(args: Bound[], position: 0 | 1): Bound {
  return apply('case', [apply('isnotnull', [args[1 - position]]), args[position]]);
}

function meanOfPairs(position: 0 | 1): AggregateFunction {
  return (args, builder) => {
    if (args.length !== 2 || !args.every(isSummable)) return undefined;
    return meanOf(false)(pairedValue(args, position), builder) || undefined;
  };
}

/** Spark sums the squares here as it sums products, which rounds differently from the variance. */
const explainedShare: AggregateFunction = (args, builder) => {
  if (args.length !== 2) return undefined;
  const [y, x] = [pairedValue(args, 0), pairedValue(args, 1)];
  const sums = [
    [y, x],
    [x, x],
    [y, y],
  ].map((pair) => statistic('$regr_sxy', 2)(pair, builder));
  return sums.every((sum) => sum !== undefined) ? apply('$regr_r2', sums) : undefined;
};

function ofShape(name: string): AggregateFunction {
  return unary(
    (value, { reduce, place }) =>
      isSummable(value) && apply(name, [reduce('shape', [castTo(value, DOUBLE, place)], SHAPE)]),
  );
}

const histogram: AggregateFunction = (args, { reduce, place }) => {
  const [value, bins] = args;
  if (args.length !== 2) return undefined;
  const isCounted = isTemporal(value.type) || isAnsiInterval(value.type);
  if (!isCounted && !isNumeric(value.type)) return undefined;
  const number = castTo(isCounted ? apply('$retype', [value, constant(null, LONG)]) : value, DOUBLE);
  const maxBins = constant(integerConstant(bins, 2, 'The number of bins', place), DOUBLE);
  return apply('$histogram_bins', [reduce('histogram', [number, maxBins], HISTOGRAM), constant(0, value.type)], place);
};

export const STATISTICAL_AGGREGATES: Family<AggregateFunction> = {
  'stddev std stddev_samp': entry('column', 'The sample standard deviation.', statistic('$stddev_samp', 1)),
  stddev_pop: entry('column', "The population's standard deviation, which divides by n.", statistic('$stddev_pop', 1)),
  'variance var_samp': entry('column', 'The sample variance.', statistic('$var_samp', 1)),
  var_pop: entry('column', "The population's variance, which divides by n.", statistic('$var_pop', 1)),
  covar_samp: entry('a, b', "The sample's covariance of two columns.", statistic('$covar_samp', 2)),
  covar_pop: entry('a, b', "The population's covariance of two columns.", statistic('$covar_pop', 2)),
  corr: entry('a, b', "Pearson's correlation.", statistic('$corr', 2)),
  product: entry(
    'column',
    'The product of the values that are not null, as a double.',
    unary((value, { reduce, place }) => isSummable(value) && reduce('product', [castTo(value, DOUBLE, place)], DOUBLE)),
  ),
  skewness: entry(
    'column',
    "How far the values lean to one side: the population's third standard moment.",
    ofShape('$skewness'),
  ),
  kurtosis: entry('column', 'How heavy the tails are, beyond those of a normal distribution.', ofShape('$kurtosis')),
  regr_count: entry('y, x', 'The number of rows in which neither is null.', (args, { reduce }) =>
    args.length === 2 && args.every(isSummable) ? reduce('count', args, LONG) : undefined,
  ),
  regr_avgx: entry('y, x', 'The mean of `x`, in the rows where neither is null.', meanOfPairs(1)),
  regr_avgy: entry('y, x', 'The mean of `y`, in the rows where neither is null.', meanOfPairs(0)),
  regr_slope: entry('y, x', 'The slope of the least-squares line.', regression('$regr_slope')),
  regr_intercept: entry('y, x', 'The value of the least-squares line where `x` is 0.', regression('$regr_intercept')),
  regr_r2: entry('y, x', 'The share of the variance that the least-squares line explains.', explainedShare),
  regr_sxx: entry('y, x', 'The sum of the squared deviations of `x` from its mean.', regression('$regr_sxx')),
  regr_syy: entry('y, x', 'The sum of the squared deviations of `y` from its mean.', regression('$regr_syy')),
  regr_sxy: entry('y, x', 'The sum of the products of the deviations from the two means.', statistic('$regr_sxy', 2)),
  histogram_numeric: entry(
    'column, bins: number',
    'An approximate histogram of uneven bins: an array of their centres `x` and heights `y`.',
    histogram,
  ),
};
