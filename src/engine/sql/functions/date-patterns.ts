import { KindlingError } from '../../core/common/errors.ts';

// Spark's datetime patterns, such as `dd MMM yyyy HH:mm`, which are those of Java's DateTimeFormatter, in English.

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
export const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');
export const ERAS = { short: ['BC', 'AD'], long: ['Before Christ', 'Anno Domini'] };

/** A run of one letter. */
export interface PatternField {
  letter: string;
  width: number;
}

/** A field, literal text, or an optional section. */
export type PatternPart = PatternField | string | PatternPart[];

/** How often each letter may be repeated. */
const WIDTHS: Record<string, string> = {
  ...Object.fromEntries(['d', 'h', 'H', 'k', 'K', 'm', 's'].map((letter) => [letter, '12'])),
  ...Object.fromEntries(['G', 'M', 'L', 'Q', 'q', 'E', 'z'].map((letter) => [letter, '1234'])),
  ...Object.fromEntries(['X', 'x', 'Z'].map((letter) => [letter, '12345'])),
  y: '123456',
  D: '123',
  F: '1',
  a: '1',
  S: '123456789',
  V: '2',
  O: '14',
};

const ONLY_FOR_WRITING = 'EFQq';
const MAX_NESTING = 50;

function adviceOn(text: string): string {
  const [letter] = text;
  if (letter === 'Y') return 'The year is yyyy, and the day of the month is dd.';
  if (ONLY_FOR_WRITING.includes(letter) && text.length <= 4)
    return 'It is only for writing. Cut it from the text first.';
  if (Object.hasOwn(WIDTHS, letter))
    return `Write ${Array.from(WIDTHS[letter], (width) => letter.repeat(Number(width))).join(' or ')}.`;
  return `Use the letters ${Object.keys(WIDTHS).sort().join(' ')}, and put other text in 'quotes'.`;
}

export function parsePattern(pattern: string, purpose: 'reading' | 'writing'): PatternPart[] {
  const sections: PatternPart[][] = [[]];
  for (const [text, letter] of pattern.matchAll(/([a-zA-Z])\1*|'(?:[^']|'')*'|[^]/gu)) {
    const isValid = letter
      ? Array.from(WIDTHS[letter] ?? '', Number).includes(text.length) &&
        !(purpose === 'reading' && ONLY_FOR_WRITING.includes(letter))
      : !"'{}#".includes(text[0]) || text.length > 1;
    if (!isValid || (text === ']' && sections.length === 1) || sections.length > MAX_NESTING)
      throw new KindlingError(`"${text}" is not supported in the date pattern "${pattern}". ${adviceOn(text)}`);
    const section = sections.at(-1)!;
    if (letter) section.push({ letter, width: text.length });
    else if (text === '[') section.push(sections[sections.push([]) - 1]);
    else if (text === ']') sections.pop();
    else section.push(text.startsWith("'") ? text.slice(1, -1).replaceAll("''", "'") || "'" : text);
  }
  return sections[0];
}

/** The fields and texts, with those of optional sections. */
export function flatParts(parts: PatternPart[]): (PatternField | string)[] {
  return parts.flatMap((part) => (Array.isArray(part) ? flatParts(part) : part));
}

/** With an era in the pattern, years before the first count backwards from 1 BC. */
export function hasEra(parts: PatternPart[]): boolean {
  return flatParts(parts).some((part) => typeof part !== 'string' && part.letter === 'G');
}

/** Four letters stand for a whole name, and fewer for its first three letters. */
export function nameOf(names: string[], index: number, width: number): string {
  return width >= 4 ? names[index] : names[index].slice(0, 3);
}
