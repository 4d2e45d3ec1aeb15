import { arrayOf, BOOLEAN, INT, isIntegral, LONG } from '../../data/columns/data-types.ts';
import { boundText, constant, TRUE, type Bound } from '../bound.ts';
import { byName, entry, type Entry } from '../functions/entry.ts';
import type { Primitive } from '../logical.ts';
import type { Call, SortKey } from '../syntax/ast.ts';
import { callText } from '../syntax/expression-text.ts';
import { errorAt } from '../syntax/place.ts';
import { isOrderable } from '../values/ordering.ts';
import { unary, type AggregateFunction, type Builder, type Reduction } from './aggregate-builder.ts';
import { ofIntervals } from './interval-aggregates.ts';
import { ORDERED_AGGREGATES } from './ordered-aggregates.ts';
import { STATISTICAL_AGGREGATES } from './statistical-aggregates.ts';
import { meanOf, sumOf } from './sums.ts';
import { apply, castTo, mismatch } from './typing.ts';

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

const ofBits = (primitive: Primitive): AggregateFunction =>
  unary((given, { reduce }) => {
    const value = given.type.kind === 'null' ? castTo(given, INT) : given;
    return isIntegral(value.type) && reduce(primitive, [value], value.type);
  });

const ofBooleans = (primitive: Primitive): AggregateFunction =>
  unary((value, { reduce }) => value.type.kind === 'boolean' && reduce(primitive, [value, value], BOOLEAN));

/** An aggregation by grouping sets answers these calls itself. */
const needsGroupingSets: AggregateFunction = (_, { place }) => {
  throw errorAt(place, 'grouping and grouping_id describe the rows of ROLLUP, CUBE or GROUPING SETS. Group by one.');
};

export const AGGREGATE_FUNCTIONS = byName<Entry<AggregateFunction>>(ORDERED_AGGREGATES, STATISTICAL_AGGREGATES, {
  grouping: entry(
    'column',
    'In a rollup or cube, 1 where the row is a total over this key, and else 0.',
    needsGroupingSets,
  ),
  grouping_id: entry(
    '...columns',
    "The bits of `grouping` for all the keys, the first key's highest.",
    needsGroupingSets,
  ),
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
    'column, error?: number',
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
  bit_and: entry('column', 'The bits that are set in every value.', ofBits('bit_and')),
  bit_or: entry('column', 'The bits that are set in any value.', ofBits('bit_or')),
  bit_xor: entry('column', 'The bits that are set in an odd number of the values.', ofBits('bit_xor')),
});

const RESULT_OF_NO_ROWS: Partial<Record<Primitive, number | never[]>> = { count: 0, collect: [] };

export interface AggregateUse extends Pick<Call, 'name' | 'distinct' | 'ignoreNulls' | 'place'> {
  args: Bound[];
  filter?: Bound;
  order?: SortKey<Bound>[];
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
  const { name, args, filter, ignoreNulls = false, order = [], place } = use;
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
  const result = AGGREGATE_FUNCTIONS.get(name)!.definition(args, {
    reduce,
    distinct: use.distinct ?? false,
    ignoreNulls,
    order,
    place,
  });
  if (!result) throw mismatch(name, args, place);
  return result;
}
