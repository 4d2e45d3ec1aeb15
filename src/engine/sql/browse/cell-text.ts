const MAX_DEPTH = 4;

/** A table's value with every digit, as it is copied and as a filter reads it. Times are UTC. */
export function cellText(value: unknown): string {
  return stringify(value, 0);
}

function stringify(value: unknown, depth: number): string {
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) return 'Invalid Date';
    return value
      .toISOString()
      .replace('T', ' ')
      .replace(/(\.000)?Z$/, '');
  }
  if (typeof value !== 'object' || value === null) return String(value as string);
  if (depth === MAX_DEPTH) return '…';
  const inner = (part: unknown): string => stringify(part, depth + 1);
  if (Symbol.iterator in value && !(value instanceof Map)) {
    return `[${Array.from(value as Iterable<unknown>, inner).join(', ')}]`;
  }
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return `{${entries.map(([key, field]) => `${inner(key)}: ${inner(field)}`).join(', ')}}`;
}
