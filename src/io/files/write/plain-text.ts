// Quick tests on UTF-8, for text that a format writes unchanged. Text that fails one is decoded and judged in full.

export type TextTest = (bytes: Uint8Array, start: number, end: number) => boolean;

const [LETTER, DIGIT, SPACE, OTHER] = [1, 2, 3, 4];

/** Zero for a byte that may need quotes in CSV. */
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const matches = (pattern: RegExp): boolean => pattern.test(String.fromCharCode(byte));
  return matches(/[a-z]/i)
    ? LETTER
    : matches(/\d/)
      ? DIGIT
      : matches(/ /)
        ? SPACE
        : matches(/[\x80-\xff_.'/@&()!?-]/)
          ? OTHER
          : 0;
});

/** No word for a number, a boolean or a missing value is longer. */
const LONGEST_WORD = '-Infinity'.length;

const [QUOTE, BACKSLASH, HYPHEN] = Array.from('"\\-', (character) => character.charCodeAt(0));

/** Text that starts with a letter, and is neither a word such as `null` nor a date such as `May 5 2020`. */
export const isPlainInCsv: TextTest = (bytes, start, end) => {
  if (start === end || KINDS[bytes[start]] !== LETTER || KINDS[bytes[end - 1]] === SPACE || bytes[end - 1] >= 0x80)
    return false;
  let numbers = 0;
  let hasSpace = false;
  for (let i = start + 1; i < end; i++) {
    const kind = KINDS[bytes[i]];
    if (kind === 0) return false;
    if (kind === SPACE) hasSpace = true;
    else if (kind === DIGIT && KINDS[bytes[i - 1]] !== DIGIT) numbers++;
  }
  return numbers === 0 ? end - start > LONGEST_WORD : numbers === 1 || !hasSpace;
};

/** Text that needs no escape, and is neither a word such as `NaN` nor a date such as `2020-05-05`. */
export const isPlainInJson: TextTest = (bytes, start, end) => {
  const mayBeTyped = end - start <= LONGEST_WORD ? KINDS[bytes[end - 1]] === LETTER : bytes[start + 4] === HYPHEN;
  if (mayBeTyped) return false;
  for (let i = start; i < end; i++) if (bytes[i] < 0x20 || bytes[i] === QUOTE || bytes[i] === BACKSLASH) return false;
  return true;
};
