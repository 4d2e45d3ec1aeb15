// Aggregates that depend on the order of a group's values, which WITHIN GROUP may give.
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  DOUBLE,
  INT,
  isIntegral,
  isNumeric,
  isTemporal,
  NULL,
  STRING,
} from '../../data/columns/data-types.ts';
import { toJavaScript } from '../../data/columns/values.ts';
import { attributesIn, boundText, constant, semanticKey, type Bound } from '../bound.ts';
import { canCastImplicitly } from '../functions/definition.ts';
import { entry, type Family } from '../functions/entry.ts';
import type { Call, SortKey } from '../syntax/ast.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { isSummable, unary, type AggregateFunction, type Builder } from './aggregate-builder.ts';
import { apply, castTo, checkOrderable, tuple } from './typing.ts';

/** Checks a call's WITHIN GROUP, and gives its arguments. Where the key is what is aggregated, it becomes the first. */
export function withOrderKey({ name, over, distinct, place }: Call, args: Bound[], order: SortKey<Bound>[]): Bound[] {
  const needsKey = name === 'percentile_cont' || name === 'percentile_disc' || (name === 'mode' && args.length === 0);
  if (!needsKey && order.length === 0) return args;
  for (const { expression } of order) checkOrderable(expression, place);
  if (typeof over === 'object' && (over.orderBy.length > 0 || over.frame) && name !== 'mode')
    throw errorAt(place, `With WITHIN GROUP, the window of ${name} can have only PARTITION BY.`);
  if (name === 'listagg' || name === 'string_agg') return args;
  if (!needsKey) throw errorAt(place, `${name} with these arguments takes no WITHIN GROUP.`);
  if (order.length !== 1 || distinct || args.length > 1)
    throw errorAt(
      place,
      `Write ${name}(${name === 'mode' ? '' : 'p'}) WITHIN GROUP (ORDER BY column), with one column and no DISTINCT.`,
    );
  return [order[0].expression, ...args];
}

function fractionsOf(arg: Bound, place: Place | undefined): number[] {
  const items = arg.kind === 'call' && arg.name === 'array' ? arg.args : [arg];
  const fractions = items.flatMap((item) =>
    item.kind === 'constant' ? (toJavaScript(item.value, item.type) as number | number[]) : NaN,
  );
  if (fractions.every((fraction) => typeof fraction === 'number' && fraction >= 0 && fraction <= 1)) return fractions;
  throw errorAt(place, `A percentile is a constant from 0 to 1, or an array of them, but it is ${boundText(arg)}.`);
}

/** With `interpolates`, the result may lie between two values. Otherwise it is one of them. */
function percentileOf(value: Bound, fraction: Bound, interpolates: boolean, { reduce, order, place }: Builder): Bound {
  const type = fraction.type.kind === 'array' ? arrayOf(value.type) : value.type;
  const percentiles = {
    fractions: fractionsOf(fraction, place),
    exact: interpolates,
    descending: order[0]?.descending,
  };
  return reduce('percentile', [value], type, { percentiles });
}

function ofDoubles(interpolates: boolean): AggregateFunction {
  return ([value, fraction], builder) =>
    fraction && isSummable(value)
      ? percentileOf(castTo(value, DOUBLE, builder.place), fraction, interpolates, builder)
      : undefined;
}

/** The tuples of the rows in which `test` holds, in row order. */
function collectWhere(test: Bound, parts: Bound[], { reduce }: Builder): Bound {
  const row = apply('case', [test, tuple(parts)]);
  return reduce('collect', [row], arrayOf(row.type));
}

const exactPercentile: AggregateFunction = (args, builder) => {
  const [value, fraction, frequency] = args;
  if (!frequency || (frequency.kind === 'constant' && frequency.value === 1)) return ofDoubles(true)(args, builder);
  if (args.length > 3 || !isSummable(value) || !isIntegral(frequency.type)) return undefined;
  const parts = [castTo(value, DOUBLE, builder.place), frequency];
  const rows = collectWhere(
    apply(
      'and',
      parts.map((part) => apply('isnotnull', [part])),
    ),
    parts,
    builder,
  );
  const fractions = constant(fractionsOf(fraction, builder.place), arrayOf(DOUBLE));
  const results = apply('$weighted_percentiles', [rows, fractions], builder.place);
  return fraction.type.kind === 'array' ? results : apply('get', [results, constant(0, INT)]);
};

const approximatePercentile: AggregateFunction = (args, builder) => {
  if (args.length < 2 || args.length > 3) return undefined;
  return isNumeric(args[0].type) || isTemporal(args[0].type)
    ? percentileOf(args[0], args[1], false, builder)
    : ofDoubles(false)(args, builder);
};

const mode: AggregateFunction = ([value, flag, ...rest], { reduce, order, place }) => {
  if (rest.length > 0 || (flag && (flag.kind !== 'constant' || flag.type.kind !== 'boolean'))) return undefined;
  // Spark then breaks ties by the layout of its hash table.
  if (flag && flag.value !== true)
    throw errorAt(
      place,
      'mode with deterministic set to false is not supported. Leave the argument out, or give true.',
    );
  const isDecided = order.length > 0 || flag !== undefined;
  return reduce(order[0]?.descending ? 'greatest_mode' : isDecided ? 'least_mode' : 'mode', [value], value.type);
};

function collectInOrder(value: Bound, builder: Builder): Bound {
  const { order, reduce } = builder;
  if (order.length === 0) return reduce('collect', [value], arrayOf(value.type));
  const rows = collectWhere(apply('isnotnull', [value]), [value, ...order.map((key) => key.expression)], builder);
  const directions = order.map(({ descending, nullsFirst }) => [descending, nullsFirst]);
  return apply('$values_in_order', [rows, constant(directions, arrayOf(arrayOf(BOOLEAN)))]);
}

const listagg: AggregateFunction = ([given, separator = constant(null, NULL), ...rest], builder) => {
  const { order, distinct, place } = builder;
  const type = given?.type.kind === 'binary' ? BINARY : STRING;
  if (!given || rest.length > 0 || ![given, separator].every((arg) => canCastImplicitly(arg.type, type)))
    return undefined;
  if (attributesIn([separator]).size > 0)
    throw errorAt(place, `The separator of listagg must be a constant, but it is ${boundText(separator)}.`);
  const value = castTo(given, type, place);
  if (distinct && order.some((key) => semanticKey(key.expression) !== semanticKey(value)))
    throw errorAt(place, `With DISTINCT, listagg can be ordered only by the text that it joins: ${boundText(value)}.`);
  return apply('$join_parts', [collectInOrder(value, builder), castTo(separator, type, place)], place);
};

export const ORDERED_AGGREGATES: Family<AggregateFunction> = {
  mode: entry(
    'column, deterministic?: boolean',
    'The most common value. With `deterministic`, the least of those that tie.',
    mode,
  ),
  percentile: entry(
    'column, p: numbers, frequency?',
    'The exact percentile, for `p` from 0 to 1, interpolated between values. An array of them gives an array.',
    exactPercentile,
  ),
  'percentile_approx approx_percentile': entry(
    'column, p: numbers, accuracy?: number',
    'Like `percentile`, but one of the values. It is exact, whatever the accuracy.',
    approximatePercentile,
  ),
  percentile_cont: entry(
    'p: numbers',
    'With `WITHIN GROUP (ORDER BY column)`, the interpolated percentile.',
    ofDoubles(true),
  ),
  percentile_disc: entry(
    'p: numbers',
    'With `WITHIN GROUP (ORDER BY column)`, the first value at or beyond the percentile.',
    ofDoubles(false),
  ),
  median: entry(
    'column',
    'The middle value, or the mean of the two middle ones.',
    unary((value, builder) => ofDoubles(true)([value, constant(0.5, DOUBLE)], builder) ?? false),
  ),
  'listagg string_agg': entry(
    'column, separator?: string',
    'The values that are not null as one text, in row order or that of `WITHIN GROUP (ORDER BY ...)`.',
    listagg,
  ),
};
