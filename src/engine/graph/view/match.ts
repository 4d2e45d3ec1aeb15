export const MAX_MATCHES = 20;

/** How well a value matches a search in lower case: 3 if it is that, 2 if it begins so, 1 if it holds it, or else 0. */
export function matchQuality(value: string, search: string): number {
  const at = value.toLowerCase().indexOf(search);
  if (at !== 0) return at > 0 ? 1 : 0;
  return value.length === search.length ? 3 : 2;
}
