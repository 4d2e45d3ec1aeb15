import { checkArgument, is } from '../../../engine/core/common/options.ts';
import { call } from '../../../engine/sql/syntax/ast.ts';
import { callOf, Column, type ColumnOrName, type Operand, type Columns } from '../column/column.ts';
import { expressionOf, here, operandOf } from '../column/expressions.ts';
import { ofColumn, ofColumnAnd, ofNothing, ofTwo } from './signatures.ts';

function overDistinct(name: string): (...columns: Columns) => Column {
  return (...columns) => new Column({ ...call(name, columns.flat().map(expressionOf), here()), distinct: true });
}

function positional(name: string): (column: ColumnOrName, ignoreNulls?: boolean) => Column {
  return (column, ignoreNulls = false) => {
    checkArgument(`The argument ignoreNulls of F.${name}`, ignoreNulls, is.boolean);
    return new Column({ ...call(name, [expressionOf(column)], here()), ignoreNulls });
  };
}

/** The number of rows in which the column is not null. `F.count('*')` counts all. */
export const count = ofColumn('count');
/** The number of distinct combinations of the columns, leaving out those with a null. */
export const countDistinct = overDistinct('count');
/** The number of different values that are not null. */
export const count_distinct = countDistinct;
/** The number of distinct values. Unlike in Spark, it is exact. */
export const approx_count_distinct = ofColumn('approx_count_distinct');
/** The number of rows in which the condition holds. */
export const count_if = ofColumn('count_if');
/** The total of the values that are not null. */
export const sum = ofColumn('sum');
/** The total of the different values. */
export const sumDistinct = overDistinct('sum');
/** The same as `sumDistinct`. */
export const sum_distinct = sumDistinct;
/** The mean of the values that are not null. */
export const avg = ofColumn('avg');
/** The same as `avg`. */
export const mean = avg;
/** The least value that is not null. */
export const min = ofColumn('min');
/** The greatest value that is not null. */
export const max = ofColumn('max');
/** The first column's value in the row where the second is least. */
export const min_by = ofTwo('min_by');
/** The first column's value in the row where the second is greatest. */
export const max_by = ofTwo('max_by');
/** The value in the group's first row. */
export const first = positional('first');
/** The value in the group's last row. */
export const last = positional('last');
/** The most common value. */
export const mode = ofColumn('mode');
/** The sample standard deviation. */
export const stddev = ofColumn('stddev');
/** The sample's standard deviation, which divides by n - 1. */
export const stddev_samp = ofColumn('stddev_samp');
/** The population's standard deviation, which divides by n. */
export const stddev_pop = ofColumn('stddev_pop');
/** The sample variance. */
export const variance = ofColumn('variance');
/** The sample's variance, which divides by n - 1. */
export const var_samp = ofColumn('var_samp');
/** The population's variance, which divides by n. */
export const var_pop = ofColumn('var_pop');
/** Pearson's correlation. */
export const corr = ofTwo('corr');
/** The sample's covariance of two columns. */
export const covar_samp = ofTwo('covar_samp');
/** The population's covariance of two columns. */
export const covar_pop = ofTwo('covar_pop');
/** The middle value, or the mean of the two middle ones. */
export const median = ofColumn('median');
/** The exact percentile, for `p` from 0 to 1, interpolated between values. An array of them gives an array. */
export const percentile = ofColumnAnd<[p: number | readonly number[]]>('percentile', 1);
/** Like `percentile`, but one of the values. It is exact, whatever the accuracy. */
export const percentile_approx = ofColumnAnd<[p: number | readonly number[], accuracy?: number]>(
  'percentile_approx',
  2,
);
/** An array of the values that are not null, in row order. */
export const collect_list = ofColumn('collect_list');
/** An array of the distinct values that are not null. */
export const collect_set = ofColumn('collect_set');
/** Whether every value is true. */
export const bool_and = ofColumn('bool_and');
/** Whether any value is true. */
export const bool_or = ofColumn('bool_or');

/** Over a window: 1, 2, 3 and so on. */
export const row_number = ofNothing('row_number');
/** Over a window: rows that tie share a rank, and leave a gap after it. */
export const rank = ofNothing('rank');
/** Over a window: like `rank`, without gaps. */
export const dense_rank = ofNothing('dense_rank');
/** Over a window: the rank, scaled from 0 to 1. */
export const percent_rank = ofNothing('percent_rank');
/** Over a window: the share of rows up to this one and its ties. */
export const cume_dist = ofNothing('cume_dist');
/** Over a window: which of `tiles` equal parts the row is in, from 1. */
export const ntile = (tiles: number): Column => callOf('ntile', [operandOf(tiles)]);

function shifted(name: string): (column: ColumnOrName, offset?: number, fallback?: Operand) => Column {
  return (column, offset = 1, fallback = null) =>
    callOf(name, [expressionOf(column), operandOf(offset), operandOf(fallback)]);
}

/** Over a window: the value `offset` rows earlier. */
export const lag = shifted('lag');
/** Over a window: the value `offset` rows later. */
export const lead = shifted('lead');
/** Over a window: the value in the frame's row at this position, from 1. */
export const nth_value = ofColumnAnd<[position: number]>('nth_value', 1);
