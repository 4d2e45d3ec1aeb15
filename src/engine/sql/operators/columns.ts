import { defineRelational } from '../analysis/analysis.ts';
import { aliased, columnNamed, findColumn, newColumn, sameName, withVisibleColumns } from '../analysis/relation.ts';
import type { Relation } from '../analysis/relation.ts';
import { aggregateCallsIn, type SelectEntry } from '../analysis/select-list.ts';
import { select as selectFrom } from '../analysis/select.ts';
import { itemOf } from '../analysis/stars.ts';
import type { Expression, ExpressionOf } from '../syntax/ast.ts';
import { errorAt } from '../syntax/place.ts';

// The operators that choose, add and name columns.

export const select = defineRelational('select', 1, ([input], { items }: { items: Expression[] }, environment) =>
  selectFrom(input, { items }, environment),
);

/** Drops the columns that no name reaches any more, which a loop that replaces a column would otherwise pile up. */
function withoutReplaced(relation: Relation): Relation {
  const { node, columns, hidden } = relation;
  if (node.kind !== 'project') return relation;
  const named = new Set([...columns, ...hidden].map(({ attribute }) => attribute.id));
  return { ...relation, node: { ...node, kept: node.kept.filter(({ id }) => named.has(id)) } };
}

export const withColumns = defineRelational(
  'withColumns',
  1,
  async ([input], { columns }: { columns: ExpressionOf<'alias'>[] }, environment) => {
    const [aggregate] = columns.flatMap(aggregateCallsIn);
    if (aggregate) {
      throw errorAt(
        aggregate.place,
        `The aggregate ${aggregate.name} gives one value for many rows. Use agg, or give it a window with .over(...).`,
        { condition: 'MISSING_GROUP_BY' },
      );
    }
    const replacing = (name: string): SelectEntry | undefined => columns.find(({ names }) => sameName(names[0], name));
    const added = columns.filter(({ names }) => !input.columns.some((column) => sameName(column.name, names[0])));
    const result = await selectFrom(
      input,
      { items: [...input.columns.map((column) => replacing(column.name) ?? itemOf(column)), ...added] },
      environment,
    );
    // The rows of a correlated subquery carry columns that no name reaches.
    return environment.outer ? result : withoutReplaced(result);
  },
);

export const rename = defineRelational(
  'withColumnsRenamed',
  1,
  ([input], { names }: { names: [from: string, to: string][] }, { followsSpark }) => {
    let { columns } = input;
    for (const [from, to] of names) {
      if (!followsSpark && !columns.some(({ name }) => sameName(name, from))) columnNamed(columns, from);
      columns = columns.map((column) => (sameName(column.name, from) ? newColumn(column.attribute, to) : column));
    }
    return withVisibleColumns(input, input.node, columns, followsSpark);
  },
);

/** A name drops every column of that name. A column reference drops only the column that it resolves to. Spark passes over unknown ones. */
export const drop = defineRelational(
  'drop',
  1,
  ([input], { columns }: { columns: (string | ExpressionOf<'column'>)[] }, { followsSpark }) => {
    const dropped = columns.flatMap((column) => {
      const named = typeof column === 'string' ? input.columns.filter(({ name }) => sameName(name, column)) : [];
      if (named.length > 0 || (followsSpark && typeof column === 'string')) return named;
      const reference: ExpressionOf<'column'> =
        typeof column === 'string' ? { kind: 'column', path: column.split('.') } : column;
      const found = findColumn(input, reference, false, followsSpark);
      if (found?.fields.length === 0) return found.column;
      return followsSpark ? [] : columnNamed(input.columns, reference.path.join('.'), reference.place);
    });
    return withVisibleColumns(
      input,
      input.node,
      input.columns.filter((column) => !dropped.includes(column)),
      followsSpark,
    );
  },
);

export const alias = defineRelational('alias', 1, ([input], { name }: { name: string }) => aliased(input, name));

export const nameColumns = defineRelational('toDF', 1, ([input], { names }: { names: string[] }, { followsSpark }) => {
  const named = aliased(input, undefined, names);
  return followsSpark ? withVisibleColumns(input, input.node, named.columns, true) : named;
});
