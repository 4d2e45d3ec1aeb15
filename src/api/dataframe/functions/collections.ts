import { callOf, type Column, type Operand } from '../column.ts';
import { argumentOf } from '../expressions.ts';
import { ofColumn, ofColumnAnd, ofColumns, ofTwo, type Numeric } from './shapes.ts';

export const array = ofColumns('array');
/** Its fields take the names of the columns. */
export const struct = ofColumns('struct');
/** Keys and values take turns. */
export const map = ofColumns('map');
export const create_map = map;
/** A row for each element of an array, or each key and value of a map. */
export const explode = ofColumn('explode');
/** Like `explode`, and keeps a row that has no element. */
export const explode_outer = ofColumn('explode_outer');
/** Like `explode`, with the position too. */
export const posexplode = ofColumn('posexplode');
export const posexplode_outer = ofColumn('posexplode_outer');
/** Of an array or a map. */
export const size = ofColumn('size');
/** An array's element, counting from 1 or from -1 at the end, or a map's value. */
export const element_at = ofColumnAnd<[key: Operand]>('element_at');
export const try_element_at = ofColumnAnd<[key: Operand]>('try_element_at');
/** An array's element, counting from 0, or null beyond its end. */
export const get = ofColumnAnd<[index: number | Column]>('get');
export const array_contains = ofColumnAnd<[value: Operand]>('array_contains');
/** Counting from 1, or 0 if it is not there. */
export const array_position = ofColumnAnd<[value: Operand]>('array_position');
export const array_remove = ofColumnAnd<[value: Operand]>('array_remove');
export const array_append = ofColumnAnd<[value: Operand]>('array_append');
export const array_repeat = ofColumnAnd<[count: number | Column]>('array_repeat');
export const array_join = ofColumnAnd<[separator: string, nullText?: string]>('array_join');
export const sort_array = ofColumnAnd<[ascending?: boolean]>('sort_array');
/** `start` counts from 1, or from -1 at the end. */
export const slice = ofColumnAnd<[start: number | Column, length: number | Column]>('slice');
/** Both ends count. */
export const sequence = (...args: [start: Numeric, stop: Numeric, step?: Numeric]): Column =>
  callOf('sequence', args.map(argumentOf));
/** Without its nulls. */
export const array_compact = ofColumn('array_compact');
export const array_distinct = ofColumn('array_distinct');
export const array_sort = ofColumn('array_sort');
export const array_min = ofColumn('array_min');
export const array_max = ofColumn('array_max');
export const flatten = ofColumn('flatten');
export const map_keys = ofColumn('map_keys');
export const map_values = ofColumn('map_values');
export const map_entries = ofColumn('map_entries');
export const array_union = ofTwo('array_union');
export const array_intersect = ofTwo('array_intersect');
export const array_except = ofTwo('array_except');
export const arrays_overlap = ofTwo('arrays_overlap');
export const map_from_arrays = ofTwo('map_from_arrays');
