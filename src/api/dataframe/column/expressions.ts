import { KindlingError } from '../../../engine/core/common/errors.ts';
import { describeValue } from '../../../engine/core/common/options.ts';
import { currentSite } from '../../../engine/core/common/site.ts';
import { BINARY, INT, isPlainObject } from '../../../engine/data/columns/data-types.ts';
import { inferType } from '../../../engine/data/columns/infer-type.ts';
import { fromJavaScript } from '../../../engine/data/columns/values.ts';
import { ascending, type Expression, type ExpressionOf, type SortKey } from '../../../engine/sql/syntax/ast.ts';
import { placeAt, type Place } from '../../../engine/sql/syntax/place.ts';

// Converts the API's arguments to expressions.

const contents = new WeakMap<ExpressionHolder, { expression: Expression; order?: SortKey }>();

/** The base of `Column`. It hides the expression from cells. */
export class ExpressionHolder {
  /** Has no value at run time. It makes the type checker distinguish a column from other objects. */
  declare protected readonly isColumn: true;

  constructor(expression: Expression, order?: SortKey) {
    contents.set(this, { expression, order });
  }
}

export function here(): Place {
  return placeAt(currentSite());
}

/** A name such as `a`, `table.a`, `struct.field` or `table.*`. Backticks keep a dot within a name. */
export function columnReference(name: string, origin?: number): Expression {
  const parts = Array.from(
    name.matchAll(/(?:^|\.)(?:`((?:[^`]|``)*)`(?=\.|$)|([^.]*))/g),
    ([, quoted, bare]) => quoted?.replaceAll('``', '`') ?? bare,
  );
  const path = name.startsWith('.') ? [name] : parts;
  if (name === '*' || name.endsWith('.*')) return { kind: 'star', qualifier: path.slice(0, -1), origin, place: here() };
  return { kind: 'column', path, origin, place: here() };
}

export function contentsOf(column: unknown): { expression: Expression; order?: SortKey } {
  if (typeof column === 'string') return { expression: columnReference(column) };
  if (column instanceof ExpressionHolder) return contents.get(column)!;
  const advice = typeof column === 'function' ? 'Wrap a function in F.udf.' : 'Wrap a constant in F.lit.';
  throw new KindlingError(`A column or its name is needed here, but it is ${describeValue(column)}. ${advice}`);
}

/** A column, or its name. */
export function expressionOf(column: unknown): Expression {
  const { expression, order } = contentsOf(column);
  if (order) throw new KindlingError('asc and desc belong in orderBy, and nothing can be computed from them.');
  return expression;
}

export function sortKeyOf(column: unknown): SortKey {
  if (isPlainObject(column))
    throw new KindlingError('Sorting takes no options. For descending order, write F.desc(name).');
  const { expression, order } = contentsOf(column);
  // F.expr('a DESC') is the column a under the name DESC, which would quietly sort the other way.
  if (!order && expression.kind === 'alias' && /^desc$/i.test(expression.names[0])) {
    throw new KindlingError('DESC has no effect inside an expression. Write F.expr(...).desc(), or F.desc(name).');
  }
  return order ?? ascending(expression);
}

/** As in PySpark, a whole number is an `int` if it fits one. */
export function literalOf(value: unknown): ExpressionOf<'literal'> {
  if (value instanceof Uint8Array) return { kind: 'literal', value: Uint8Array.from(value), type: BINARY };
  const type = typeof value === 'number' && (value | 0) === value ? INT : inferType([value]);
  if (value === undefined || type.kind === 'object') {
    throw new KindlingError(
      `A constant must be a number, a string, a boolean, a Date, null, or an array or plain object of them, but it is ${describeValue(value)}.`,
    );
  }
  return { kind: 'literal', value: fromJavaScript(value, type), type };
}

/** A column, or a constant. A string is a constant. */
export function operandOf(value: unknown): Expression {
  return value instanceof ExpressionHolder ? expressionOf(value) : literalOf(value);
}

/** A column, its name, or a constant that is not a string. */
export function argumentOf(value: unknown): Expression {
  return typeof value === 'string' ? expressionOf(value) : operandOf(value);
}

/** A pattern in Java's syntax, which takes its flags in front. */
export function patternOf(pattern: unknown): Expression {
  if (!(pattern instanceof RegExp)) return operandOf(pattern);
  // JavaScript ignores the case of every letter, and Java needs the flag u for that.
  const flags = pattern.flags.replace(/[^ims]/g, '').replace('i', 'iu');
  return literalOf(
    (flags && `(?${flags})`) + pattern.source.replace(/\\u\{|\\[^]/g, (escape) => escape.replace('u{', 'x{')),
  );
}
