import { arrayOf, BOOLEAN, DOUBLE, isNumeric, LONG } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { toJavaScript } from '../../data/columns/values.ts';
import { boundText, constant, TRUE, type Bound } from '../bound.ts';
import { byName, entry, type Entry } from '../functions/entry.ts';
import { MOMENTS } from '../functions/statistics.ts';
import type { AggregateCall, Primitive } from '../logical.ts';
import type { Call } from '../syntax/ast.ts';
import { callText } from '../syntax/expression-text.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { isOrderable } from '../values/ordering.ts';
import { ofIntervals } from './interval-aggregates.ts';
import { meanOf, sumOf } from './sums.ts';
import { apply, castTo, mismatch } from './typing.ts';

/** An aggregate call that has no output attribute yet. */
export type Reduction = Omit<AggregateCall, 'attribute'> & { name: string; type: DataType };

interface Builder {
  reduce: (primitive: Primitive, args: Bound[], type: DataType, more?: Partial<Reduction>) => Bound;
  ignoreNulls: boolean;
  place: Place | undefined;
}

/** Gives undefined if the arguments do not fit. */
type AggregateFunction = (args: Bound[], builder: Builder) => Bound | undefined;

function isSummable({ type }: Bound): boolean {
  return isNumeric(type) || type.kind === 'string' || type.kind === 'null';
}

function unary(write: (value: Bound, builder: Builder) => Bound | false): AggregateFunction {
  return (args, builder) => (args.length === 1 && write(args[0], builder)) || undefined;
}

function statistic(name: string, arity: number): AggregateFunction {
  return (args, { reduce, place }) => {
    if (args.length !== arity || !args.every(isSummable)) return undefined;
    const [x, y = x] = args.map((arg) => castTo(arg, DOUBLE, place));
    return apply(name, [reduce('moments', [x, y], MOMENTS)]);
  };
}

function extreme(primitive: Primitive, arity: number): AggregateFunction {
  return (args, { reduce }) => {
    const [value, key = value] = args;
    return args.length === arity && isOrderable(key.type)
      ? reduce(primitive, [value, key], value.type, { distinct: false })
      : undefined;
  };
}

/** `first`, `last`, `lag` and similar functions skip the rows in which this expression is null. */
export function nullFilterOf([value, flag]: Bound[], ignoreNulls: boolean): Bound {
  return ignoreNulls || (flag?.kind === 'constant' && flag.value === true) ? value : TRUE;
}

function positional(primitive: Primitive): AggregateFunction {
  return (args, { reduce, ignoreNulls }) =>
    args.length === 1 || args.length === 2
      ? reduce(primitive, [args[0], nullFilterOf(args, ignoreNulls)], args[0].type)
      : undefined;
}

function fractionsOf(arg: Bound, place: Place | undefined): number[] {
  const items = arg.kind === 'call' && arg.name === 'array' ? arg.args : [arg];
  const fractions = items.flatMap((item) =>
    item.kind === 'constant' ? (toJavaScript(item.value, item.type) as number | number[]) : NaN,
  );
  if (fractions.every((fraction) => typeof fraction === 'number' && fraction >= 0 && fraction <= 1)) return fractions;
  throw errorAt(place, `A percentile is a constant from 0 to 1, or an array of them, but it is ${boundText(arg)}.`);
}

function percentile(exact: boolean): AggregateFunction {
  return ([value, fraction, ...rest], { reduce, place }) => {
    if (!fraction || rest.length > (exact ? 0 : 1) || !isSummable(value)) return undefined;
    const operand = exact || !isNumeric(value.type) ? castTo(value, DOUBLE, place) : value;
    const type = fraction.type.kind === 'array' ? arrayOf(operand.type) : operand.type;
    return reduce('percentile', [operand], type, { percentiles: { fractions: fractionsOf(fraction, place), exact } });
  };
}

const ofBooleans = (primitive: Primitive): AggregateFunction =>
  unary((value, { reduce }) => value.type.kind === 'boolean' && reduce(primitive, [value, value], BOOLEAN));

export const AGGREGATE_FUNCTIONS = byName<Entry<AggregateFunction>>({
  count: entry(
    'column',
    "The number of rows in which the column is not null. `F.count('*')` counts all.",
    (args, { reduce }) => (args.length > 0 ? reduce('count', args, LONG) : undefined),
  ),
  count_if: entry(
    'condition',
    'The number of rows in which the condition holds.',
    unary((test, { reduce }) => test.type.kind === 'boolean' && reduce('count', [apply('case', [test, TRUE])], LONG)),
  ),
  approx_count_distinct: entry(
    'column',
    'The number of distinct values. Unlike in Spark, it is exact.',
    ([value], { reduce }) => value && reduce('count', [value], LONG, { distinct: true }),
  ),
  sum: entry('column', 'The total of the values that are not null.', unary(sumOf(false))),
  try_sum: entry('column', 'Like `sum`, with null for a total that overflows.', unary(sumOf(true))),
  'avg mean': entry('column', 'The mean of the values that are not null.', unary(meanOf(false))),
  try_avg: entry('column', 'Like `avg`, with null for a result that overflows.', unary(meanOf(true))),
  min: entry('column', 'The least value that is not null.', extreme('min_by', 1)),
  max: entry('column', 'The greatest value that is not null.', extreme('max_by', 1)),
  min_by: entry('column, key', "The first column's value in the row where the second is least.", extreme('min_by', 2)),
  max_by: entry(
    'column, key',
    "The first column's value in the row where the second is greatest.",
    extreme('max_by', 2),
  ),
  'bool_and every': entry('column', 'Whether every value is true.', ofBooleans('min_by')),
  'bool_or any some': entry('column', 'Whether any value is true.', ofBooleans('max_by')),
  'first first_value any_value': entry(
    'column, ignoreNulls?: boolean',
    "The value in the group's first row.",
    positional('first'),
  ),
  'last last_value': entry('column, ignoreNulls?: boolean', "The value in the group's last row.", positional('last')),
  'collect_list array_agg': entry(
    'column',
    'An array of the values that are not null, in row order.',
    unary((value, { reduce }) => reduce('collect', [value], arrayOf(value.type))),
  ),
  collect_set: entry(
    'column',
    'An array of the distinct values that are not null.',
    unary((value, { reduce }) => reduce('collect', [value], arrayOf(value.type), { distinct: true })),
  ),
  mode: entry(
    'column',
    'The most common value.',
    unary((value, { reduce }) => reduce('mode', [value], value.type)),
  ),
  percentile: entry(
    'column, p: numbers',
    'The exact percentile, for `p` from 0 to 1, interpolated between values. An array of them gives an array.',
    percentile(true),
  ),
  'percentile_approx approx_percentile': entry(
    'column, p: numbers, accuracy?: number',
    'Like `percentile`, but one of the values. It is exact, whatever the accuracy.',
    percentile(false),
  ),
  median: entry(
    'column',
    'The middle value, or the mean of the two middle ones.',
    unary((value, builder) => percentile(true)([value, constant(0.5, DOUBLE)], builder) ?? false),
  ),
  'stddev std stddev_samp': entry('column', 'The sample standard deviation.', statistic('$stddev_samp', 1)),
  stddev_pop: entry('column', "The population's standard deviation, which divides by n.", statistic('$stddev_pop', 1)),
  'variance var_samp': entry('column', 'The sample variance.', statistic('$var_samp', 1)),
  var_pop: entry('column', "The population's variance, which divides by n.", statistic('$var_pop', 1)),
  covar_samp: entry('a, b', "The sample's covariance of two columns.", statistic('$covar_samp', 2)),
  covar_pop: entry('a, b', "The population's covariance of two columns.", statistic('$covar_pop', 2)),
  corr: entry('a, b', "Pearson's correlation.", statistic('$corr', 2)),
});

const RESULT_OF_NO_ROWS: Partial<Record<Primitive, number | never[]>> = { count: 0, collect: [] };

export interface AggregateUse extends Pick<Call, 'name' | 'distinct' | 'ignoreNulls' | 'place'> {
  args: Bound[];
  filter?: Bound;
}

function labelOf(primitive: Primitive, args: Bound[], distinct: boolean): string {
  const texts = [...new Set(args.map(boundText))];
  const name = texts.length === 1 ? primitive.replace('_by', '') : primitive;
  return callText(name, [`${distinct ? 'DISTINCT ' : ''}${texts.join(', ') || '1'}`]);
}

/**
 * Rewrites an aggregate function in terms of the primitive aggregates. `register` gives the column of each primitive.
 * With `isNullWhenEmpty`, that column is null where there were no rows, even for a count.
 */
export function rewriteAggregate(
  use: AggregateUse,
  register: (reduction: Reduction) => Bound,
  isNullWhenEmpty: boolean,
): Bound {
  const { name, args, filter, ignoreNulls = false, place } = use;
  const viaCounts = ofIntervals(name, args, (other, counts) =>
    rewriteAggregate({ ...use, name: other, args: counts }, register, isNullWhenEmpty),
  );
  if (viaCounts) return viaCounts;
  const reduce: Builder['reduce'] = (primitive, inputs, type, more) => {
    const { distinct = use.distinct ?? false } = more ?? {};
    const isCountOfRows =
      primitive === 'count' &&
      !distinct &&
      !filter &&
      inputs.every((input) => input.kind === 'constant' && input.value !== null);
    const kept = isCountOfRows ? [] : inputs.map((input) => (filter ? apply('case', [filter, input], place) : input));
    const result = register({
      ...more,
      name: labelOf(primitive, kept, distinct),
      primitive,
      args: kept,
      type,
      distinct,
    });
    const empty = RESULT_OF_NO_ROWS[primitive];
    return isNullWhenEmpty && empty !== undefined ? apply('coalesce', [result, constant(empty, type)]) : result;
  };
  const result = AGGREGATE_FUNCTIONS.get(name)!.definition(args, { reduce, ignoreNulls, place });
  if (!result) throw mismatch(name, args, place);
  return result;
}
