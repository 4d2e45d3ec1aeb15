import type { Document } from '../backend.ts';
import { addToDate, unitOf } from './date-operators.ts';
import { fail, wrongValue } from './errors.ts';
import { add } from './numbers.ts';
import { asArguments, asArray, asInt32, asInteger, asNumeric } from './operands.ts';
import { evaluatePath, splitPath } from './paths.ts';
import { compare } from './values.ts';

/** For each document of a sorted partition, the position of the first in its window and of the one after the last. */
export type Window = (partition: Document[]) => [start: number, end: number][];

/** The value by which a document is sorted. `name` is that of what needs it. */
export function compileSortKey(name: string, sortBy: Document): (document: Document) => unknown {
  const paths = Object.keys(sortBy).map(splitPath);
  if (paths.length !== 1) fail(`${name} needs a sortBy of one field.`);
  return (document) => evaluatePath(document, paths[0]);
}

/** A sort key is a date if there is a unit of time, and otherwise a number. */
export function checkSortKey(name: string, key: unknown, unit: unknown): unknown {
  if (unit === undefined) return asNumeric(`Without a unit, the sortBy of ${name}`, key);
  return key instanceof Date ? key : wrongValue(`With a unit, the sortBy of ${name}`, 'a date', key);
}

function offsetsOf(bounds: unknown, check: (name: string, bound: unknown) => number | bigint): number[] {
  const offsets = asArray('A window', bounds).map((bound, i) =>
    bound === 'unbounded'
      ? i === 0
        ? -Infinity
        : Infinity
      : bound === 'current'
        ? 0
        : Number(check('A window', bound)),
  );
  if (offsets.length !== 2 || offsets[0] > offsets[1])
    fail('A window needs a lower and an upper bound, in that order.');
  return offsets;
}

function byPosition(bounds: unknown, sortBy: Document): Window {
  const [from, to] = offsetsOf(bounds, asInteger);
  if ((from > -Infinity || to < Infinity) && Object.keys(sortBy).length === 0)
    fail('A window with bounds needs a sortBy.');
  return (partition) => {
    const clamp = (position: number): number => Math.max(0, Math.min(partition.length, position));
    return partition.map((_, i) => [clamp(i + from), clamp(i + to + 1)]);
  };
}

function byRange(bounds: unknown, unit: unknown, sortBy: Document): Window {
  const name = 'a range';
  if (unit !== undefined) unitOf(name, unit);
  const [from, to] = offsetsOf(bounds, unit === undefined ? asNumeric : asInt32);
  const [lower, upper] = bounds as unknown[];
  const keyOf = compileSortKey('A range', sortBy);
  if (compare(Object.values(sortBy)[0], 1) !== 0) fail('A range needs an ascending sortBy.');
  const moved = (key: unknown, offset: number): unknown =>
    key instanceof Date ? addToDate(name, key, unit, offset) : add(key as number, offset);
  return (partition) => {
    const keys = partition.map((document) => checkSortKey(name, keyOf(document), unit));
    // Months differ in length, so a later date's bound may be earlier, and each bound needs a search of its own.
    const search = (key: unknown, offset: number, isAfter: (order: number) => boolean): number => {
      if (Math.abs(offset) === Infinity) return offset < 0 ? 0 : keys.length;
      const bound = moved(key, offset);
      let [low, high] = [0, keys.length];
      while (low < high) {
        const middle = (low + high) >>> 1;
        if (isAfter(compare(keys[middle], bound))) high = middle;
        else low = middle + 1;
      }
      return low;
    };
    // Unlike 0, `current` leaves out the documents that tie with this one.
    return keys.map((key, i) => [
      lower === 'current' ? i : search(key, from, (order) => order >= 0),
      upper === 'current' ? i + 1 : search(key, to, (order) => order > 0),
    ]);
  };
}

export function compileWindow(spec: unknown, sortBy: Document): Window {
  const { documents, range, unit } = asArguments('a window', spec ?? {}, 'documents? range? unit?');
  if (range === undefined ? unit !== undefined : documents !== undefined)
    fail('A window takes either documents, or a range and perhaps its unit.');
  return range === undefined
    ? byPosition(documents ?? ['unbounded', 'unbounded'], sortBy)
    : byRange(range, unit, sortBy);
}
