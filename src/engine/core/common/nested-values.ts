function isContainer(value: object): boolean {
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}

/** Every object in nested arrays and plain objects that `isWanted`. Fingerprinted values are not looked into. */
export function findAll<T extends object>(
  value: unknown,
  isWanted: (candidate: object) => candidate is T,
  found: T[] = [],
): T[] {
  if (typeof value !== 'object' || value === null) return found;
  if (isWanted(value)) found.push(value);
  else if (isContainer(value) && !('$fingerprint' in value)) {
    for (const child of Array.isArray(value) ? value : Object.values(value)) findAll(child, isWanted, found);
  }
  return found;
}

/** `value` with each object that `findAll` would find replaced. Parts with nothing to replace are not copied. */
export function replaceAll<T extends object>(
  value: unknown,
  isWanted: (candidate: object) => candidate is T,
  replace: (found: T) => unknown,
): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (isWanted(value)) return replace(value);
  if (!isContainer(value) || '$fingerprint' in value) return value;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  const replaced = children.map((child) => replaceAll(child, isWanted, replace));
  if (replaced.every((child, i) => Object.is(child, children[i]))) return value;
  return Array.isArray(value) ? replaced : Object.fromEntries(Object.keys(value).map((key, i) => [key, replaced[i]]));
}
