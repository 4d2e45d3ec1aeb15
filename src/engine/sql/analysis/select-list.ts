import { attributesIn, type Bound } from '../bound.ts';
import { extend, type NamedExpression } from '../logical.ts';
import { isTimeWindow, operandsOf, type Call, type Expression } from '../syntax/ast.ts';
import { expressionText } from '../syntax/expression-text.ts';
import { errorAt } from '../syntax/place.ts';
import { AGGREGATE_FUNCTIONS } from './aggregate-functions.ts';
import type { Binder } from './binder.ts';
import { bindGenerator, isGenerator } from './generators.ts';
import { findColumn, newColumn, sameName, type Relation, type ScopeColumn } from './relation.ts';
import { sparkName } from './spark-names.ts';
import { expandStar, type SelectItem } from './stars.ts';

/** An entry of a select list: an expression, or an item that a star or an operator has already resolved. */
export type SelectEntry = Expression | SelectItem;

export function isExpression(entry: SelectEntry): entry is Expression {
  return 'kind' in entry;
}

export function expandStars(input: Relation, entries: readonly SelectEntry[], followsSpark = false): SelectEntry[] {
  return entries.flatMap((entry): SelectEntry[] =>
    isExpression(entry) && entry.kind === 'star' ? expandStar(input, entry, followsSpark) : [entry],
  );
}

export function withoutAlias(expression: Expression): Expression {
  return expression.kind === 'alias' ? withoutAlias(expression.operand) : expression;
}

/** The calls of aggregate functions, other than over a window or in a subquery. */
export function aggregateCallsIn(expression: Expression): Call[] {
  const isAggregate = expression.kind === 'call' && !expression.over && AGGREGATE_FUNCTIONS.has(expression.name);
  return isAggregate ? [expression] : operandsOf(expression).flatMap(aggregateCallsIn);
}

/** As in Spark, a column that is only cast keeps its name. */
export function nameOf(expression: Expression): string {
  if (isTimeWindow(expression)) return expression.name;
  let inner = expression;
  while (inner.kind === 'cast') inner = inner.operand;
  return expressionText(inner.kind === 'column' ? inner : expression);
}

async function bindEntry(binder: Binder, entry: SelectEntry): Promise<SelectItem[]> {
  if (!isExpression(entry)) return [{ ...entry, value: binder.lift(entry.value, undefined) }];
  const operand = withoutAlias(entry);
  const names = entry.kind === 'alias' ? entry.names : [];
  if (operand.kind === 'call' && isGenerator(operand.name)) return bindGenerator(binder, operand, names);
  if (names.length > 1) throw errorAt(entry.place, `${names.length} names were given to one column.`);
  const value = await binder.bind(entry);
  const found =
    entry.kind === 'column' && value.kind === 'attribute' ? findColumn(binder.input, entry, false) : undefined;
  const column = found?.fields.length === 0 ? found.column : undefined;
  const isDottedName = entry.kind === 'column' && column && sameName(column.name, entry.path.join('.'));
  const { followsSpark, analysis } = binder.environment;
  const name = followsSpark ? sparkName(entry, analysis.resolved) : nameOf(entry);
  return [{ name: isDottedName ? entry.path.join('.') : name, value, column }];
}

/** Binds a select list. A name that the input lacks may refer to an earlier entry (a lateral column alias). */
export async function bindEntries(binder: Binder, entries: readonly SelectEntry[]): Promise<SelectItem[][]> {
  const bound: SelectItem[][] = [];
  const { options } = binder;
  const earlier = (name: string): Bound | undefined =>
    bound.flat().findLast((item) => sameName(item.name, name))?.value;
  binder.options = { ...options, alias: (name, inInput) => inInput() ?? earlier(name) };
  for (const entry of entries) bound.push(await bindEntry(binder, entry));
  binder.options = options;
  return bound;
}

/** Adds the items that are computed to the binder's plan, and gives a column for every item. */
export function addColumns(binder: Binder, items: readonly SelectItem[]): ScopeColumn[] {
  const computed: NamedExpression[] = [];
  const columns = items.map(({ name, value, column }) => {
    if (value.kind === 'attribute') return { ...column, name, attribute: value, isMergedKey: false };
    const attribute = binder.environment.analysis.newAttribute(name, value.type);
    computed.push({ attribute, expression: value });
    return newColumn(attribute);
  });
  binder.node = extend(binder.node, computed);
  return columns;
}

export function usesOnlyOuterColumns(binder: Binder, args: Bound[]): boolean {
  const ids = [...attributesIn(args).keys()];
  return ids.length > 0 && ids.every((id) => binder.outerColumns.some((column) => column.id === id));
}
