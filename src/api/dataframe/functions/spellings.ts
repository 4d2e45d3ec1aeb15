// The calls that PySpark writes differently from SQL. One here replaces the table's function of the same name in `F`.
import { checkArgument, is } from '../../../engine/core/common/options.ts';
import { ascending, call } from '../../../engine/sql/syntax/ast.ts';
import { callOf, Column, type ColumnOrName, type Columns } from '../column/column.ts';
import { argumentOf, expressionOf, here, operandOf } from '../column/expressions.ts';
import type { ColumnOrNumber } from './parameters.ts';

function overDistinct(name: string): (...columns: Columns) => Column {
  return (...columns) => new Column({ ...call(name, columns.flat().map(expressionOf), here()), distinct: true });
}

function positional(name: string): (column: ColumnOrName, ignoreNulls?: boolean) => Column {
  return (column, ignoreNulls = false) => {
    checkArgument(`The argument ignoreNulls of F.${name}`, ignoreNulls, is.boolean);
    return new Column({ ...call(name, [expressionOf(column)], here()), ignoreNulls });
  };
}

function withinGroup(name: string): (column: ColumnOrName, p: number | readonly number[]) => Column {
  return (column, p) =>
    new Column({ ...call(name, [operandOf(p)], here()), withinGroup: [ascending(expressionOf(column))] });
}

function trimming(name: string): (column: ColumnOrName, characters?: string | Column) => Column {
  return (column, characters) =>
    callOf(name, [...(characters === undefined ? [] : [operandOf(characters)]), expressionOf(column)]);
}

/** The number of distinct combinations of the columns, leaving out those with a null. */
export const countDistinct = overDistinct('count');
/** The same as `countDistinct`. */
export const count_distinct = countDistinct;
/** The total of the different values. */
export const sumDistinct = overDistinct('sum');
/** The same as `sumDistinct`. */
export const sum_distinct = sumDistinct;
/** The different values that are not null, as one text. */
export const listagg_distinct = (column: ColumnOrName, separator?: string | Column): Column =>
  overDistinct('listagg')(column, ...(separator === undefined ? [] : [new Column(operandOf(separator))]));
/** The same as `listagg_distinct`. */
export const string_agg_distinct = listagg_distinct;
/** The percentile, for `p` from 0 to 1, interpolated between values. */
export const percentile_cont = withinGroup('percentile_cont');
/** The first value at or beyond the percentile, for `p` from 0 to 1. */
export const percentile_disc = withinGroup('percentile_disc');
/** The same as `avg`. */
export const mean = (column: ColumnOrName): Column => callOf('avg', [expressionOf(column)]);
/** The value in the group's first row. */
export const first = positional('first');
/** The value in the group's last row. */
export const last = positional('last');

/** The natural logarithm, or with two arguments, the logarithm of the second to the base of the first. */
export const log = (base: ColumnOrNumber, column?: ColumnOrNumber): Column =>
  column === undefined ? callOf('ln', [argumentOf(base)]) : callOf('log', [base, column].map(argumentOf));
/** The same as `power`. */
export const pow = (base: ColumnOrNumber, exponent: ColumnOrNumber): Column =>
  callOf('power', [base, exponent].map(argumentOf));
/** The same as `negative`. */
export const negate = (column: ColumnOrName): Column => callOf('negative', [expressionOf(column)]);

/** Removes spaces, or any of these characters, from both ends. */
export const trim = trimming('trim');
/** Removes spaces, or any of these characters, from the start. */
export const ltrim = trimming('ltrim');
/** Removes spaces, or any of these characters, from the end. */
export const rtrim = trimming('rtrim');

/** The same as `map`. */
export const create_map = (...columns: Columns): Column => callOf('map', columns.flat().map(argumentOf));
