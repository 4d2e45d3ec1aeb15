import { KindlingError, suggest } from '../../core/common/errors.ts';
import { arrayOf, BOOLEAN, INT, LONG, STRING } from '../../data/columns/data-types.ts';
import type { DataType, Field } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { ValueError } from '../values/longs.ts';
import { comparator, lookupKey } from '../values/ordering.ts';
import { valueText } from '../values/value-text.ts';
import { orNull } from './arithmetic.ts';
import { commonType } from './casts.ts';
import { constantText } from './constants.ts';
import { either, fixed, MAY_FAIL, ofKind, type Definition, type Definitions } from './definition.ts';
import { entry, unlisted } from './entry.ts';

// Functions that build structs and maps, and that extract values from structs, maps and arrays.

type Entries = [key: Value, value: Value][];

function fieldPosition(fields: Field[], name: string): number {
  const exact = fields.findIndex((field) => field.name === name);
  const position = exact >= 0 ? exact : fields.findIndex((field) => field.name.toLowerCase() === name.toLowerCase());
  if (position >= 0) return position;
  const names = fields.map((field) => field.name);
  throw new KindlingError(`There is no field "${name}". ${suggest(name, names)}`);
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
  );
}

function ofArray(run: (array: Value[], index: Long) => Value, traits = {}): Definition {
  return ofKind('array', (array) => fixed([array, LONG], array.element, run, traits));
}

function withKey(
  define: (map: DataType & { kind: 'map' }) => [DataType, (entry: Entries[0] | undefined) => Value],
): Definition {
  return ofKind('map', (map) => {
    const compare = comparator(map.key);
    const [returns, finish] = define(map);
    return fixed([map, map.key], returns, (entries: Entries, sought: Value) =>
      finish(entries.find(([key]) => compare(key, sought) === 0)),
    );
  });
}

const mapValue = withKey((map) => [map.value, (entry) => (entry ? entry[1] : null)]);

const fromZero = ofArray((array, index) => elementAt(array, Number(index), index), MAY_FAIL);

const fromOne = ofArray((array, index) => {
  if (index === 0) throw new KindlingError('element_at counts from 1, or from -1 at the end, but it was given 0.');
  return elementAt(array, index > 0 ? Number(index) - 1 : array.length + Number(index), index);
}, MAY_FAIL);

function makeMap(keys: Value[], values: Value[], keyType: DataType): Entries {
  if (keys.length !== values.length) throw new KindlingError('A map needs as many values as keys.');
  if (keys.includes(null)) throw new KindlingError('The key of a map cannot be null.');
  const seen = new Set<unknown>();
  const repeated = keys.find((key) => seen.size === seen.add(lookupKey(key)).size);
  if (repeated !== undefined) throw new KindlingError(`A map was given the key ${valueText(repeated, keyType)} twice.`);
  return keys.map((key, i) => [key, values[i]]);
}

function everyOther<T>(items: readonly T[], first: 0 | 1): T[] {
  return items.filter((_, i) => i % 2 === first);
}

const size = (list: Value[]): number => list.length;

export const CONTAINER_FUNCTIONS: Definitions = {
  '[]': unlisted(either(fieldOf, mapValue, fromZero)),
  element_at: entry(
    'column, key: value',
    "An array's element, counting from 1 or from -1 at the end, or a map's value.",
    either(mapValue, fromOne),
  ),
  try_element_at: entry(
    'column, key: value',
    'As `element_at`, but null for a position outside the array.',
    either(mapValue, orNull(fromOne)),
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
  map: entry('...columns', 'A map, from alternating keys and values.', (types) => {
    const [key, value] =
      types.length === 0 ? [STRING, STRING] : [commonType(everyOther(types, 0)), commonType(everyOther(types, 1))];
    if (!key || !value || types.length % 2 === 1) return undefined;
    const run = (...parts: Value[]): Entries => makeMap(everyOther(parts, 0), everyOther(parts, 1), key);
    const params = types.map((_, i) => (i % 2 === 0 ? key : value));
    return { params, returns: { kind: 'map', key, value }, run, takesNulls: true, ...MAY_FAIL };
  }),
  map_from_arrays: entry(
    'keys, values',
    'A map, from an array of keys and one of values.',
    ofKind('array', (keys, [values]) => {
      if (values?.kind !== 'array') return undefined;
      const run = (keyList: Value[], valueList: Value[]): Entries => makeMap(keyList, valueList, keys.element);
      return fixed([keys, values], { kind: 'map', key: keys.element, value: values.element }, run, MAY_FAIL);
    }),
  ),
  map_keys: entry(
    'column',
    "A map's keys, as an array.",
    ofKind('map', (map) => fixed([map], arrayOf(map.key), (entries: Entries) => entries.map(([key]) => key))),
  ),
  map_values: entry(
    'column',
    "A map's values, as an array.",
    ofKind('map', (map) => fixed([map], arrayOf(map.value), (entries: Entries) => entries.map(([, value]) => value))),
  ),
  map_entries: entry(
    'column',
    "A map's entries, as an array of `{ key, value }`.",
    ofKind('map', (map) => {
      const fields = [
        { name: 'key', type: map.key },
        { name: 'value', type: map.value },
      ];
      return fixed([map], arrayOf({ kind: 'struct', fields }), (entries: Entries) => entries);
    }),
  ),
  map_contains_key: entry(
    'column, key: value',
    'Whether the map has the key.',
    withKey(() => [BOOLEAN, (entry) => entry !== undefined]),
  ),
};
