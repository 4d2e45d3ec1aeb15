export const MAX_MATCHES = 20;

/** Scores a value against lower-case search text: 3 if equal, 2 for a prefix, 1 for a substring, and otherwise 0. */
export function matchQuality(value: string, search: string): number {
  const at = value.toLowerCase().indexOf(search);
  if (at !== 0) return at > 0 ? 1 : 0;
  return value.length === search.length ? 3 : 2;
}
