import { KindlingError } from '../../core/common/errors.ts';
import { fieldsOf, NULL, STRING, typeName } from '../../data/columns/data-types.ts';
import type { DataType, Field } from '../../data/columns/types.ts';
import { defineRelational } from '../analysis/analysis.ts';
import { join as joinRelations } from '../analysis/joins.ts';
import { analyseQuery } from '../analysis/query.ts';
import { columnNamed, sameName, type Relation } from '../analysis/relation.ts';
import { select } from '../analysis/select.ts';
import { combine } from '../analysis/set-operations.ts';
import { itemOf, type SelectItem } from '../analysis/stars.ts';
import { apply, getField } from '../analysis/typing.ts';
import { constant, type Bound } from '../bound.ts';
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

function onlyOneSideHas(what: string): KindlingError {
  return new KindlingError(
    `Only one side of unionByName has the ${what}. Pass { allowMissingColumns: true } to fill it with null.`,
  );
}

/** The names of the first, and then those that only the second has. */
function mergedNames(first: readonly { name: string }[], second: readonly { name: string }[]): string[] {
  const added = second.filter(({ name }) => !first.some((own) => sameName(own.name, name)));
  return [...first, ...added].map(({ name }) => name);
}

/** Whether the structs in both types have the same fields in the same order. */
function areAligned(a: DataType, b: DataType): boolean {
  if (a.kind === 'array' && b.kind === 'array') return areAligned(a.element, b.element);
  if (a.kind !== 'struct' || b.kind !== 'struct') return true;
  const matches = ({ name, type }: Field, i: number): boolean =>
    sameName(name, b.fields[i].name) && areAligned(type, b.fields[i].type);
  return a.fields.length === b.fields.length && a.fields.every(matches);
}

/** One side's value, with the fields of its structs arranged as the union has them. `types` are those of both sides. */
function withFieldsByName(value: Bound, [left, right]: DataType[], allowMissing: boolean): Bound {
  if (areAligned(left, right)) return value;
  if (left.kind !== 'struct' || right.kind !== 'struct')
    throw new KindlingError(
      `unionByName cannot match the structs of ${typeName(left)} and ${typeName(right)} by name. Rearrange one side with transform.`,
    );
  const fields = mergedNames(left.fields, right.fields).flatMap((name) => {
    const typeIn = (struct: DataType): DataType | undefined =>
      fieldsOf(struct).find((own) => sameName(own.name, name))?.type;
    if (!typeIn(value.type) && !allowMissing) throw onlyOneSideHas(`field "${name}"`);
    const types = [typeIn(left) ?? NULL, typeIn(right) ?? NULL];
    return [
      constant(name, STRING),
      typeIn(value.type) ? withFieldsByName(getField(value, name), types, allowMissing) : constant(null, NULL),
    ];
  });
  return apply('case', [apply('isnotnull', [value]), apply('named_struct', fields), constant(null, NULL)]);
}

export const unionByName = defineRelational(
  'unionByName',
  2,
  async (inputs, { allowMissingColumns }: { allowMissingColumns: boolean }, environment) => {
    const names = mergedNames(inputs[0].columns, inputs[1].columns);
    const sides: Relation[] = [];
    for (const side of inputs) {
      const items = names.map((name): SelectItem => {
        if (!hasColumn(side, name) && !allowMissingColumns) throw onlyOneSideHas(`column "${name}"`);
        if (!hasColumn(side, name)) return { name, value: constant(null, NULL) };
        const item = itemOf(columnNamed(side.columns, name));
        if (item.value.type.kind !== 'struct' && item.value.type.kind !== 'array') return item;
        const types = inputs.map((input) =>
          hasColumn(input, name) ? columnNamed(input.columns, name).attribute.type : NULL,
        );
        return { ...item, value: withFieldsByName(item.value, types, allowMissingColumns) };
      });
      sides.push(await select(side, { items }, environment));
    }
    return combine(sides, { operator: 'union', all: true }, environment);
  },
);

/** A SQL query. The plan's inputs are the views that the query names. */
export const sql = defineRelational('sql', 0, (_, { query }: { query: Query }, environment) =>
  analyseQuery(query, environment),
);
