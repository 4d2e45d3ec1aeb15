// The operators that give rows another layout.
import { KindlingError } from '../../core/common/errors.ts';
import { arrayOf, INT, isAtomic, STRING, typeName } from '../../data/columns/data-types.ts';
import type { DataType, Field, Schema } from '../../data/columns/types.ts';
import { defineRelational } from '../analysis/analysis.ts';
import { Binder } from '../analysis/binder.ts';
import { explode } from '../analysis/generators.ts';
import { Grouping } from '../analysis/grouping.ts';
import { distinctValues } from '../analysis/pivot.ts';
import { columnNamed, findColumn, sameName, unknownColumn, visibleAttributes } from '../analysis/relation.ts';
import { addColumns } from '../analysis/select-list.ts';
import { select } from '../analysis/select.ts';
import { apply, castTo, getField } from '../analysis/typing.ts';
import { constant, type Bound } from '../bound.ts';
import { filter } from '../logical.ts';
import type { Expression } from '../syntax/ast.ts';
import { isAssignable } from './assignment.ts';

/** The value as `type`, with the fields of its structs matched by name. */
function conformed(value: Bound, { name, type }: Field): Bound {
  const from: DataType = value.type;
  if (from.kind === 'struct' && type.kind === 'struct') {
    const fields = type.fields.flatMap((field) => [
      constant(field.name, STRING),
      from.fields.some((own) => sameName(own.name, field.name))
        ? conformed(getField(value, field.name), field)
        : constant(null, field.type),
    ]);
    return apply('case', [apply('isnotnull', [value]), apply('named_struct', fields), constant(null, type)]);
  }
  if (isAssignable(from, type, true)) return castTo(value, type);
  throw new KindlingError(
    `The column "${name}" is of type ${typeName(from)}, which does not convert to ${typeName(type)} by itself. Cast it.`,
    { condition: 'INVALID_COLUMN_OR_FIELD_DATA_TYPE' },
  );
}

/** The schema's columns, found by name. One that is not `required` and that the rows lack is null. */
export const conform = defineRelational(
  'to',
  1,
  ([input], { schema, required }: { schema: Schema; required: string[] }, environment) => {
    const items = schema.map((field) => {
      const found = findColumn(input, { kind: 'column', path: [field.name] }, false);
      if (!found && required.includes(field.name)) throw unknownColumn(field.name, input.columns, undefined);
      return { name: field.name, value: found ? conformed(found.column.attribute, field) : constant(null, field.type) };
    });
    return select(input, { items }, environment);
  },
);

/** A row for each column but the index, and a column for each value of the index that is not null, in order. */
export const transpose = defineRelational(
  'transpose',
  1,
  async ([input], { index }: { index?: Expression }, environment) => {
    const binder = new Binder(environment, input, { clause: 'transpose' });
    const key = binder.materialise(
      index ? await binder.bind(index) : columnNamed(input.columns, input.columns[0]?.name ?? '').attribute,
    );
    if (!isAtomic(key.type))
      throw new KindlingError(
        `The index of transpose names the columns, so it cannot be of type ${typeName(key.type)}.`,
      );
    const others = visibleAttributes(input).filter(({ id }) => id !== key.id);
    const row = apply('array', others);
    const rows = filter(binder.node, [apply('isnotnull', [key])]);
    const grouping = new Grouping(environment.analysis);
    const lists = (await distinctValues(rows, key, environment)).map(({ name, value }) => ({
      name,
      list: grouping.addCall({ name: 'first', args: [row], filter: apply('=', [key, value]) }),
    }));
    const above = new Binder(environment, { ...input, node: grouping.over(rows) });
    const names = others.map(({ name }) => name);
    const [position, label] = explode(above, constant(names, arrayOf(STRING)));
    const items = lists.map(({ name, list }) => ({ name, value: apply('[]', [list, castTo(position, INT)]) }));
    const columns = addColumns(above, [{ name: 'key', value: label }, ...items]);
    return { node: above.node, columns, hidden: [] };
  },
);
