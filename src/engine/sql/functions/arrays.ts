import { KindlingError } from '../../core/common/errors.ts';
import {
  arrayOf,
  BOOLEAN,
  DOUBLE,
  elementType,
  fieldsOf,
  INT,
  isIntegral,
  LONG,
  STRING,
} from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { reverseText } from '../values/characters.ts';
import { addLongs, multiplyLongs, subtractLongs } from '../values/longs.ts';
import { comparator, isOrderable, lookupKey } from '../values/ordering.ts';
import { commonType } from './casts.ts';
import { either, fixed, isText, MAY_FAIL, ofKind, onlyFor } from './definition.ts';
import type { Definition, Definitions, Run, Traits } from './definition.ts';
import { entry, unlisted } from './entry.ts';
import { uniformAt } from './maths.ts';
import { ofTextOrBytes } from './text-parts.ts';

const MAX_ARRAY_ELEMENTS = 10_000_000;

export function makeArray(length: number, elementAt: (position: number) => Value): Value[] {
  if (length <= MAX_ARRAY_ELEMENTS) return Array.from({ length: Math.max(0, length) }, (_, i) => elementAt(i));
  throw new KindlingError(
    `An array of ${length.toLocaleString('en')} elements is too long: the most is ${MAX_ARRAY_ELEMENTS.toLocaleString('en')}. Use spark.range for that many rows.`,
  );
}

function sequenceLength(start: Long, stop: Long, step: Long = start <= stop ? 1 : -1): number {
  const steps = start === stop ? 0 : Number(subtractLongs(stop, start)) / Number(step);
  if (!(steps >= 0 && steps < Infinity))
    throw new KindlingError(`A sequence cannot go from ${start} to ${stop} in steps of ${step}.`);
  return Math.floor(steps) + 1;
}

function sequence(start: Long, stop: Long, step: Long = start <= stop ? 1 : -1): Value[] {
  return makeArray(sequenceLength(start, stop, step), (i) => addLongs(start, multiplyLongs(i, step)));
}

function distinct(array: Value[]): Value[] {
  const seen = new Set<unknown>();
  return array.filter((element) => seen.size < seen.add(lookupKey(element)).size);
}

function keepIf(isMember: boolean): (a: Value[], b: Value[]) => Value[] {
  return (a, b) => {
    const members = new Set(b.map(lookupKey));
    return distinct(a).filter((element) => members.has(lookupKey(element)) === isMember);
  };
}

function overlap(a: Value[], b: Value[]): Value {
  if (keepIf(true)(a, b).some((element) => element !== null)) return true;
  return a.length > 0 && b.length > 0 && (a.includes(null) || b.includes(null)) ? null : false;
}

function slice(array: Value[], start: Long, length: Long): Value[] {
  if (start === 0 || length < 0)
    throw new KindlingError('slice takes a start that counts from 1 or -1, and a length that is not negative.');
  const from = start > 0 ? Number(start) - 1 : array.length + Number(start);
  return from < 0 ? [] : array.slice(from, from + Number(length));
}

/** A position beyond either end pads the array with nulls. */
function insert(array: Value[] | null, position: number | null, value: Value): Value {
  if (array === null || position === null) return null;
  if (position === 0) throw new KindlingError('array_insert counts from 1, or from -1 at the end, but it was given 0.');
  const length = Math.max(array.length + 1, Math.abs(position));
  const at = position > 0 ? position - 1 : length + position;
  const padding = position > 0 ? 0 : length - array.length - 1;
  return makeArray(length, (i) => (i === at ? value : (array[i - padding - Number(i > at)] ?? null)));
}

/** Fisher and Yates's shuffle, with draws that depend on the seed and the row alone. */
function shuffle(partition: number, row: number, array: Value[], seed: Long): Value[] {
  const rowSeed = (uniformAt(Number(seed) | 0, partition, row) * 2 ** 32) | 0;
  const shuffled = [...array];
  for (let i = shuffled.length - 1; i > 0; i--) {
    const other = Math.floor(uniformAt(rowSeed, partition, i) * (i + 1));
    [shuffled[i], shuffled[other]] = [shuffled[other], shuffled[i]];
  }
  return shuffled;
}

function zip(_: Value, ...arrays: Value[][]): Value[] {
  const length = Math.max(0, ...arrays.map((array) => array.length));
  return makeArray(length, (i) => arrays.map((array) => array[i] ?? null));
}

function join(array: (string | null)[], separator: string, nullText?: string): string {
  return array.flatMap((element) => element ?? nullText ?? []).join(separator);
}

/** A function of arrays that are cast to one type. */
function ofArrays(run: Run, { count = 2, returns }: { count?: number; returns?: DataType } = {}): Definition {
  return (types) => {
    const type = commonType(types);
    const fits = type?.kind === 'array' && types.length === count && isOrderable(type);
    return fits ? { params: types.map(() => type), returns: returns ?? type, run } : undefined;
  };
}

/** A function of an array and a value of its element type. `define` gets a test for equality with that value. */
function withElement(
  define: (matches: (value: Value) => (element: Value) => boolean) => Run,
  returns?: DataType,
  traits?: Traits,
): Definition {
  return ofKind('array', (array, others) => {
    const element = commonType([array.element, ...others]);
    if (!element || !isOrderable(element)) return undefined;
    const compare = comparator(element);
    const run = define((value) => (candidate) => compare(candidate, value) === 0);
    return fixed([arrayOf(element), element], returns ?? arrayOf(element), run, traits);
  });
}

function ordered(define: (array: DataType, element: DataType) => Definition): Definition {
  return ofKind('array', (array) => (isOrderable(array) ? define(array, array.element) : undefined));
}

function extreme(descending: boolean): Definition {
  return ordered((array, element) => {
    const compare = comparator(element, descending, false);
    return fixed([array], element, (values: Value[]) => values.reduce((a, b) => (compare(b, a) < 0 ? b : a), null));
  });
}

export const ARRAY_FUNCTIONS: Definitions = {
  array: entry('...columns', "An array of these columns' values.", (types) => {
    const element = commonType(types);
    return (
      element && {
        params: types.map(() => element),
        returns: arrayOf(element),
        run: (...values: Value[]) => values,
        takesNulls: true,
      }
    );
  }),
  sequence: entry('start, stop, step?', 'An array of the values from `start` to `stop`, inclusive.', (types, args) => {
    const common = commonType(types);
    const type = common && isIntegral(common) ? common : LONG;
    return fixed([type, type, type], arrayOf(type), sequence, { ...MAY_FAIL, optional: 1 })(types, args);
  }),
  $length_of_sequence: unlisted((types) => ({ params: types, returns: DOUBLE, run: sequenceLength })),
  $length_of_array_repeat: unlisted((types) => ({
    params: types,
    returns: DOUBLE,
    run: (_: Value, count: Long) => Math.max(0, Number(count)),
  })),
  array_repeat: entry('column, count', 'An array of the value, that many times.', (types, args) => {
    const run = (value: Value, count: Long | null): Value =>
      count === null ? null : makeArray(Number(count), () => value);
    return types[0] && fixed([types[0], LONG], arrayOf(types[0]), run, { ...MAY_FAIL, takesNulls: true })(types, args);
  }),
  concat: entry('...columns', 'Joins texts or arrays. It is null if any of them is.', (types, args) => {
    const arrays = ofArrays((...parts: Value[][]) => parts.flat(), { count: types.length });
    return either(
      arrays,
      ofTextOrBytes(
        types.map(() => STRING),
        STRING,
        (...parts: string[]) => parts.join(''),
      ),
    )(types, args);
  }),
  reverse: entry(
    'column',
    'Reverses a text or an array.',
    either(
      ofKind('array', (array) => fixed([array], array, (values: Value[]) => values.toReversed())),
      fixed([STRING], STRING, reverseText),
    ),
  ),
  array_contains: entry(
    'column, value: value',
    'Whether the array has the value.',
    withElement(
      (matches) => (array: Value[], value: Value) =>
        array.some(matches(value)) || (array.includes(null) ? null : false),
      BOOLEAN,
    ),
  ),
  array_position: entry(
    'column, value: value',
    'The position of the value in the array, counting from 1, or 0 if it is absent.',
    withElement((matches) => (array: Value[], value: Value) => array.findIndex(matches(value)) + 1, LONG),
  ),
  array_remove: entry(
    'column, value: value',
    'The array without any element that equals the value.',
    withElement((matches) => (array: Value[], value: Value) => array.filter((element) => !matches(value)(element))),
  ),
  array_append: entry(
    'column, value: value',
    'The array with the value at its end.',
    withElement(() => (array: Value[] | null, value: Value) => array && [...array, value], undefined, {
      takesNulls: true,
    }),
  ),
  array_prepend: entry(
    'column, value: value',
    'The array with the value at its start.',
    withElement(() => (array: Value[] | null, value: Value) => array && [value, ...array], undefined, {
      takesNulls: true,
    }),
  ),
  array_insert: entry(
    'column, position: number, value: value',
    'The array with the value at this position, counting from 1 or from -1 at the end.',
    ofKind('array', (array, others) => {
      const element = commonType([array.element, ...others.slice(1)]);
      return (
        element && fixed([arrayOf(element), INT, element], arrayOf(element), insert, { ...MAY_FAIL, takesNulls: true })
      );
    }),
  ),
  shuffle: entry(
    'column, seed?: number',
    'The array in a random order.',
    ofKind('array', (array) => fixed([array, LONG], array, shuffle, { risk: 'volatile' })),
  ),
  // The first argument of these two is any value of the result's type.
  $zip: unlisted((types) => ({ params: types, returns: types[0], run: zip })),
  $stack: unlisted((types) => {
    const width = fieldsOf(elementType(types[0])).length;
    const run = (_: Value, rows: number, ...values: Value[]): Value =>
      makeArray(rows, (row) => makeArray(width, (i) => values[row * width + i] ?? null));
    return { params: types, returns: types[0], run, takesNulls: true, ...MAY_FAIL };
  }),
  array_distinct: entry('column', 'The array without repeats.', ofArrays(distinct, { count: 1 })),
  array_union: entry(
    'a, b',
    'The elements of either array, without repeats.',
    ofArrays((a: Value[], b: Value[]) => distinct([...a, ...b])),
  ),
  array_intersect: entry('a, b', 'The elements of both arrays, without repeats.', ofArrays(keepIf(true))),
  array_except: entry(
    'a, b',
    'The elements of the first array that the second lacks, without repeats.',
    ofArrays(keepIf(false)),
  ),
  arrays_overlap: entry('a, b', 'Whether the arrays share an element.', ofArrays(overlap, { returns: BOOLEAN })),
  array_compact: entry(
    'column',
    'The array without its nulls.',
    ofKind('array', (array) => fixed([array], array, (values: Value[]) => values.filter((value) => value !== null))),
  ),
  array_min: entry('column', 'The least element.', extreme(false)),
  array_max: entry('column', 'The greatest element.', extreme(true)),
  sort_array: entry(
    'column, ascending?: boolean',
    'The array in order. In ascending order, nulls come first.',
    ordered((array, element) =>
      fixed(
        [array, BOOLEAN],
        array,
        (values: Value[], ascending = true) => values.toSorted(comparator(element, !ascending)),
        { optional: 1 },
      ),
    ),
  ),
  array_join: entry(
    'column, separator: string, nullText?: string',
    'The elements as one text, with the separator between them.',
    onlyFor(
      (type) => isText(type) || type.kind === 'array',
      fixed([arrayOf(STRING), STRING, STRING], STRING, join, { optional: 1 }),
    ),
  ),
  slice: entry(
    'column, start, length',
    'A part of the array. `start` counts from 1, or from -1 at the end.',
    ofKind('array', (array) => fixed([array, LONG, LONG], array, slice, MAY_FAIL)),
  ),
  flatten: entry(
    'column',
    'One array, from an array of arrays.',
    ofKind('array', (array) =>
      array.element.kind === 'array'
        ? fixed([array], array.element, (parts: Value[]) => (parts.includes(null) ? null : parts.flat()))
        : undefined,
    ),
  ),
};
