import { BACKSLASH, CR, LF, SPACE, TAB } from '../input/bytes.ts';
import type { Lines } from '../input/splits.ts';
import { RecordScanner, type Dialect } from './scanner.ts';

/** A quoted field that starts longer before a split than this is missed, and the driver corrects the guess. */
export const LOOK_BEHIND_BYTES = 2 ** 17 - 1;

/** The quote that opens the field in which `position` lies, or -1 if it seems to lie outside quotes. */
function findOpeningQuote(bytes: Uint8Array, position: number, { quote, separator, dialect }: RecordScanner): number {
  const isBoundary = (from: number, step: 1 | -1): boolean => {
    const ends = [LF, CR, undefined, separator.at(step === 1 ? 0 : -1)];
    let at = from;
    while (!ends.includes(bytes[at]) && (bytes[at] === SPACE || bytes[at] === TAB)) at += step;
    return ends.includes(bytes[at]);
  };
  let opening = -1;
  let isFlipped = false;
  // Going backwards, each quote that could either open or close a field flips the answer, until one can do only one.
  for (let last = bytes.lastIndexOf(quote, position - 1); last >= 0;) {
    let first = last;
    while (bytes[first - 1] === quote) first--;
    let escapes = 0;
    while (dialect.backslashEscapes && bytes[first - 1 - escapes] === BACKSLASH) escapes++;
    if ((last - first + 1 + escapes) % 2 === 1) {
      if (!isBoundary(first - 1, -1)) break;
      if (opening < 0) opening = first;
      isFlipped = !isFlipped;
      if (!isBoundary(last + 1, 1)) break;
    }
    last = first > 0 ? bytes.lastIndexOf(quote, first - 1) : -1;
  }
  return isFlipped ? opening : -1;
}

/**
 * Guesses where the first record at or after the split's first line starts, from the quotes before that line. Returns
 * undefined if the record that the line belongs to continues past the lines that were read.
 */
export function guessStart({ bytes, start, isFinal }: Lines, dialect: Dialect): number | undefined {
  if (!dialect.quote || start === 0) return start;
  const scanner = new RecordScanner(bytes, start, dialect);
  const opening = findOpeningQuote(bytes, start, scanner);
  if (opening < 0) return start;
  scanner.position = opening;
  if (scanner.next() === 'unclosed') return isFinal ? start : undefined;
  return Math.max(start, scanner.position);
}
