import { checkArgument, is } from '../../../engine/core/common/options.ts';
import { isPlainObject } from '../../../engine/data/columns/data-types.ts';
import type { ParameterKind } from '../../../engine/sql/functions/entry.ts';
import { call, type Expression } from '../../../engine/sql/syntax/ast.ts';
import type { ColumnOrName } from '../column/column.ts';
import { argumentOf, expressionOf, here, literalOf, operandOf, patternOf } from '../column/expressions.ts';

/** A column, its name, or a number. */
export type Numeric = ColumnOrName | number;

function columnOf(value: unknown): Expression {
  return value === undefined || typeof value === 'function' ? expressionOf(value) : argumentOf(value);
}

function optionsOf(options: unknown): Expression {
  if (!isPlainObject(options)) return operandOf(options);
  const parts = Object.entries(options).flatMap(([name, value]) => {
    const text = typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
    checkArgument(`The option ${name}`, text, is.text);
    return [literalOf(name), literalOf(text)];
  });
  return call('map', parts, here());
}

/** For each kind of parameter: its type in the editor, and how an argument becomes an expression. */
export const PARAMETER_KINDS: Record<ParameterKind, { type: string; read: (value: unknown) => Expression }> = {
  column: { type: 'Numeric', read: columnOf },
  string: { type: 'string | Column', read: operandOf },
  number: { type: 'number | Column', read: operandOf },
  boolean: { type: 'boolean | Column', read: operandOf },
  value: { type: 'Operand', read: operandOf },
  numbers: { type: 'number | readonly number[] | Column', read: operandOf },
  pattern: { type: 'string | RegExp | Column', read: patternOf },
  options: { type: 'Record<string, string | number | boolean>', read: optionsOf },
};
