import { KindlingError, suggest } from '../../core/common/errors.ts';
import { arrayOf, fieldsOf, INT, LONG, STRING } from '../../data/columns/data-types.ts';
import type { Field } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { ValueError } from '../values/longs.ts';
import { orNull } from './arithmetic.ts';
import { constantText } from './constants.ts';
import { either, fixed, MAY_FAIL, ofKind, type Definition, type Definitions } from './definition.ts';
import { entry, unlisted } from './entry.ts';
import { everyOther, mapValue } from './maps.ts';

// Functions that build structs, and that extract values from structs, maps and arrays.

export function fieldPosition(fields: Field[], name: string): number {
  const exact = fields.findIndex((field) => field.name === name);
  const position = exact >= 0 ? exact : fields.findIndex((field) => field.name.toLowerCase() === name.toLowerCase());
  if (position >= 0) return position;
  const names = fields.map((field) => field.name);
  throw new KindlingError(`There is no field "${name}". ${suggest(name, names)}`, {
    isUnknownColumn: true,
    condition: 'FIELD_NOT_FOUND',
  });
}

/** A field of a struct, or that field of each struct in an array. */
const fieldOf: Definition = (types, args) => {
  const [holder] = types;
  const name = constantText(args[1]);
  const struct = holder?.kind === 'array' ? holder.element : holder;
  if (struct?.kind !== 'struct' || name === undefined) return undefined;
  const position = fieldPosition(struct.fields, name);
  const { type } = struct.fields[position];
  const pick = (fields: Value[] | null): Value => fields && fields[position];
  if (holder === struct) return { params: types, returns: type, run: pick };
  return { params: types, returns: arrayOf(type), run: (structs: Value[][]) => structs.map(pick) };
};

function elementAt(array: Value[], position: number, index: Long): Value {
  if (position >= 0 && position < array.length) return array[position];
  throw new ValueError(
    `The index ${index} is outside an array of ${array.length} elements. Use get or try_element_at to get null instead.`,
    { condition: 'INVALID_ARRAY_INDEX' },
  );
}

function ofArray(run: (array: Value[], index: Long) => Value, traits = {}): Definition {
  return ofKind('array', (array) => fixed([array, LONG], array.element, run, traits));
}

const fromZero = ofArray((array, index) => elementAt(array, Number(index), index), MAY_FAIL);

const fromOne = ofArray((array, index) => {
  if (index === 0) throw new KindlingError('element_at counts from 1, or from -1 at the end, but it was given 0.');
  return elementAt(array, index > 0 ? Number(index) - 1 : array.length + Number(index), index);
}, MAY_FAIL);

const size = (list: Value[]): number => list.length;

export const CONTAINER_FUNCTIONS: Definitions = {
  /** The value itself. The second argument is for its schema: see `Annotations`. */
  with_metadata: unlisted(([type]) => ({ params: [type, STRING], returns: type, run: (value: Value) => value })),
  '[]': unlisted(either(fieldOf, mapValue({ widens: false }), fromZero)),
  $field: unlisted((types, [, position]) => {
    const at = Number(position.kind === 'constant' && position.value);
    return { params: types, returns: fieldsOf(types[0])[at].type, run: (fields: Value[]) => fields[at] };
  }),
  element_at: entry(
    'column, key: value',
    "An array's element, counting from 1 or from -1 at the end, or a map's value.",
    either(mapValue({ widens: true }), fromOne),
  ),
  try_element_at: entry(
    'column, key: value',
    'As `element_at`, but null for a position outside the array.',
    either(mapValue({ widens: true }), orNull(fromOne)),
  ),
  get: entry(
    'column, index',
    "An array's element, counting from 0, or null beyond its end.",
    ofArray((array, index) => array[Number(index)] ?? null),
  ),
  'size cardinality array_size': entry(
    'column',
    'The number of elements of an array or a map.',
    either(
      ofKind('array', (array) => fixed([array], INT, size)),
      ofKind('map', (map) => fixed([map], INT, size)),
      ofKind('null', (type) => fixed([type], INT, size)),
    ),
  ),
  named_struct: entry('...namesAndValues', 'A struct, from alternating names and values.', (types, args) => {
    const names = everyOther(args, 0).map(constantText);
    if (types.length % 2 === 1 || names.includes(undefined)) return undefined;
    const fields = everyOther(types, 1).map((type, i) => ({ name: names[i]!, type }));
    return {
      params: types,
      returns: { kind: 'struct', fields },
      run: (...parts: Value[]) => everyOther(parts, 1),
      takesNulls: true,
    };
  }),
};
