// Detects mutations that a cell's text does not show, such as those made through a helper function or an alias.
import { isPlainObject } from '../../engine/data/columns/data-types.ts';

const MAX_PARTS = 2000;

function partsOf(value: unknown, maxParts: number): unknown[] {
  if (Array.isArray(value)) return [value.length, ...value.slice(0, maxParts)];
  if (value instanceof Map || value instanceof Set) return [value.size, ...value.values().take(maxParts)];
  if (!isPlainObject(value)) return [];
  const keys = Object.keys(value);
  // A getter is the user's code, and is not run.
  return [keys.length, ...keys.slice(0, maxParts).map((key) => Object.getOwnPropertyDescriptor(value, key)?.value)];
}

/** The outermost parts of nested arrays, maps, sets and plain objects. */
function contentsOf(value: unknown): unknown[] {
  const parts = [value];
  for (let i = 0; i < parts.length && parts.length < MAX_PARTS; i++) {
    parts.push(...partsOf(parts[i], MAX_PARTS - parts.length));
  }
  return parts;
}

/** Takes a snapshot, and returns a function that says whether the value's contents have changed since. */
export function watchContents(value: unknown): () => boolean {
  const before = contentsOf(value);
  return () => contentsOf(value).some((part, i) => !Object.is(part, before[i]));
}
