import { fingerprint } from '../core/common/fingerprint.ts';
import type { ShippedClosure } from '../data/closures/closure.ts';
import type { Annotations } from '../data/columns/annotations.ts';
import { BOOLEAN } from '../data/columns/data-types.ts';
import type { DataType } from '../data/columns/types.ts';
import type { Value } from '../data/columns/values.ts';
import type { PythonFunction } from '../python/functions.ts';
import { callText, castText } from './syntax/expression-text.ts';
import type { Place } from './syntax/place.ts';
import { valueText } from './values/value-text.ts';

/** A column of a logical plan. In a task, `id` is its position in the input instead. */
export interface Attribute {
  kind: 'attribute';
  id: number;
  name: string;
  type: DataType;
}

/** Limits how the optimizer may move an expression. A `volatile` one depends on row position, or runs a UDF. */
export type Risk = 'safe' | 'may fail' | 'volatile';

/** An expression with its names looked up and its types checked. */
export type Bound =
  | Attribute
  /** With `isComputed`, it was folded from an expression, and is no literal to the rules of typing. */
  | { kind: 'constant'; value: Value; type: DataType; isComputed?: true; castFrom?: DataType }
  | ({ type: DataType; args: Bound[]; risk: Risk; place?: Place } & (
      | { kind: 'call'; name: string }
      | { kind: 'cast'; orNull: boolean }
      /** With `isPredicate`, the function's result is converted to a boolean by JavaScript's truthiness. */
      | { kind: 'udf'; name: string; closure: ShippedClosure; isPredicate: boolean }
      /** It is never compiled: see `extractPython`. `annotations` are those of its declared type. */
      | { kind: 'python'; name: string; fn: PythonFunction; annotations: Annotations }
    ));

export type BoundOf<Kind extends Bound['kind']> = Extract<Bound, { kind: Kind }>;

export function constant(value: Value, type: DataType): Bound {
  return { kind: 'constant', value, type };
}

export const TRUE = constant(true, BOOLEAN);

/** A lambda has the type of its body. Each variable is a call of `$variable`, with its position among those in scope. */
export function lambda(body: Bound, variables: Bound[]): Bound {
  return { kind: 'call', name: '$lambda', args: [body, ...variables], type: body.type, risk: 'safe' };
}

export function isLambda(expression: Bound): boolean {
  return expression.kind === 'call' && expression.name === '$lambda';
}

/** A lambda's variable as a name that is valid in JavaScript, or undefined for any other expression. */
export function variableName(expression: Bound): string | undefined {
  const position = expression.kind === 'call' && expression.name === '$variable' && expression.args[0];
  return position && position.kind === 'constant' ? `x${Number(position.value)}` : undefined;
}

export function usesVariables(expression: Bound): boolean {
  return variableName(expression) !== undefined || argsOf(expression).some(usesVariables);
}

export function argsOf(expression: Bound): Bound[] {
  return 'args' in expression ? expression.args : [];
}

export function attributesIn(
  expressions: readonly Bound[],
  found = new Map<number, Attribute>(),
): Map<number, Attribute> {
  for (const expression of expressions) {
    if (expression.kind === 'attribute') found.set(expression.id, expression);
    else attributesIn(argsOf(expression), found);
  }
  return found;
}

const positions = new WeakMap<readonly Attribute[], Map<number, number>>();

/** Where a column first is in a list that no longer changes, or -1. */
export function positionIn(attributes: readonly Attribute[], { id }: Attribute): number {
  if (!positions.has(attributes))
    positions.set(attributes, new Map(attributes.map((attribute, i) => [attribute.id, i] as const).reverse()));
  return positions.get(attributes)!.get(id) ?? -1;
}

export function usesOnly(expression: Bound, attributes: readonly Attribute[]): boolean {
  return [...attributesIn([expression]).values()].every((attribute) => positionIn(attributes, attribute) >= 0);
}

export function isVolatile(expression: Bound): boolean {
  return 'risk' in expression && (expression.risk === 'volatile' || expression.args.some(isVolatile));
}

/** Whether the expression can be evaluated on more rows than the query as written would give it. */
export function isSafe(expression: Bound): boolean {
  if (!('risk' in expression)) return true;
  if (expression.risk === 'safe') return expression.args.every(isSafe);
  // An expression of constants alone fails on every row or on none, so moving it changes nothing.
  return !isVolatile(expression) && attributesIn([expression]).size === 0;
}

/** Replaces, from the top down, each subexpression for which `replace` gives a result. */
export function rewrite(expression: Bound, replace: (part: Bound) => Bound | undefined): Bound {
  const replaced = replace(expression);
  if (replaced || !('args' in expression)) return replaced ?? expression;
  return { ...expression, args: expression.args.map((arg) => rewrite(arg, replace)) };
}

const identities = new WeakMap<Bound, string>();

/** A key that is equal for expressions that compute the same thing, whatever their columns are called. */
export function semanticKey(expression: Bound): string {
  if (expression.kind === 'attribute') return `#${expression.id}`;
  if (!identities.has(expression)) {
    identities.set(expression, fingerprint({ ...expression, args: argsOf(expression).map(semanticKey), place: null }));
  }
  return identities.get(expression)!;
}

export function conjunctsOf(condition: Bound): Bound[] {
  return condition.kind === 'call' && condition.name === 'and' ? condition.args.flatMap(conjunctsOf) : [condition];
}

export function allOf(conditions: Bound[]): Bound {
  if (conditions.length <= 1) return conditions[0] ?? TRUE;
  return { kind: 'call', name: 'and', args: conditions, type: BOOLEAN, risk: 'safe' };
}

export function boundText(expression: Bound): string {
  switch (expression.kind) {
    case 'attribute':
      return expression.name;
    case 'constant': {
      const text = valueText(expression.value, expression.type);
      return typeof expression.value === 'string' ? `'${text}'` : text;
    }
    case 'cast':
      return castText(boundText(expression.args[0]), expression.type, expression.orNull);
    default: {
      const texts = expression.args.map(boundText);
      if (isLambda(expression)) return `(${texts.slice(1).join(', ')}) -> ${texts[0]}`;
      return variableName(expression) ?? callText(expression.name, texts);
    }
  }
}
