import { KindlingError } from '../../core/common/errors.ts';
import { NULL } from '../../data/columns/data-types.ts';
import { defineRelational, type Environment } from '../analysis/analysis.ts';
import { join as joinRelations } from '../analysis/joins.ts';
import { analyseQuery } from '../analysis/query.ts';
import { columnNamed, sameName, type Relation } from '../analysis/relation.ts';
import { select } from '../analysis/select.ts';
import { combine } from '../analysis/set-operations.ts';
import { itemOf } from '../analysis/stars.ts';
import { constant } from '../bound.ts';
import type { JoinCriteria, Query, SetOperator } from '../syntax/ast.ts';

// The operators that read several DataFrames.

export const join = defineRelational('join', 2, ([left, right], criteria: JoinCriteria, environment) =>
  joinRelations(left, right, criteria, environment),
);

export const setOperation = defineRelational(
  'setOperation',
  2,
  (inputs, options: { operator: SetOperator; all: boolean }, environment) => combine(inputs, options, environment),
);

function hasColumn({ columns }: Relation, name: string): boolean {
  return columns.some((column) => sameName(column.name, name));
}

function arrange(
  relation: Relation,
  names: string[],
  allowMissing: boolean,
  environment: Environment,
): Promise<Relation> {
  const items = names.map((name) => {
    if (hasColumn(relation, name)) return itemOf(columnNamed(relation.columns, name));
    if (allowMissing) return { name, value: constant(null, NULL) };
    throw new KindlingError(
      `Only one side of unionByName has the column "${name}". Pass { allowMissingColumns: true } to fill it with null.`,
    );
  });
  return select(relation, { items }, environment);
}

export const unionByName = defineRelational(
  'unionByName',
  2,
  async ([left, right], { allowMissingColumns }: { allowMissingColumns: boolean }, environment) => {
    const names = [...left.columns, ...right.columns.filter(({ name }) => !hasColumn(left, name))].map(
      ({ name }) => name,
    );
    const sides = [
      await arrange(left, names, allowMissingColumns, environment),
      await arrange(right, names, allowMissingColumns, environment),
    ];
    return combine(sides, { operator: 'union', all: true }, environment);
  },
);

/** A SQL query. The plan's inputs are the views that the query names. */
export const sql = defineRelational('sql', 0, (_, { query }: { query: Query }, environment) =>
  analyseQuery(query, environment),
);
