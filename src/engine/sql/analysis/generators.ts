import { arrayOf, elementType, fieldsOf, INT, NULL, STRING } from '../../data/columns/data-types.ts';
import { constant, type Bound } from '../bound.ts';
import { byName, entry, type Entry } from '../functions/entry.ts';
import type { Call } from '../syntax/ast.ts';
import { errorAt } from '../syntax/place.ts';
import type { Binder } from './binder.ts';
import type { SelectItem } from './stars.ts';
import { apply, castTo, getField, mismatch } from './typing.ts';

/** Adds an explode to the binder's plan, and gives its position and element columns. */
export function explode(binder: Binder, list: Bound, outer = false): [position: Bound, element: Bound] {
  const { analysis } = binder.environment;
  const [position, element] = [analysis.newAttribute('pos', INT), analysis.newAttribute('col', elementType(list.type))];
  binder.node = { kind: 'explode', child: binder.node, list, outer, position, element };
  return [position, element];
}

/** The fields of a struct, under these names. */
export function unpack(struct: Bound, names: readonly string[]): SelectItem[] {
  return fieldsOf(struct.type).map((field, i) => ({ name: names[i], value: getField(struct, field.name) }));
}

/** A struct whose fields are known by position. */
export function tuple(values: readonly Bound[]): Bound {
  return apply(
    'named_struct',
    values.flatMap((value, i) => [constant(`col${i + 1}`, STRING), value]),
  );
}

/** Adds its rows to the binder's plan, and gives their columns. Gives undefined if the arguments do not fit. */
type Generator = (binder: Binder, args: Bound[]) => SelectItem[] | undefined;

function exploding({ outer = false, withPosition = false }): Generator {
  return (binder, args) => {
    const kind = args[0]?.type.kind;
    if (args.length !== 1 || (kind !== 'array' && kind !== 'map')) return undefined;
    const [position, element] = explode(binder, args[0], outer);
    const items = kind === 'map' ? unpack(element, ['key', 'value']) : [{ name: 'col', value: element }];
    return withPosition ? [{ name: 'pos', value: position }, ...items] : items;
  };
}

/** It gives several columns of one row. */
const jsonTuple: Generator = (binder, args) => {
  if (args.length < 2 || args.some(({ type }) => type.kind !== 'string')) return undefined;
  return unpack(
    binder.materialise(apply('$json_tuple', args)),
    args.slice(1).map((_, i) => `c${i}`),
  );
};

/** The functions that make rows. */
export const GENERATORS = byName<Entry<Generator>>({
  json_tuple: entry('column, ...keys: string', 'A column of text for each of these keys of a JSON object.', jsonTuple),
  explode: entry('column', 'A row for each element of an array, or each key and value of a map.', exploding({})),
  explode_outer: entry('column', 'Like `explode`, and keeps a row that has no element.', exploding({ outer: true })),
  posexplode: entry('column', 'Like `explode`, with the position too.', exploding({ withPosition: true })),
  posexplode_outer: entry(
    'column',
    'As `posexplode`, but an empty or null collection gives one row of nulls.',
    exploding({ outer: true, withPosition: true }),
  ),
});

export function isGenerator(name: string): boolean {
  return GENERATORS.has(name);
}

/** The columns of `explode` or another generator, under `names` if any are given. */
export async function bindGenerator(binder: Binder, call: Call, names: readonly string[]): Promise<SelectItem[]> {
  // A UDF that saw no rows, or failed on all, has the null type. As an array, it gives no rows or reports its error.
  const args = (await binder.bindAll(call.args)).map((arg) =>
    arg.type.kind === 'null' && arg.kind !== 'constant' ? castTo(arg, arrayOf(NULL)) : arg,
  );
  const items = GENERATORS.get(call.name)!.definition(binder, args);
  if (!items) throw mismatch(call.name, args, call.place);
  if (names.length === 0) return items;
  if (names.length === items.length) return items.map(({ value }, i) => ({ name: names[i], value }));
  throw errorAt(
    call.place,
    `${call.name} gives ${items.length} columns here (${items.map(({ name }) => name).join(', ')}), so it needs as many names, not ${names.length}.`,
  );
}
