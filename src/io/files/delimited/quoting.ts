import { meansMissing } from '../fields/evidence.ts';
import { looksTyped } from './sample.ts';

/** Any separator that the reader might guess, a quote, a line break, or what would be trimmed or start a comment or a formula. */
const MISLEADING = /[,;|\t"\r\n]|::|^[\s#%\\<{[*=+@-]|\s$|^sep=|^graph\s*(\[|$)/i;

/** Whether text must be quoted to be read back as the same text. */
export function needsQuotes(text: string, columns: number): boolean {
  return MISLEADING.test(text) || meansMissing(text) || looksTyped(text) || (columns === 1 && text.includes(' '));
}
