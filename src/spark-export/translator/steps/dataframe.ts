// The relational operators, as calls of Spark's DataFrame API.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { isNumeric } from '../../../engine/data/columns/data-types.ts';
import { columnNamed, findColumn, sameName } from '../../../engine/sql/analysis/relation.ts';
import { expandStar } from '../../../engine/sql/analysis/stars.ts';
import type * as columns from '../../../engine/sql/operators/columns.ts';
import type * as combining from '../../../engine/sql/operators/combining.ts';
import type { GroupByOptions } from '../../../engine/sql/operators/grouping.ts';
import type * as rows from '../../../engine/sql/operators/rows.ts';
import { call, type Expression, type SortKey } from '../../../engine/sql/syntax/ast.ts';
import { scalaCall, scalaDouble, scalaInt, scalaLines, scalaSeq, scalaString } from '../../text/scala.ts';
import { columnPath, sqlName, sqlValue } from '../../text/sql.ts';
import { asJoinText, pathTo } from '../sql/expressions.ts';
import { SqlWriter, mixedTypeKeys } from '../sql/queries.ts';
import type { Code, PlanOf, TranslationContext } from './step.ts';

export function scalaColumn(...path: string[]): string {
  return `col(${scalaString(columnPath(path))})`;
}

/** One relational node, once it has been analysed. */
export class RelationalNode {
  constructor(
    readonly sql: SqlWriter,
    readonly context: TranslationContext,
    /** The aliases that were given to the inputs of a join. */
    readonly aliases: (string | undefined)[],
  ) {}

  column(expression: Expression): string {
    if (expression.kind === 'column') return scalaColumn(...this.sql.pathOf(expression));
    // A bare whole number could be taken for a column's position.
    const text =
      expression.kind === 'literal' ? sqlValue(expression.value, expression.type) : this.sql.write(expression);
    return `expr(${scalaLines(text)})`;
  }

  /** An entry of a select list, aliased to the name that Kindling gives it. */
  item(item: Expression): string {
    const { value, names } = this.sql.item(item);
    const as = names.length > 1 ? scalaSeq(names.map(scalaString)) : names.map(scalaString)[0];
    return this.column(value) + (as ? `.as(${as})` : '');
  }

  sortKey({ expression, descending, nullsFirst }: SortKey): string {
    const nulls = nullsFirst === descending ? `_nulls_${nullsFirst ? 'first' : 'last'}` : '';
    return this.column(expression) + (descending || nulls ? `.${descending ? 'desc' : 'asc'}${nulls}` : '');
  }
}

/** Returns the calls to chain on the first input, or the node's complete code. */
export type RelationalStep = (plan: Plan<never, never>, node: RelationalNode) => string | string[] | Code;

function groupBy({ inputs, options }: Plan<unknown, GroupByOptions>, node: RelationalNode): string[] {
  const { keys, aggregates, pivot, sets } = options;
  const numbers = node.context.catalog.schemaOf(inputs[0]).filter(({ type }) => isNumeric(type));
  const calls =
    typeof aggregates === 'string'
      ? numbers.map(({ name }) => call(aggregates, [{ kind: 'column', path: [name] }]))
      : aggregates;
  const keyItems = keys.map((key) => node.item(key));
  if (sets && calls.length === 0) throw new KindlingError('Spark needs an aggregate here. Name one, or use count().');
  if (calls.length === 0) return [scalaCall('.select', keyItems), '.distinct()'];
  const values = pivot?.values && scalaSeq(pivot.values.map((value) => node.column(value)));
  const listed = Array.isArray(sets) && scalaSeq(sets.map((set) => scalaSeq(set.map((key) => node.column(key)))));
  const grouping = listed
    ? scalaCall('.groupingSets', [listed, ...keyItems])
    : scalaCall(`.${typeof sets === 'string' ? sets : 'groupBy'}`, keyItems);
  return [
    ...(keys.length > 0 || pivot || sets ? [grouping] : []),
    ...(pivot ? [scalaCall('.pivot', [node.column(pivot.column), ...(values ? [values] : [])])] : []),
    scalaCall(
      '.agg',
      calls.map((aggregate) => node.item(aggregate)),
    ),
  ];
}

function join({ inputs, options: { type, on, using } }: PlanOf<typeof combining.join>, node: RelationalNode): string[] {
  const { catalog, listing } = node.context;
  const mixedKeys = mixedTypeKeys(catalog.relationOf(inputs[0]), catalog.relationOf(inputs[1]), using);
  const keptSide = type === 'full' ? undefined : type === 'right' ? 1 : 0;
  const put = (name: string, value: string): string => `.withColumn(${scalaString(name)}, expr(${scalaString(value)}))`;
  // Both sides' keys become text for the join, and the side whose key is shown gets its own values back.
  const saved = (name: string): string => `${name} as given`;
  const prepare = (side: number): string[] => [
    ...mixedKeys.flatMap(({ name, side: numbersSide }) => [
      ...(side === keptSide ? [put(saved(name), sqlName(name))] : []),
      put(name, asJoinText(sqlName(name), side === numbersSide ? 'long' : 'string')),
    ]),
    ...(node.aliases[side] ? [`.as(${scalaString(node.aliases[side])})`] : []),
  ];
  const right = listing.valueOf(inputs[1]) + prepare(1).join('');
  const how = scalaString(type === 'cross' ? 'inner' : type);
  const condition = on ? node.column(on) : Array.isArray(using) ? scalaSeq(using.map(scalaString)) : 'expr("true")';
  return [
    ...prepare(0),
    type === 'cross' && !on && !using ? `.crossJoin(${right})` : scalaCall('.join', [right, condition, how]),
    ...(keptSide === undefined ? [] : mixedKeys).flatMap(({ name }) => [
      put(name, sqlName(saved(name))),
      `.drop(${scalaString(saved(name))})`,
    ]),
  ];
}

function sample({ options: { by, sampling } }: PlanOf<typeof rows.sample>, node: RelationalNode): string {
  const { low, high, seed, withReplacement } = sampling;
  if (withReplacement && by.length > 0)
    throw new KindlingError('Spark cannot draw whole keys with replacement. Leave out by or withReplacement.');
  if (withReplacement) return `.sample(withReplacement = true, ${scalaDouble(high)}, ${seed}L)`;
  node.context.helpers.add('Rows');
  const draw = [scalaDouble(low), scalaDouble(high), `${seed}L`];
  return scalaCall(by.length > 0 ? '.drawBy' : '.draw', [...draw, ...by.map((key) => node.column(key))]);
}

export const DATAFRAME_STEPS: Record<string, RelationalStep> = {
  sql: ({ options }: PlanOf<typeof combining.sql>, { sql }) => ({
    start: scalaCall('spark.sql', [scalaLines(sql.query(options.query))]),
    hint: 'query',
  }),
  select({ inputs, options }: PlanOf<typeof columns.select>, node) {
    const input = node.context.catalog.relationOf(inputs[0]);
    const items = options.items.flatMap((item) =>
      item.kind === 'star' && item.origin !== undefined
        ? expandStar(input, item).map(({ column }) => scalaColumn(...pathTo(column!, input, item.place)))
        : node.item(item),
    );
    return scalaCall('.select', items);
  },
  withColumns({ options }: PlanOf<typeof columns.withColumns>, node) {
    const pairs = options.columns.map(({ names, operand }) => [scalaString(names[0]), node.column(operand)]);
    if (pairs.length === 1) return scalaCall('.withColumn', pairs[0]);
    return scalaCall('.withColumns', [
      scalaCall(
        'ListMap[String, Column]',
        pairs.map((pair) => pair.join(' -> ')),
      ),
    ]);
  },
  withColumnsRenamed: ({ options }: PlanOf<typeof columns.rename>) =>
    options.names.map((pair) => scalaCall('.withColumnRenamed', pair.map(scalaString))),
  drop({ inputs, options }: PlanOf<typeof columns.drop>, { context }) {
    const input = context.catalog.relationOf(inputs[0]);
    return options.columns.map((dropped) => {
      if (typeof dropped === 'string' && input.columns.some(({ name }) => sameName(name, dropped)))
        return `.drop(${scalaString(dropped)})`;
      const reference = typeof dropped === 'string' ? { kind: 'column' as const, path: dropped.split('.') } : dropped;
      const column =
        findColumn(input, reference, false)?.column ?? columnNamed(input.columns, reference.path.join('.'));
      return `.drop(${scalaColumn(...pathTo(column, input))})`;
    });
  },
  alias: ({ options }: PlanOf<typeof columns.alias>) => `.as(${scalaString(options.name)})`,
  toDF: ({ options }: PlanOf<typeof columns.nameColumns>) => scalaCall('.toDF', options.names.map(scalaString)),
  filter({ options }: PlanOf<typeof rows.filter>, { sql }) {
    sql.repeatsAggregates = true;
    return scalaCall('.filter', [scalaLines(sql.condition(options.condition))]);
  },
  orderBy({ options: { keys, withinPartitions } }: PlanOf<typeof rows.sort>, node) {
    node.sql.repeatsAggregates = true;
    if (keys.length === 0) return [];
    return scalaCall(
      withinPartitions ? '.sortWithinPartitions' : '.orderBy',
      keys.map((key) => node.sortKey(key)),
    );
  },
  limit: ({ options: { count, offset } }: PlanOf<typeof rows.limit>) => [
    ...(offset > 0 ? [`.offset(${scalaInt(offset)})`] : []),
    ...(count < 2 ** 31 ? [`.limit(${count})`] : []),
  ],
  dropDuplicates({ options: { subset } }: PlanOf<typeof rows.dropDuplicates>, { context }) {
    if (!subset) return '.distinct()';
    context.helpers.add('Rows');
    return scalaCall('.keepFirst', subset.map(scalaString));
  },
  sample,
  repartition({ options: { partitions, keys, shuffle } }: PlanOf<typeof rows.repartition>, node) {
    const args = [...(partitions ? [String(partitions)] : []), ...keys.map((key) => node.column(key))];
    return scalaCall(shuffle ? '.repartition' : '.coalesce', args);
  },
  groupBy,
  join,
  setOperation({ inputs, options: { operator, all } }: PlanOf<typeof combining.setOperation>, { context }) {
    return `.${operator}${all && operator !== 'union' ? 'All' : ''}(${context.listing.valueOf(inputs[1])})`;
  },
  unionByName: ({ inputs, options }: PlanOf<typeof combining.unionByName>, { context }) =>
    scalaCall('.unionByName', [context.listing.valueOf(inputs[1])], {
      allowMissingColumns: options.allowMissingColumns ? 'true' : undefined,
    }),
};

/** Spark may resolve `df.col(name)` to the wrong side of a join, so sides that share a column name get aliases. */
function aliasesFor(
  { operator, inputs, id }: Plan,
  { catalog, hasOwnedColumns }: TranslationContext,
): (string | undefined)[] {
  if (operator !== 'join' || !hasOwnedColumns) return [];
  const sides = inputs.slice(0, 2).map((input) => catalog.relationOf(input).columns);
  if (!sides[0].some(({ name }) => sides[1].some((other) => sameName(name, other.name)))) return [];
  const qualifiers = sides.map((side) => [...new Set(side.flatMap(({ qualifier }) => qualifier ?? []))]);
  // A side keeps the aliases that it has, unless its only one is the other side's too.
  const needsAlias = (own: string[], others: string[]): boolean =>
    own.length === 0 || (own.length === 1 && others.includes(own[0]));
  return ['left', 'right'].map((side, i) =>
    needsAlias(qualifiers[i], qualifiers[1 - i]) ? `${side}_${id}` : undefined,
  );
}

export async function translateRelational(
  plan: Plan,
  step: RelationalStep,
  context: TranslationContext,
): Promise<Code> {
  const { catalog, listing } = context;
  const aliases = aliasesFor(plan, context);
  const bindings = await catalog.analyse(plan, aliases, hasOpenPivot(plan));
  const views = new Map<string, string>();
  const sql = new SqlWriter(bindings, (input, taken) => {
    const value = listing.valueOf(plan.inputs[input]);
    const view = taken.has(value.toLowerCase()) ? `${value}__view` : value;
    views.set(sqlName(view), value);
    return view;
  });
  const code = step(plan as Plan<never, never>, new RelationalNode(sql, context, aliases));
  return typeof code === 'string' || Array.isArray(code) ? { calls: [code].flat(), views } : { ...code, views };
}

/** Whether the node is a pivot without listed values, whose columns depend on the data. */
export function hasOpenPivot({ operator, options }: Plan): boolean {
  const pivot = operator === 'groupBy' ? (options as GroupByOptions).pivot : undefined;
  return pivot !== undefined && pivot.values === undefined;
}
