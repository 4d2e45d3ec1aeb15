import { KindlingError } from '../../core/common/errors.ts';
import { arrayOf, BOOLEAN, fieldsOf, holdsKind, isNumeric, mapOf, STRING } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { ValueError } from '../values/longs.ts';
import { comparator, lookupKey } from '../values/ordering.ts';
import { valueText } from '../values/value-text.ts';
import { commonType } from './casts.ts';
import { fixed, MAY_FAIL, ofKind, type Definition, type Definitions } from './definition.ts';
import { entry } from './entry.ts';
import { PATTERN_FUNCTIONS } from './patterns.ts';

export type Entries = [key: Value, value: Value][];

export function isKeyType(type: DataType): boolean {
  return !holdsKind(type, 'map') && !holdsKind(type, 'object');
}

/** The entries as a map. As in Spark, a key that is null or repeated is an error. */
export function checkedMap(entries: Entries, keyType: DataType): Entries {
  const seen = new Set<unknown>();
  for (const [key] of entries) {
    if (key === null) throw new ValueError('The key of a map cannot be null. Filter such entries out first.');
    if (seen.size === seen.add(lookupKey(key)).size)
      throw new ValueError(`A map was given the key ${valueText(key, keyType)} twice. Keep one entry for each key.`, {
        condition: 'DUPLICATED_MAP_KEY',
      });
  }
  return entries;
}

function pairUp(keys: Value[], values: Value[]): Entries {
  if (keys.length === values.length) return keys.map((key, i) => [key, values[i]]);
  throw new KindlingError(`A map needs as many values as keys, but it has ${values.length} for ${keys.length}.`);
}

export function everyOther<T>(items: readonly T[], first: 0 | 1): T[] {
  return items.filter((_, i) => i % 2 === first);
}

/** A function that makes a map of the entries that `list` gives. */
function building(
  params: DataType[],
  key: DataType,
  value: DataType,
  list: (...args: never[]) => Entries | null,
  traits = {},
): Definition {
  const run = (...args: never[]): Value => {
    const entries = list(...args);
    return entries && checkedMap(entries, key);
  };
  return isKeyType(key) ? fixed(params, mapOf(key, value), run, { ...MAY_FAIL, ...traits }) : () => undefined;
}

/** With `widens`, a number is sought by its value. Otherwise it is first cast to the type of the keys. */
function withKey(returns: DataType | undefined, finish: (found?: Entries[0]) => Value, widens: boolean): Definition {
  return ofKind('map', (map, [sought]) => {
    const key = widens && sought && isNumeric(map.key) && isNumeric(sought) ? commonType([map.key, sought])! : map.key;
    const compare = comparator(key);
    return fixed([mapOf(key, map.value), key], returns ?? map.value, (entries: Entries, wanted: Value) =>
      finish(entries.find(([candidate]) => compare(candidate, wanted) === 0)),
    );
  });
}

export function mapValue({ widens }: { widens: boolean }): Definition {
  return withKey(undefined, (found) => (found ? found[1] : null), widens);
}

const fromText: Definition = (types, args) => {
  type Split = (text: string, pattern: string, limit?: number) => string[];
  // Each keeps its last pattern compiled, so the two separators get one each.
  const splitter = (): Split => PATTERN_FUNCTIONS.split.definition([STRING, STRING], [])!.run as Split;
  const [splitEntries, splitEntry] = [splitter(), splitter()];
  const list = (text: string, between = ',', within = ':'): Entries =>
    splitEntries(text, between).map((part) => {
      const [key, value = null] = splitEntry(part, within, 2);
      return [key, value];
    });
  return building([STRING, STRING, STRING], STRING, STRING, list, { optional: 2 })(types, args);
};

export const MAP_FUNCTIONS: Definitions = {
  map: entry('...columns', 'A map, from alternating keys and values.', (types) => {
    const [key, value] = [commonType(everyOther(types, 0)), commonType(everyOther(types, 1))];
    if (!key || !value || types.length % 2 === 1 || !isKeyType(key)) return undefined;
    const run = (...parts: Value[]): Entries => checkedMap(pairUp(everyOther(parts, 0), everyOther(parts, 1)), key);
    const params = types.map((_, i) => (i % 2 === 0 ? key : value));
    return { params, returns: mapOf(key, value), run, takesNulls: true, ...MAY_FAIL };
  }),
  map_from_arrays: entry(
    'keys, values',
    'A map, from an array of keys and one of values.',
    ofKind('array', (keys, [values]) =>
      values?.kind === 'array' ? building([keys, values], keys.element, values.element, pairUp) : undefined,
    ),
  ),
  map_from_entries: entry(
    'column',
    'A map, from an array of structs of a key and a value.',
    ofKind('array', (array) => {
      const fields = fieldsOf(array.element);
      const list = (entries: Value[]): Entries | null => (entries.includes(null) ? null : (entries as Entries));
      return fields.length === 2 ? building([array], fields[0].type, fields[1].type, list) : undefined;
    }),
  ),
  map_concat: entry('...columns', 'One map, from maps that share no key.', (types, args) => {
    const map = types.length === 0 ? mapOf(STRING, STRING) : commonType(types);
    if (map?.kind !== 'map') return undefined;
    const params = types.map(() => map);
    return building(params, map.key, map.value, (...maps: Entries[]) => maps.flat())(params, args);
  }),
  str_to_map: entry(
    'column, entrySeparator?: pattern, valueSeparator?: pattern',
    "A map, from text such as `'a:1,b:2'`. The separators are regular expressions.",
    fromText,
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
    withKey(BOOLEAN, (found) => found !== undefined, true),
  ),
};
