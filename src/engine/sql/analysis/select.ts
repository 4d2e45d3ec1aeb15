import { isIntegral } from '../../data/columns/data-types.ts';
import { attributesIn, semanticKey, rewrite, type Attribute, type Bound } from '../bound.ts';
import { outputOf } from '../logical.ts';
import { locate, siteInQuery } from '../sites.ts';
import { type Expression, type Select, type SortKey } from '../syntax/ast.ts';
import { errorAt } from '../syntax/place.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import { applyCondition } from './filters.ts';
import { GroupingBySets, withSeparateColumns } from './grouping-sets.ts';
import { distinctRows, Grouping } from './grouping.ts';
import { findColumn, onlyMatch, sameName, withVisibleColumns, visibleAttributes } from './relation.ts';
import type { Relation, ScopeColumn } from './relation.ts';
import {
  addColumns,
  aggregateCallsIn,
  bindEntries,
  expandStars,
  isExpression,
  usesOnlyOuterColumns,
  withoutAlias,
  type SelectEntry,
} from './select-list.ts';
import type { SelectItem } from './stars.ts';
import { withTimeWindow } from './time-windows.ts';
import { checkOrderable } from './typing.ts';

/** A SELECT without its FROM and WHERE. The DataFrame's `select` and `agg` are analysed as one too. */
export interface Selection extends Pick<
  Select,
  'distinct' | 'groupingSets' | 'having' | 'windows' | 'orderBy' | 'place'
> {
  items: readonly SelectEntry[];
  groupBy?: SelectEntry[] | 'all';
  /** Whether a whole number in GROUP BY is a position, as it is in SQL. */
  hasOrdinals?: boolean;
}

/** What a key such as the 2 of `ORDER BY 2` refers to. */
function atOrdinal<T>(key: Expression, list: readonly T[]): T | undefined {
  if (key.kind !== 'literal' || !isIntegral(key.type)) return undefined;
  const found = list[Number(key.value) - 1];
  if (!found) throw errorAt(key.place, `There is no column ${Number(key.value)}: the select list has ${list.length}.`);
  return found;
}

function entryAliased(entries: readonly SelectEntry[], name: string): Expression | undefined {
  return entries.filter(isExpression).find((entry) => entry.kind === 'alias' && sameName(entry.names[0], name));
}

function groupingEntries(
  input: Relation,
  entries: SelectEntry[],
  { groupBy = [], groupingSets, hasOrdinals }: Selection,
): SelectEntry[] {
  if (groupBy === 'all')
    return entries.filter(
      (entry) =>
        !isExpression(entry) || (aggregateCallsIn(entry).length === 0 && withoutAlias(entry).kind !== 'literal'),
    );
  // Grouping sets know their keys by position, so a star among those stays, and is refused.
  return (groupingSets ? groupBy : expandStars(input, groupBy)).map((key) => {
    if (!hasOrdinals || !isExpression(key)) return key;
    const isOutputName = key.kind === 'column' && key.path.length === 1 && !findColumn(input, key, false);
    return atOrdinal(key, entries) ?? (isOutputName ? entryAliased(entries, key.path[0]) : undefined) ?? key;
  });
}

/** Builds the aggregation, and gives a binder for what lies above it. */
async function aggregate(
  input: Relation,
  entries: SelectEntry[],
  selection: Selection,
  calls: Expression[],
  environment: Environment,
): Promise<Binder> {
  const below = new Binder(environment, input, { clause: 'a grouping key' });
  const domain = environment.isDirect ? environment.outer!.domain : undefined;
  if (domain && selection.groupingSets)
    throw errorAt(
      undefined,
      'Grouping sets are not supported in a subquery that uses outer columns. Join to them instead.',
    );
  const keys = groupingEntries(input, entries, selection);
  const values: Bound[] = [];
  for (const key of keys) values.push(isExpression(key) ? await below.bind(key) : key.value);
  const grouping = selection.groupingSets
    ? new GroupingBySets(below, values, selection.groupingSets)
    : new Grouping(environment.analysis, domain);
  const aggregated = new Map<Expression, Bound>();
  for (const [i, key] of keys.entries()) {
    const column = grouping.addKey(values[i]);
    if (isExpression(key)) aggregated.set(key, column);
  }
  below.options = { clause: 'another aggregate' };
  for (const call of calls.flatMap(aggregateCallsIn)) {
    const use = await below.bindAggregateUse(call);
    if (usesOnlyOuterColumns(below, use.args))
      throw errorAt(call.place, 'An aggregate of outer columns alone is not supported in a subquery.');
    aggregated.set(call, grouping.addCall(use));
  }
  return new Binder(
    environment,
    { ...input, node: grouping.over(below.node) },
    { grouping, keys: values, aggregated, windows: selection.windows },
  );
}

/** In HAVING, a name resolves to a grouping column first, then to a select alias, then to any other column. */
async function applyHaving(binder: Binder, condition: Expression, entries: SelectEntry[]): Promise<void> {
  const { options } = binder;
  const alias = async (name: string, inInput: () => Bound | undefined): Promise<Bound | undefined> => {
    const entry = entryAliased(entries, name);
    const column = entry && inInput();
    if (!entry || (column && options.grouping!.hasKey(column))) return undefined;
    const inHaving = binder.options;
    binder.options = { ...options, clause: 'HAVING' };
    const value = await binder.bind(entry);
    binder.options = inHaving;
    return value;
  };
  binder.options = { ...options, clause: 'HAVING', alias };
  await applyCondition(binder, condition);
  binder.options = options;
}

/** In ORDER BY, a name resolves to the select list first. After DISTINCT, only selected values can be keys. */
async function bindOrder(
  binder: Binder,
  keys: SortKey[],
  items: SelectItem[],
  columns: ScopeColumn[],
  isDistinct: boolean,
): Promise<SortKey<Bound>[]> {
  const named = (name: string): ScopeColumn[] => columns.filter((column) => sameName(column.name, name));
  const selected = new Map(items.map(({ value }, i) => [semanticKey(value), columns[i].attribute]));
  const bound: SortKey<Bound>[] = [];
  for (const key of keys) {
    const { place } = key.expression;
    binder.options = { ...binder.options, alias: (name) => onlyMatch(named(name), name, place)?.attribute };
    const value = atOrdinal(key.expression, columns)?.attribute ?? (await binder.bind(key.expression));
    const expression = rewrite(value, (part) => (part.kind === 'constant' ? part : selected.get(semanticKey(part))));
    const unselected = [...attributesIn([expression]).values()].find(
      ({ id }) => !columns.some(({ attribute }) => attribute.id === id),
    );
    if (isDistinct && unselected)
      throw errorAt(
        place,
        `After DISTINCT, rows can be ordered only by what is selected, and "${unselected.name}" is not.`,
      );
    checkOrderable(expression, place);
    bound.push({ ...key, expression });
  }
  return bound;
}

export async function select(given: Relation, selection: Selection, scope: Environment): Promise<Relation> {
  const { groupBy, having, orderBy = [], windows = [], distinct = false } = selection;
  const source = selection.groupingSets ? withSeparateColumns(given, scope.analysis) : given;
  const entries = expandStars(source, selection.items, scope.followsSpark);
  const groupKeys = Array.isArray(groupBy) ? groupBy.filter(isExpression) : [];
  const [input, environment] = await withTimeWindow(source, entries.filter(isExpression), groupKeys, scope);
  const windowKeys = windows.flatMap(({ definition }) => [
    ...definition.partitionBy,
    ...definition.orderBy.map((key) => key.expression),
  ]);
  const own = [...entries.filter(isExpression), ...(having ? [having] : []), ...windowKeys];
  const isAggregated =
    groupBy !== undefined || having !== undefined || own.some((expression) => aggregateCallsIn(expression).length > 0);
  const binder = isAggregated
    ? await aggregate(input, entries, selection, [...own, ...orderBy.map((key) => key.expression)], environment)
    : new Binder(environment, input, { windows });
  locate(binder.node, siteInQuery(groupKeys[0] ?? selection));
  if (having) await applyHaving(binder, having, entries);

  const items = (await bindEntries(binder, entries)).flat();
  const columns = addColumns(binder, items);
  const order = await bindOrder(binder, orderBy, items, columns, distinct);
  if (distinct) binder.node = distinctRows(binder.node, [...visibleAttributes({ columns }), ...binder.outerColumns]);
  // A new binder, since DISTINCT may have dropped the columns that the old one materialised.
  const sorter = new Binder(environment, { ...input, node: binder.node });
  const keys = order.map((key): SortKey<Attribute> => ({ ...key, expression: sorter.materialise(key.expression) }));
  locate(sorter.node, siteInQuery(selection));
  const result = withVisibleColumns(
    input,
    keys.length > 0 ? { kind: 'sort', child: sorter.node, keys } : sorter.node,
    columns,
    environment.followsSpark,
  );
  locate(result.node, siteInQuery(orderBy[0]?.expression));
  const available = new Set(outputOf(result.node).map(({ id }) => id));
  return { ...result, hidden: result.hidden.filter(({ attribute }) => available.has(attribute.id)) };
}
