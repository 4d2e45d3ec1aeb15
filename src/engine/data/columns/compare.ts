// Spark's order of text and of numbers, for DataFrames and RDDs alike.

import type { Long } from './values.ts';

/** Maps a UTF-16 unit to code point order, in which surrogates come after U+E000 to U+FFFF and not before. */
function codePointRank(unit: number): number {
  if (unit < 0xd800) return unit;
  return unit < 0xe000 ? unit + 0x2000 : unit - 0x800;
}

const SURROGATE = /[\ud800-\udfff]/;
/**
 * Most texts differ within this many units. For others, such as URLs, `<` is faster even with a test for surrogates.
 */
const SHORT_PREFIX = 4;

export function compareText(a: string, b: string): number {
  for (let i = 0, shared = Math.min(a.length, b.length); i < shared; i++) {
    if (a.charCodeAt(i) !== b.charCodeAt(i)) return codePointRank(a.charCodeAt(i)) - codePointRank(b.charCodeAt(i));
    if (i === SHORT_PREFIX && !SURROGATE.test(a) && !SURROGATE.test(b)) return a < b ? -1 : Number(a !== b);
  }
  return a.length - b.length;
}

/** NaN equals itself and is greater than every other number. */
export function compareNumbers(a: Long, b: Long): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return Number(a !== a) - Number(b !== b);
}
