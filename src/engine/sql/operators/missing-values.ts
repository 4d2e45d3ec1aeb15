import { isFloating, isNumeric, LONG } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { defineRelational, type Environment } from '../analysis/analysis.ts';
import { columnNamed, findColumn, type Relation, type ScopeColumn } from '../analysis/relation.ts';
import { select } from '../analysis/select.ts';
import { itemOf } from '../analysis/stars.ts';
import { apply, castTo, getField } from '../analysis/typing.ts';
import { constant, type Bound } from '../bound.ts';
import { filter } from '../logical.ts';
import type { ExpressionOf } from '../syntax/ast.ts';

type Literal = ExpressionOf<'literal'>;

function columnsIn({ columns }: Relation, subset: string[] | undefined): ScopeColumn[] {
  return subset?.map((name) => columnNamed(columns, name)) ?? columns;
}

/** As `columnsIn`, where a name may also lead into a struct. */
function valuesIn(input: Relation, subset: string[] | undefined): Bound[] {
  if (!subset) return input.columns.map(({ attribute }) => attribute);
  return subset.map((name) => {
    const found = findColumn(input, { kind: 'column', path: name.split('.') }, false);
    const { column, fields } = found ?? { column: columnNamed(input.columns, name), fields: [] };
    return fields.reduce<Bound>((struct, field) => getField(struct, field), column.attribute);
  });
}

/** NaN counts as missing too. */
function nullIfMissing(value: Bound): Bound {
  return isFloating(value.type) ? apply('nanvl', [value, constant(null, value.type)]) : value;
}

function isOfKind(value: DataType, column: DataType): boolean {
  return value.kind === column.kind || (isNumeric(value) && isNumeric(column));
}

function changeColumns(
  input: Relation,
  change: (column: ScopeColumn) => Bound | undefined,
  environment: Environment,
): Promise<Relation> {
  const items = input.columns.map((column) => {
    const value = change(column);
    return value ? { name: column.name, value } : itemOf(column);
  });
  return select(input, { items }, environment);
}

/** Keeps the rows in which at least `minNonNulls` of the columns have a value: by default all. */
export const dropMissing = defineRelational(
  'na.drop',
  1,
  ([input], { subset, minNonNulls }: { subset?: string[]; minNonNulls?: number }) => {
    const tests = valuesIn(input, subset).map((value) => apply('isnotnull', [nullIfMissing(value)]));
    if (minNonNulls === undefined) return { ...input, node: filter(input.node, tests) };
    const present = tests.reduce((total, test) => apply('+', [total, castTo(test, LONG)]), constant(0, LONG));
    return { ...input, node: filter(input.node, [apply('>=', [present, constant(minNonNulls, LONG)])]) };
  },
);

/** A single value fills every column of a matching type. A value for a named column is cast to the column's type. */
type FillOptions = { value: Literal; subset?: string[] } | { byColumn: { name: string; value: Literal }[] };

export const fillMissing = defineRelational('na.fill', 1, ([input], options: FillOptions, environment) => {
  const fills = new Map(
    'byColumn' in options
      ? options.byColumn.map(({ name, value }) => [columnNamed(input.columns, name), value])
      : columnsIn(input, options.subset)
          .filter(({ attribute }) => isOfKind(options.value.type, attribute.type))
          .map((column) => [column, options.value]),
  );
  const fill = (column: ScopeColumn): Bound | undefined => {
    const { attribute } = column;
    const literal = fills.get(column);
    if (!literal) return undefined;
    const value = constant(literal.value, literal.type);
    return attribute.type.kind === 'null'
      ? value
      : apply('coalesce', [nullIfMissing(attribute), castTo(value, attribute.type, literal.place)]);
  };
  return changeColumns(input, fill, environment);
});

export const replaceValues = defineRelational(
  'na.replace',
  1,
  ([input], { subset, pairs }: { subset?: string[]; pairs: { from: Literal; to: Literal }[] }, environment) => {
    const columns = columnsIn(input, subset);
    const replace = (column: ScopeColumn): Bound | undefined => {
      const { attribute } = column;
      const fitting = columns.includes(column) ? pairs.filter(({ from }) => isOfKind(from.type, attribute.type)) : [];
      const cases = fitting.flatMap(({ from, to }) => [
        apply('=', [attribute, constant(from.value, from.type)]),
        castTo(constant(to.value, to.type), attribute.type, to.place),
      ]);
      return cases.length > 0 ? apply('case', [...cases, attribute]) : undefined;
    };
    return changeColumns(input, replace, environment);
  },
);
