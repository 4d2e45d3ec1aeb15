import { callOf, type Column, type Operand } from '../column/column.ts';
import { argumentOf } from '../column/expressions.ts';
import { ofColumn, ofColumnAnd, ofColumns, ofTwo, type Numeric } from './signatures.ts';

/** An array of these columns' values. */
export const array = ofColumns('array');
/** A struct of these columns. Its fields take the columns' names. */
export const struct = ofColumns('struct');
/** A map, from alternating keys and values. */
export const map = ofColumns('map');
/** The same as `map`. */
export const create_map = map;
/** A row for each element of an array, or each key and value of a map. */
export const explode = ofColumn('explode');
/** Like `explode`, and keeps a row that has no element. */
export const explode_outer = ofColumn('explode_outer');
/** Like `explode`, with the position too. */
export const posexplode = ofColumn('posexplode');
/** As `posexplode`, but an empty or null collection gives one row of nulls. */
export const posexplode_outer = ofColumn('posexplode_outer');
/** The number of elements of an array or a map. */
export const size = ofColumn('size');
/** An array's element, counting from 1 or from -1 at the end, or a map's value. */
export const element_at = ofColumnAnd<[key: Operand]>('element_at', 1);
/** As `element_at`, but null for a position outside the array. */
export const try_element_at = ofColumnAnd<[key: Operand]>('try_element_at', 1);
/** An array's element, counting from 0, or null beyond its end. */
export const get = ofColumnAnd<[index: number | Column]>('get', 1);
/** Whether the array has the value. */
export const array_contains = ofColumnAnd<[value: Operand]>('array_contains', 1);
/** The position of the value in the array, counting from 1, or 0 if it is absent. */
export const array_position = ofColumnAnd<[value: Operand]>('array_position', 1);
/** The array without any element that equals the value. */
export const array_remove = ofColumnAnd<[value: Operand]>('array_remove', 1);
/** The array with the value at its end. */
export const array_append = ofColumnAnd<[value: Operand]>('array_append', 1);
/** An array of the value, that many times. */
export const array_repeat = ofColumnAnd<[count: number | Column]>('array_repeat', 1);
/** The elements as one text, with the separator between them. */
export const array_join = ofColumnAnd<[separator: string, nullText?: string]>('array_join', 2);
/** The array in order. In ascending order, nulls come first. */
export const sort_array = ofColumnAnd<[ascending?: boolean]>('sort_array', 1);
/** A part of the array. `start` counts from 1, or from -1 at the end. */
export const slice = ofColumnAnd<[start: number | Column, length: number | Column]>('slice', 2);
/** An array of the values from `start` to `stop`, inclusive. */
export const sequence = (start: Numeric, stop: Numeric, step?: Numeric): Column =>
  callOf('sequence', [start, stop, ...(step === undefined ? [] : [step])].map(argumentOf));
/** The array without its nulls. */
export const array_compact = ofColumn('array_compact');
/** The array without repeats. */
export const array_distinct = ofColumn('array_distinct');
/** The array in rising order, with nulls last. */
export const array_sort = ofColumn('array_sort');
/** The least element. */
export const array_min = ofColumn('array_min');
/** The greatest element. */
export const array_max = ofColumn('array_max');
/** One array, from an array of arrays. */
export const flatten = ofColumn('flatten');
/** A map's keys, as an array. */
export const map_keys = ofColumn('map_keys');
/** A map's values, as an array. */
export const map_values = ofColumn('map_values');
/** A map's entries, as an array of `{ key, value }`. */
export const map_entries = ofColumn('map_entries');
/** The elements of either array, without repeats. */
export const array_union = ofTwo('array_union');
/** The elements of both arrays, without repeats. */
export const array_intersect = ofTwo('array_intersect');
/** The elements of the first array that the second lacks, without repeats. */
export const array_except = ofTwo('array_except');
/** Whether the arrays share an element. */
export const arrays_overlap = ofTwo('arrays_overlap');
/** A map, from an array of keys and one of values. */
export const map_from_arrays = ofTwo('map_from_arrays');
