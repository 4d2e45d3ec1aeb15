import { isPlainObject } from '../../data/columns/data-types.ts';

/**
 * Whether a function gave back what was read from a column. Dates, arrays and objects are read anew each time, and
 * storing them again would lose what JavaScript cannot tell: a date from a timestamp, or a map from a struct.
 */
export function isUnchanged(stored: unknown, value: unknown): boolean {
  if (stored === value) return true;
  if (typeof stored !== 'object') return Number.isNaN(stored) && Number.isNaN(value);
  if (stored instanceof Date) return value instanceof Date && stored.getTime() === value.getTime();
  if (Array.isArray(stored)) {
    return (
      Array.isArray(value) && stored.length === value.length && stored.every((part, i) => isUnchanged(part, value[i]))
    );
  }
  if (!isPlainObject(stored) || !isPlainObject(value)) return false;
  const [names, newNames] = [Object.keys(stored), Object.keys(value)];
  return (
    names.length === newNames.length &&
    names.every((name, i) => name === newNames[i] && isUnchanged(stored[name], value[name]))
  );
}
