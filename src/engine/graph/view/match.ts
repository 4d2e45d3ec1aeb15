import { foldText } from '../../core/common/fold-text.ts';

export const MAX_MATCHES = 20;

/**
 * Scores values against search text, ignoring case and accents: 3 if equal, 2 for a prefix, 1 for a substring, and
 * otherwise 0. A value that has the very accents of the search scores 4.
 */
export function matcherFor(search: string): (value: string) => number {
  const [folded, exact] = [foldText(search), search.normalize().toLowerCase()];
  return (value) => {
    const own = foldText(value);
    if (own === folded) return value.normalize().toLowerCase() === exact ? 4 : 3;
    const at = own.indexOf(folded);
    return at === 0 ? 2 : Number(at > 0);
  };
}
