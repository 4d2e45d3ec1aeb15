// SQL counts code points, from 1, where JavaScript counts UTF-16 units from 0.

const SURROGATE = /[\uD800-\uDFFF]/;

/** Most text needs no conversion. */
export function charactersOf(text: string): string | string[] {
  return SURROGATE.test(text) ? Array.from(text) : text;
}

export function cut(text: string, start: number, end?: number): string {
  const part = charactersOf(text).slice(start, end);
  return typeof part === 'string' ? part : part.join('');
}

export function lengthOf(text: string): number {
  return charactersOf(text).length;
}

/** A negative position counts from the end. */
export function substring(text: string, position: number, length = Infinity): string {
  const start = position < 0 ? lengthOf(text) + position : Math.max(0, position - 1);
  return cut(text, Math.max(0, start), Math.max(0, start + length));
}

export function reverseText(text: string): string {
  return Array.from(text).reverse().join('');
}
