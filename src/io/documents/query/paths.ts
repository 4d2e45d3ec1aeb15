import type { Document } from '../backend.ts';
import { fail } from './errors.ts';
import { isObject } from './values.ts';

export function isIndex(name: string): boolean {
  return /^(0|[1-9]\d*)$/.test(name);
}

/** An own field of an object, or an element of an array. */
export function getField(container: unknown, name: string): unknown {
  if (Array.isArray(container)) return isIndex(name) ? container[Number(name)] : undefined;
  return isObject(container) && Object.hasOwn(container, name) ? container[name] : undefined;
}

/** Removes the field if the value is missing. Plain assignment would take `__proto__` for the prototype. */
export function setField(document: Document, name: string, value: unknown): void {
  if (value === undefined) delete document[name];
  else if (name !== '__proto__') document[name] = value;
  else Object.defineProperty(document, name, { value, enumerable: true, writable: true, configurable: true });
}

/** The names in a path of a pipeline, a projection or a sort. */
export function splitPath(path: string): string[] {
  const names = path.split('.');
  if (names.some((name) => name === '' || name.startsWith('$'))) {
    fail(`"${path}" is not a field's path: no name in it may be empty or start with "$".`);
  }
  return names;
}

export function checkFieldName(name: string): void {
  if (splitPath(name).length > 1) fail(`The name "${name}" cannot hold a dot here. Nest objects instead.`);
}

/** The value at a path that goes through objects alone. */
export function getNested(document: unknown, path: string[]): unknown {
  return path.reduce((value, name) => (Array.isArray(value) ? undefined : getField(value, name)), document);
}

/** A copy with the value at the path. Whatever is in the way, and is not an object, is replaced. */
export function withNested(document: unknown, [name, ...rest]: string[], value: unknown): Document {
  const copy = isObject(document) ? { ...document } : {};
  setField(copy, name, rest.length > 0 ? withNested(getField(copy, name), rest, value) : value);
  return copy;
}

/** What `'$a.b'` is in an expression: a path through an array gives an array. */
export function evaluatePath(value: unknown, path: string[], depth = 0): unknown {
  if (depth === path.length) return value;
  if (!Array.isArray(value)) return evaluatePath(getField(value, path[depth]), path, depth + 1);
  return value
    .filter(isObject)
    .map((element) => evaluatePath(element, path, depth))
    .filter((found) => found !== undefined);
}

/** `position` is the index in the first array on the way, if the value lies in one. */
type Visitor = (value: unknown, position?: number) => boolean;

/**
 * Visits each value that a filter's path reaches, until `visit` gives true. A name applies to each object in an array,
 * and a number also picks an element. With `expands`, an array at the end is visited after its elements.
 */
export function someAt(
  container: unknown,
  path: string[],
  expands: boolean,
  visit: Visitor,
  depth = 0,
  position?: number,
): boolean {
  let value = container;
  do value = getField(value, path[depth++]);
  while (depth < path.length && isObject(value));
  const isEnd = depth === path.length;
  if (!Array.isArray(value)) return visit(isEnd ? value : undefined, position);
  if (isEnd) return (expands && value.some((element, i) => visit(element, position ?? i))) || visit(value, position);
  const picked = isIndex(path[depth]) ? Number(path[depth]) : -1;
  return value.some((element, i) => {
    if (isObject(element) && someAt(element, path, expands, visit, depth, position ?? i)) return true;
    if (i !== picked) return false;
    if (depth + 1 === path.length) return visit(element, position ?? i);
    return (isObject(element) || Array.isArray(element)) && someAt(element, path, expands, visit, depth + 1, position);
  });
}

/** The values at a path, as `distinct` and `$lookup` take them: an array counts as its elements. */
export function valuesAt(value: unknown, path: string[], depth = 0): unknown[] {
  if (value === undefined) return [];
  if (depth === path.length) return Array.isArray(value) ? value : [value];
  if (!Array.isArray(value) || isIndex(path[depth])) return valuesAt(getField(value, path[depth]), path, depth + 1);
  return value.filter(isObject).flatMap((element) => valuesAt(element, path, depth));
}
