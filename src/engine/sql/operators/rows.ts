import { defineRelational } from '../analysis/analysis.ts';
import { Binder } from '../analysis/binder.ts';
import { filtered } from '../analysis/filters.ts';
import { distinctRows, Grouping } from '../analysis/grouping.ts';
import { limit as limited } from '../analysis/query.ts';
import { columnNamed, sameName, visibleAttributes } from '../analysis/relation.ts';
import type { Attribute } from '../bound.ts';
import type { Sampling } from '../logical.ts';
import type { Expression, SortKey } from '../syntax/ast.ts';

// The operators that choose, order and repartition rows.

export const filter = defineRelational('filter', 1, ([input], { condition }: { condition: Expression }, environment) =>
  filtered(input, condition, environment, true),
);

export const sort = defineRelational(
  'orderBy',
  1,
  async ([input], { keys, withinPartitions }: { keys: SortKey[]; withinPartitions: boolean }, environment) => {
    const binder = new Binder(environment, input, { seesHidden: true });
    const bound = await binder.bindSortKeys(keys);
    return { ...input, node: { kind: 'sort', child: binder.node, keys: bound, withinPartitions } };
  },
);

export const limit = defineRelational('limit', 1, ([input], rows: { count: number; offset: number }, environment) =>
  limited(input, rows, environment),
);

/** With a subset, keeps the first of the rows that are equal in those columns. */
export const dropDuplicates = defineRelational(
  'dropDuplicates',
  1,
  ([input], { subset }: { subset?: string[] }, { analysis, outer, followsSpark }) => {
    const outerColumns = outer?.columns ?? [];
    if (!subset)
      return { ...input, node: distinctRows(input.node, [...visibleAttributes(input), ...outerColumns]), hidden: [] };
    const grouping = new Grouping(analysis);
    for (const column of outerColumns) grouping.addKey(column);
    for (const name of subset) {
      const named = followsSpark ? input.columns.filter((column) => sameName(column.name, name)) : [];
      for (const key of named.length > 0 ? named : [columnNamed(input.columns, name)]) grouping.addKey(key.attribute);
    }
    const columns = input.columns.map((column) => {
      if (grouping.hasKey(column.attribute)) return column;
      return { ...column, attribute: grouping.addCall({ name: 'first', args: [column.attribute] }) as Attribute };
    });
    return { node: grouping.over(input.node), columns, hidden: [] };
  },
);

export const sample = defineRelational(
  'sample',
  1,
  async ([input], { by, sampling }: { by: Expression[]; sampling: Sampling }, environment) => {
    const binder = new Binder(environment, input, { clause: 'sample' });
    const keys = await binder.bindAll(by);
    return { ...input, node: { kind: 'sample', child: binder.node, by: keys, sampling } };
  },
);

export const repartition = defineRelational(
  'repartition',
  1,
  async (
    [input],
    { partitions, keys, shuffle }: { partitions: number | undefined; keys: Expression[]; shuffle: boolean },
    environment,
  ) => {
    const binder = new Binder(environment, input, { clause: 'repartition' });
    const bound = await binder.bindAll(keys);
    return { ...input, node: { kind: 'repartition', child: binder.node, partitions, keys: bound, shuffle } };
  },
);
