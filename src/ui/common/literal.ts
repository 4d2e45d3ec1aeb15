/** A value as source code. Names come from untrusted files, so they enter a cell's source only as literals. */
export function literal(value: unknown): string {
  return typeof value === 'string' && /^[\w .,;:|/()`-]*$/.test(value) ? `'${value}'` : JSON.stringify(value);
}

/** Plain data as Python. JSON's strings and numbers are Python's too. */
export function pythonLiteral(value: unknown): string {
  if (value == null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value !== 'object') return literal(value);
  if (Array.isArray(value)) return `[${value.map(pythonLiteral).join(', ')}]`;
  const members = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{${members.map(([key, each]) => `${literal(key)}: ${pythonLiteral(each)}`).join(', ')}}`;
}
