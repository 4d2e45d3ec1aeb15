// The functions that Spark spells, types or computes differently. Any other is called by its own name.
import type { Call } from '../../../engine/sql/syntax/ast.ts';

/** The positions of the arguments that Spark takes only as 32-bit integers, and does not narrow from 64 bits. */
export const INT_ARGUMENTS: ReadonlyMap<string, number[]> = new Map(
  Object.entries({
    date_add: [1],
    dateadd: [1],
    date_sub: [1],
    array_repeat: [1],
    array_insert: [1],
    get: [1],
    ntile: [0],
    randstr: [0],
  }),
);

/** With this accuracy, Spark's `percentile_approx` is exact. */
export const EXACT_ACCURACY = 2 ** 31 - 1;

/** `call` writes a function with the original's DISTINCT, FILTER and OVER. */
type Rewrite = (args: string[], call: (name: string, args: string[]) => string, original: Call) => string;

const exactPercentile: Rewrite = ([value, fraction], call) =>
  call('percentile_approx', [value, fraction, String(EXACT_ACCURACY)]);

export const REWRITES: ReadonlyMap<string, Rewrite> = new Map(
  Object.entries<Rewrite>({
    approx_count_distinct: ([value], call, { over, distinct }) =>
      over ? `size(${call('collect_set', [value])})` : call('count', [distinct ? value : `DISTINCT ${value}`]),
    percentile_approx: exactPercentile,
    approx_percentile: exactPercentile,
    // Spark's `corr` fails on a constant column.
    corr: (args, call) =>
      `try_divide(${call('regr_sxy', args)}, sqrt(${call('regr_sxx', args)} * ${call('regr_syy', args)}))`,
    // Spark has `product` only outside SQL. Its `reduce` gives null for no values, since the start is null.
    product: ([value], call) =>
      `reduce(${call('collect_list', [`double(${value})`])}, double(NULL), (so_far, factor) -> nvl(so_far, 1D) * factor)`,
    // With the seed that the plan was given, each run of the application would make the same ids.
    uuid: () => 'uuid()',
    timestampadd: withBareUnit('timestampadd'),
    timestamp_add: withBareUnit('timestampadd'),
    timestamp_diff: withBareUnit('timestampdiff'),
    extract: (args) => `date_part(${args.join(', ')})`,
    timestampdiff: withBareUnit('timestampdiff'),
    try_to_date: (args) => `date(try_to_timestamp(${args.join(', ')}))`,
  }),
);

/** The analyser has checked that the first argument is the name of a unit. */
function withBareUnit(name: string): Rewrite {
  return ([unit, ...rest]) => `${name}(${[unit.replace(/\W/g, '').toUpperCase(), ...rest].join(', ')})`;
}
