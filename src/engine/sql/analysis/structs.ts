// Calls that name the fields of a struct.
import { arrayOf, fieldsOf, INT, STRING } from '../../data/columns/data-types.ts';
import { constant, type Bound } from '../bound.ts';
import { constantText } from '../functions/constants.ts';
import { entry, unlisted, type Family } from '../functions/entry.ts';
import { everyOther } from '../functions/maps.ts';
import type { Expression } from '../syntax/ast.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { sameName } from './relation.ts';
import type { SelectItem } from './stars.ts';
import { apply, mismatch } from './typing.ts';

/** The name that an argument of `struct` or `arrays_zip` gives to its field, if it has one. */
export function fieldName(written: Expression, value: Bound): string | undefined {
  if (written.kind === 'alias') return written.names[0];
  if (written.kind === 'column') return written.path.at(-1);
  if (written.kind === 'variable') return written.name;
  const isField = value.kind === 'call' && value.name === '[]' && value.args[0].type.kind !== 'map';
  return isField ? constantText(value.args[1]) : undefined;
}

/** Fields are taken by position, since two may share a name. */
export function itemsOf(struct: Bound): SelectItem[] {
  return fieldsOf(struct.type).map(({ name }, i) => ({ name, value: apply('$field', [struct, constant(i, INT)]) }));
}

/** A struct of these items, which is null where `original` is. */
function rebuilt(original: Bound, items: SelectItem[]): Bound {
  const fields = items.flatMap(({ name, value }) => [constant(name, STRING), value]);
  return apply('case', [apply('isnotnull', [original]), apply('named_struct', fields)]);
}

export const STRUCT_SHORTHANDS: Family<(args: Bound[], place?: Place) => Bound | undefined> = {
  struct: entry('...columns', "A struct of these columns. Its fields take the columns' names.", (namedFields, place) =>
    apply('named_struct', namedFields, place),
  ),
  arrays_zip: entry(
    '...columns',
    "An array of structs, each with the arrays' elements at one position. Shorter arrays are padded with nulls.",
    (namedFields, place) => {
      const arrays = everyOther(namedFields, 1);
      const fields = arrays.map(({ type }, i) => {
        if (type.kind !== 'array') throw mismatch('arrays_zip', arrays, place);
        return { name: constantText(namedFields[2 * i])!, type: type.element };
      });
      return apply('$zip', [constant([], arrayOf({ kind: 'struct', fields })), ...arrays], place);
    },
  ),
  with_field: unlisted(([struct, label, value]) => {
    const name = constantText(label);
    if (struct?.type.kind !== 'struct' || name === undefined || !value) return undefined;
    const [items, added] = [itemsOf(struct), { name, value }];
    const isReplaced = (item: SelectItem): boolean => sameName(item.name, name);
    return rebuilt(
      struct,
      items.some(isReplaced) ? items.map((item) => (isReplaced(item) ? added : item)) : [...items, added],
    );
  }),
  drop_field: unlisted(([struct, label], place) => {
    const name = constantText(label);
    if (struct?.type.kind !== 'struct' || name === undefined) return undefined;
    const kept = itemsOf(struct).filter((item) => !sameName(item.name, name));
    if (kept.length === 0)
      throw errorAt(place, `"${name}" is the struct's last field, so it cannot be dropped. Drop the struct.`);
    return rebuilt(struct, kept);
  }),
};
