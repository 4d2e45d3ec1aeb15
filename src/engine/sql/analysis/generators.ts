import { arrayOf, elementType, INT, NULL, sameType, tupleOf, typeName } from '../../data/columns/data-types.ts';
import { constant, type Bound } from '../bound.ts';
import { byName, entry, type Entry } from '../functions/entry.ts';
import type { Call } from '../syntax/ast.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import type { Binder } from './binder.ts';
import type { SelectItem } from './stars.ts';
import { itemsOf } from './structs.ts';
import { apply, castTo, integerConstant, mismatch } from './typing.ts';

/** Adds an explode to the binder's plan, and gives its position and element columns. */
export function explode(binder: Binder, list: Bound, outer = false): [position: Bound, element: Bound] {
  const { analysis } = binder.environment;
  const [position, element] = [analysis.newAttribute('pos', INT), analysis.newAttribute('col', elementType(list.type))];
  binder.node = { kind: 'explode', child: binder.node, list, outer, position, element };
  return [position, element];
}

/** The fields of a struct, under these names. */
export function unpack(struct: Bound, names: readonly string[]): SelectItem[] {
  return itemsOf(struct).map(({ value }, i) => ({ name: names[i], value }));
}

/** Adds its rows to the binder's plan, and gives their columns. Gives undefined if the arguments do not fit. */
type Generator = (binder: Binder, args: Bound[], place?: Place) => SelectItem[] | undefined;

function exploding({ outer = false, withPosition = false }): Generator {
  return (binder, args) => {
    const kind = args[0]?.type.kind;
    if (args.length !== 1 || (kind !== 'array' && kind !== 'map')) return undefined;
    const [position, element] = explode(binder, args[0], outer);
    const items = kind === 'map' ? unpack(element, ['key', 'value']) : [{ name: 'col', value: element }];
    return withPosition ? [{ name: 'pos', value: position }, ...items] : items;
  };
}

function inlining(outer: boolean): Generator {
  return (binder, args) => {
    const fits = args.length === 1 && args[0].type.kind === 'array' && args[0].type.element.kind === 'struct';
    return fits ? itemsOf(explode(binder, args[0], outer)[1]) : undefined;
  };
}

const stack: Generator = (binder, [count, ...values], place) => {
  if (values.length === 0) return undefined;
  const rows = integerConstant(count, 1, 'The number of rows of stack', place);
  const width = Math.ceil(values.length / rows);
  const types = Array.from({ length: width }, () => NULL);
  for (const [i, { type }] of values.entries()) {
    const earlier = types[i % width];
    if (earlier.kind === 'null') types[i % width] = type;
    else if (type.kind !== 'null' && !sameType(type, earlier))
      throw errorAt(
        place,
        `Column ${(i % width) + 1} of stack has both ${typeName(earlier)} and ${typeName(type)}. Cast its values to one type.`,
      );
  }
  const list = apply('$stack', [constant([], arrayOf(tupleOf(...types))), constant(rows, INT), ...values], place);
  return unpack(
    explode(binder, list)[1],
    types.map((_, i) => `col${i}`),
  );
};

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
  inline: entry('column', 'A row for each struct of an array, with a column for each field.', inlining(false)),
  inline_outer: entry('column', 'Like `inline`, and keeps a row that has no element.', inlining(true)),
  stack: entry(
    'rows: number, ...columns',
    'Lays the values out in this many rows, filling one row after another.',
    stack,
  ),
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
  const items = GENERATORS.get(call.name)!.definition(binder, args, call.place);
  if (!items) throw mismatch(call.name, args, call.place);
  if (names.length === 0) return items;
  if (names.length === items.length) return items.map(({ value }, i) => ({ name: names[i], value }));
  throw errorAt(
    call.place,
    `${call.name} gives ${items.length} columns here (${items.map(({ name }) => name).join(', ')}), so it needs as many names, not ${names.length}.`,
  );
}
