import { withMaxArguments } from '../../guard/arity.ts';
import { callOf, type Column, type ColumnOrName, type Columns } from '../column/column.ts';
import { argumentOf, expressionOf, operandOf } from '../column/expressions.ts';

// The common signatures of the functions in `F`. Each factory takes the function's name in SQL.

/** A column, its name, or a number. */
export type Numeric = ColumnOrName | number;

export function ofNothing(name: string): () => Column {
  return () => callOf(name, []);
}

export function ofColumn(name: string): (column: ColumnOrName) => Column {
  return (column) => callOf(name, [expressionOf(column)]);
}

export function ofTwo(name: string): (a: Numeric, b: Numeric) => Column {
  return (a, b) => callOf(name, [argumentOf(a), argumentOf(b)]);
}

export function ofColumns(name: string): (...columns: Columns) => Column {
  return (...columns) => callOf(name, columns.flat().map(argumentOf));
}

/** A column, and then up to `count` arguments, in which a string is a constant. */
export function ofColumnAnd<Rest extends unknown[]>(
  name: string,
  count: Required<Rest>['length'],
): (column: ColumnOrName, ...rest: Rest) => Column {
  return withMaxArguments(1 + count, (column, ...rest) =>
    callOf(name, [expressionOf(column), ...rest.filter((value) => value !== undefined).map(operandOf)]),
  );
}
