import { KindlingError } from '../../../engine/core/common/errors.ts';
import { checkArgument, describeValue, is } from '../../../engine/core/common/options.ts';
import { isPlainObject } from '../../../engine/data/columns/data-types.ts';
import type { ParameterKind } from '../../../engine/sql/functions/entry.ts';
import { call, type Expression } from '../../../engine/sql/syntax/ast.ts';
import { Column, type ColumnOrName } from '../column/column.ts';
import { argumentOf, expressionOf, here, literalOf, operandOf, patternOf } from '../column/expressions.ts';

/** A column, its name, or a number. */
export type ColumnOrNumber = ColumnOrName | number;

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

/** The number of parameters of the lambdas that are being built, so that a nested one gets other names. */
let variablesInScope = 0;

function lambdaOf(build: unknown): Expression {
  if (typeof build !== 'function')
    throw new KindlingError(`A function such as x => x.plus(1) is needed here, but it is ${describeValue(build)}.`);
  const place = here();
  // The functions of F declare no parameters, and are taken to have one.
  const parameters = Array.from({ length: build.length || 1 }, (_, i) => `x${variablesInScope + i + 1}`);
  variablesInScope += parameters.length;
  try {
    const body: unknown = Reflect.apply(
      build,
      undefined,
      parameters.map((name) => new Column({ kind: 'variable', name, place })),
    );
    if (body instanceof Column) return { kind: 'lambda', parameters, body: expressionOf(body), place };
    throw new KindlingError(
      `A lambda is given columns and must return one, but it returned ${describeValue(body)}. Use their methods, as in x => x.plus(1), or F.lit for a constant.`,
    );
  } finally {
    variablesInScope -= parameters.length;
  }
}

/** For each kind of parameter: its type in the editor, and how an argument becomes an expression. */
export const PARAMETER_KINDS: Record<ParameterKind, { type: string; read: (value: unknown) => Expression }> = {
  column: { type: 'ColumnOrNumber', read: columnOf },
  string: { type: 'string | Column', read: operandOf },
  number: { type: 'number | Column', read: operandOf },
  boolean: { type: 'boolean | Column', read: operandOf },
  value: { type: 'Operand', read: operandOf },
  numbers: { type: 'number | readonly number[] | Column', read: operandOf },
  pattern: { type: 'string | RegExp | Column', read: patternOf },
  options: { type: 'Record<string, string | number | boolean>', read: optionsOf },
  lambda: { type: '(a: Column, b: Column, c: Column) => Column', read: lambdaOf },
};
