import { fail, wrongValue } from './errors.ts';
import { asObject } from './operands.ts';
import { getField, isIndex, splitPath } from './paths.ts';
import { compare, isObject } from './values.ts';

/** One field of a sort on its way down a document: what it has reached, and the names that are left. */
interface Descent {
  value: unknown;
  rest: string[];
  /** An array in an array is a key as it is. */
  isFinal?: boolean;
}

/** Goes down to the end of the path, or to an array. */
function descend(descent: Descent): Descent {
  const { value, rest, isFinal } = descent;
  if (isFinal || Array.isArray(value)) return descent;
  if (rest.length === 0) return { value: value ?? null, rest, isFinal: true };
  return descend({ value: getField(value, rest[0]), rest: rest.slice(1) });
}

/** Steps from an array to one of its elements, or to the one that the path picks by position. */
function enter({ value: array, rest }: Descent, element: unknown): Descent {
  if (rest.length === 0) return { value: element, rest, isFinal: true };
  if (!isIndex(rest[0])) return { value: isObject(element) ? element : null, rest };
  if (isObject(element) && Object.hasOwn(element, rest[0])) {
    fail(`A sort cannot tell whether "${rest[0]}" is a position in an array or a field of its elements.`);
  }
  return { value: getField(array, rest[0]) ?? null, rest: rest.slice(1), isFinal: rest.length === 1 };
}

/** One key for each element of the array that the fields go through. An empty array sorts before null. */
function keysOf(starts: Descent[]): unknown[][] {
  const descents = starts.map(descend);
  const open = descents.filter(({ isFinal }) => !isFinal);
  if (open.length === 0) return [descents.map(({ value }) => value)];
  const array = open[0].value as unknown[];
  if (open.some(({ value }) => value !== array)) fail('A sort cannot use two fields that are arrays in one document.');
  return (array.length > 0 ? array : [undefined]).flatMap((element) =>
    keysOf(descents.map((descent) => (descent.isFinal ? descent : enter(descent, element)))),
  );
}

export function directionOf(name: string, value: unknown): number {
  return compare(value, 1) === 0 ? 1 : compare(value, -1) === 0 ? -1 : wrongValue(name, '1 or -1', value);
}

export type Sorter = <T>(values: T[]) => T[];

function compileOrder(
  name: string,
  spec: unknown,
  keysFor: (value: unknown, paths: string[][]) => unknown[][],
): Sorter {
  const fields = Object.entries(asObject(name, spec));
  if (fields.length === 0) fail(`${name} needs at least one field to sort by.`);
  const paths = fields.map(([path]) => splitPath(path));
  const directions = fields.map(([, direction]) => directionOf(name, direction));
  const compareKeys = (a: unknown[], b: unknown[]): number => {
    for (let i = 0; i < a.length; i++) {
      const order = compare(a[i], b[i]);
      if (order !== 0) return order * directions[i];
    }
    return 0;
  };
  return (values) =>
    values
      .map((value) => ({ value, key: keysFor(value, paths).reduce((a, b) => (compareKeys(b, a) < 0 ? b : a)) }))
      .sort((a, b) => compareKeys(a.key, b.key))
      .map(({ value }) => value);
}

/** A document sorts by the element of an array that comes first in that order. Ties keep their order. */
export function compileSort(name: string, spec: unknown): Sorter {
  return compileOrder(name, spec, (value, paths) => keysOf(paths.map((rest) => ({ value, rest }))));
}

/** The order of `$push` and `$sortArray`: by whole elements for 1 or -1, or else by their fields as they are. */
export function compileElementSort(name: string, spec: unknown): Sorter {
  if (isObject(spec))
    return compileOrder(name, spec, (value, paths) => [
      paths.map((path) => (isObject(value) ? path.reduce(getField, value) : null) ?? null),
    ]);
  const direction = directionOf(name, spec);
  return (values) => values.toSorted((a, b) => direction * compare(a, b));
}
