/** A value as source code. Names come from untrusted files, so they enter a cell's source only as literals. */
export function literal(value: unknown): string {
  return typeof value === 'string' && /^[\w .,;:|/()`-]*$/.test(value) ? `'${value}'` : JSON.stringify(value);
}
