import { checkArgument, is } from '../../../engine/core/common/options.ts';
import { parseExpressionText } from '../../../engine/sql/syntax/parse.ts';
import { callOf, Column, type ColumnOrName, type Operand } from '../column/column.ts';
import { argumentOf, columnReference, expressionOf, operandOf } from '../column/expressions.ts';
import type { ColumnOrNumber } from './parameters.ts';
import { columnFunctionOf, definitionOf } from './udf.ts';

/** A column by name: `'rating'`, `'alias.rating'`, `'struct.field'` or `'*'`. */
export function col(name: string): Column {
  checkArgument('The name of a column', name, is.text);
  return new Column(columnReference(name));
}

/** The same as `col`. */
export const column = col;

/** A constant. */
export function lit(value: Operand | readonly unknown[] | Record<string, unknown>): Column {
  return new Column(operandOf(value));
}

/** An expression in SQL's syntax, such as `'rating * 2 AS stars'`. */
export function expr(text: string): Column {
  checkArgument('An expression', text, is.text);
  return new Column(parseExpressionText(text));
}

/** `value` where the condition holds. Go on with `.when(...)` and `.otherwise(...)`. */
export function when(condition: Column, value: Operand): Column {
  return callOf('case', [expressionOf(condition), operandOf(value)]);
}

/**
 * Turns a JavaScript function into a function of columns. It gets values as `collect` gives them, nulls too. Without a
 * `type`, such as `'double'` or `'array<string>'`, it is first run over all the rows to find one.
 */
// oxlint-disable-next-line typescript/no-explicit-any -- a column's type is not known before an action
export function udf(fn: (...values: any[]) => unknown, type?: string): (...columns: ColumnOrNumber[]) => Column {
  checkArgument('The first argument of F.udf', fn, is.function);
  if (type !== undefined) checkArgument('The type of F.udf', type, is.text);
  return columnFunctionOf(definitionOf(fn, type));
}

/** Calls a function that `spark.udf.register` has named. */
export function call_udf(name: string, ...columns: ColumnOrNumber[]): Column {
  checkArgument('The name of a function', name, is.text);
  return callOf(name.toLowerCase(), columns.map(argumentOf));
}

/** For `orderBy`: ascending, with nulls first. */
export const asc = (name: ColumnOrName): Column => new Column(expressionOf(name)).asc();
/** For `orderBy`: descending, with nulls last. */
export const desc = (name: ColumnOrName): Column => new Column(expressionOf(name)).desc();
export const asc_nulls_first = asc;
/** For `orderBy`: ascending, with nulls last. */
export const asc_nulls_last = (name: ColumnOrName): Column => new Column(expressionOf(name)).asc_nulls_last();
/** For `orderBy`: descending, with nulls first. */
export const desc_nulls_first = (name: ColumnOrName): Column => new Column(expressionOf(name)).desc_nulls_first();
export const desc_nulls_last = desc;

/** Returns the DataFrame unchanged, since the planner broadcasts the small side of a join automatically. */
export function broadcast<T>(dataFrame: T): T {
  return dataFrame;
}
