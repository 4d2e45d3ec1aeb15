// What turns the state of an aggregate into its result.
import { KindlingError } from '../../core/common/errors.ts';
import { compareNumbers } from '../../data/columns/compare.ts';
import { arrayOf, DOUBLE, elementType, fieldsOf, isFloating } from '../../data/columns/data-types.ts';
import { narrowLong, type Value } from '../../data/columns/values.ts';
import type { Histogram } from '../values/histogram.ts';
import { comparator } from '../values/ordering.ts';
import { caster } from './casts.ts';
import { MAY_FAIL, type Definition, type Definitions } from './definition.ts';
import { unlisted } from './entry.ts';

/** Takes a histogram, and any value of the type that its centres are to have. */
const histogramBins: Definition = (types) => {
  const type = types[1];
  const fields = [
    { name: 'x', type },
    { name: 'y', type: DOUBLE },
  ];
  const convert =
    isFloating(type) || type.kind === 'decimal'
      ? caster(DOUBLE, type, false)
      : (centre: number): Value => narrowLong(BigInt(Math.trunc(centre)));
  const run = ([, , bins]: Histogram): Value => bins.map(([centre, height]) => [convert(centre), height]);
  return { params: types, returns: arrayOf({ kind: 'struct', fields }), run };
};

function joinBytes(parts: Uint8Array[], separator: Uint8Array): Uint8Array {
  const joined = new Uint8Array(
    parts.reduce((total, part) => total + separator.length + part.length, -separator.length),
  );
  let at = 0;
  for (const [i, part] of parts.entries()) {
    if (i > 0) joined.set(separator, at - separator.length);
    joined.set(part, at);
    at += part.length + separator.length;
  }
  return joined;
}

/** Takes rows of a value and its sort keys, and for each key `[descending, nullsFirst]`. */
const valuesInOrder: Definition = (types) => {
  const [value, ...keys] = fieldsOf(elementType(types[0])).map(({ type }) => type);
  const run = (rows: Value[][], directions: boolean[][]): Value => {
    const comparators = keys.map((key, i) => comparator(key, directions[i][0], directions[i][1]));
    return rows
      .toSorted((a, b) => comparators.reduce((order, compare, i) => order || compare(a[i + 1], b[i + 1]), 0))
      .map(([part]) => part);
  };
  return { params: types, returns: arrayOf(value), run };
};

const joinParts: Definition = (types) => {
  const run = (parts: Value[], separator: Value): Value => {
    if (parts.length === 0) return null;
    return types[1].kind === 'binary'
      ? joinBytes(parts as Uint8Array[], (separator as Uint8Array | null) ?? new Uint8Array())
      : (parts as string[]).join((separator as string | null) ?? '');
  };
  return { params: types, returns: types[1], run, takesNulls: true };
};

function weightedPercentiles(rows: [value: number, frequency: number][], fractions: number[]): Value {
  const negative = rows.find(([, frequency]) => frequency < 0);
  if (negative) throw new KindlingError(`A frequency of percentile cannot be negative, but one is ${negative[1]}.`);
  let total = 0;
  const ends = rows
    .toSorted(([a], [b]) => compareNumbers(a, b))
    .map(([value, count]) => [value, (total += Number(count))]);
  if (total === 0) return null;
  return fractions.map((fraction) => {
    const position = (total - 1) * fraction;
    const [below, above] = [Math.floor(position), Math.ceil(position)];
    const [low, high] = [below, above].map((rank) => ends.find(([, end]) => end > rank)![0]);
    return low === high ? low : (above - position) * low + (position - below) * high;
  });
}

export const AGGREGATE_RESULTS: Definitions = {
  $histogram_bins: unlisted(histogramBins),
  $values_in_order: unlisted(valuesInOrder),
  $join_parts: unlisted(joinParts),
  $weighted_percentiles: unlisted((types) => ({
    params: types,
    returns: arrayOf(DOUBLE),
    run: weightedPercentiles,
    ...MAY_FAIL,
  })),
};
