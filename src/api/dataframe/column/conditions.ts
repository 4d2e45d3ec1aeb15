import type { Expression } from '../../../engine/sql/syntax/ast.ts';
import { contentsOf, ExpressionHolder } from './expressions.ts';

/** The operators and functions that give a boolean, whatever their arguments are. */
const PREDICATES = new Set([
  ...['=', '!=', '<=>', '<', '<=', '>', '>=', 'between', 'in', 'and', 'or', 'not'],
  ...['isnull', 'isnotnull', 'isnan', 'like', 'ilike', 'rlike', 'regexp', 'regexp_like'],
  ...['contains', 'startswith', 'endswith', 'array_contains', 'arrays_overlap', 'map_contains_key'],
]);

function givesBoolean(expression: Expression): boolean {
  if (expression.kind === 'call') return PREDICATES.has(expression.name);
  if (expression.kind === 'alias') return givesBoolean(expression.operand);
  if (expression.kind === 'cast') return expression.target.type.kind === 'boolean';
  if (expression.kind === 'literal') return expression.type.kind === 'boolean';
  if (expression.kind === 'udf') return expression.returns?.kind === 'boolean';
  return expression.kind === 'subquery' && expression.form !== 'scalar';
}

/** Whether the column is a boolean by its form alone. The type of a named column is unknown until an action. */
export function isCondition(column: ExpressionHolder): boolean {
  const { expression, order } = contentsOf(column);
  return !order && givesBoolean(expression);
}
