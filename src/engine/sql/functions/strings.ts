// Functions that convert, format and compare text.
import { KindlingError } from '../../core/common/errors.ts';
import { BOOLEAN, DOUBLE, INT, isAtomic, LONG, STRING } from '../../data/columns/data-types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { formatValues, parseFormat } from '../formats/java-format.ts';
import { wellFormed } from '../formats/regex-matches.ts';
import { constantText } from './constants.ts';
import { fixed, MAY_FAIL, memoizeLast, isText, onlyFor, type Definition, type Definitions } from './definition.ts';
import { entry } from './entry.ts';

const formatting: Definition = (types, args) => {
  if (types.length === 0 || !types.every(isAtomic)) return undefined;
  const formatFor = memoizeLast(parseFormat);
  // Spark fails on a decimal for %f, which would make `x * 100.0 / n` a trap. The export writes the cast.
  const specifiers = formatFor(constantText(args[0]) ?? '').filter((part) => typeof part !== 'string');
  const isFraction = (i: number): boolean =>
    specifiers.some(({ index, conversion }) => index === i && /[efg]/.test(conversion));
  const params = types.slice(1).map((type, i) => (type.kind === 'decimal' && isFraction(i) ? DOUBLE : type));
  const run = (format: string | null, ...values: Value[]): Value =>
    format && wellFormed(formatValues(formatFor(format), values, params));
  return { params: [STRING, ...params], returns: STRING, run, takesNulls: true, ...MAY_FAIL };
};

/** Unicode's title case, which JavaScript lacks. It differs from upper case for ligatures and a few other letters. */
function titleCase(character: string): string {
  if (!/\p{Changes_When_Titlecased}/u.test(character)) return character;
  const upper = character.toUpperCase();
  if (/[ǄǇǊǱ]/.test(upper)) return String.fromCharCode(upper.charCodeAt(0) + 1);
  if (upper.length === character.length) return upper;
  if (character.normalize('NFD').endsWith('\u0345')) return `${upper.slice(0, -1)}\u0345`.normalize();
  return upper.replace(/(?<=\p{Lu}).+/u, (rest) => rest.toLowerCase());
}

function initcap(text: string): string {
  return text.replace(
    /([^ ])[^ ]*/gu,
    (word, first: string) => titleCase(first) + word.toLowerCase().slice(first.toLowerCase().length),
  );
}

/** As in Spark, a character that would become the null character is dropped. */
function translate(text: string, from: string, to: string): string {
  const [sources, targets] = [Array.from(from), Array.from(to, (target) => target.replace('\0', ''))];
  return Array.from(text, (character) =>
    sources.includes(character) ? (targets[sources.indexOf(character)] ?? '') : character,
  ).join('');
}

/** Counts code points, unlike `fastest-levenshtein`, which counts UTF-16 units. */
function levenshtein(a: string, b: string): number {
  const targets = Array.from(b);
  const costs = Array.from({ length: targets.length + 1 }, (_, i) => i);
  for (const source of a) {
    let diagonal = costs[0]++;
    targets.forEach((target, i) => {
      const cost = Math.min(costs[i] + 1, costs[i + 1] + 1, diagonal + (source === target ? 0 : 1));
      [diagonal, costs[i + 1]] = [costs[i + 1], cost];
    });
  }
  return costs[targets.length];
}

function boundedDistance(a: string, b: string, threshold = Infinity): number {
  const distance = levenshtein(a, b);
  return distance > threshold ? -1 : distance;
}

/** The digit of each letter from A. A vowel, 0, separates equal digits, and H and W, 7, do not. */
const SOUNDEX_DIGITS = '01230127022455012623017202';

function soundex(text: string): string {
  if (!/^[a-z]/i.test(text)) return text;
  const digitOf = (character: string): string =>
    /[a-z]/i.test(character) ? SOUNDEX_DIGITS[character.toUpperCase().charCodeAt(0) - 65] : '0';
  const digits = digitOf(text[0]) + Array.from(text.slice(1), digitOf).join('').replaceAll('7', '');
  const sounds = digits
    .replace(/(.)\1+/g, '$1')
    .slice(1)
    .replaceAll('0', '');
  return `${text[0].toUpperCase()}${sounds}000`.slice(0, 4);
}

const isDigit = (unit: string): boolean => /\p{Nd}/u.test(unit);

/** Every script has its digits in one run, from zero. */
function digitValue(digit: string): number {
  let value = 0;
  while (isDigit(String.fromCharCode(digit.charCodeAt(0) - value - 1))) value++;
  return value;
}

function passesLuhn(text: string): boolean {
  const digits = text.split('').reverse();
  if (text === '' || !digits.every(isDigit)) return false;
  const terms = digits.map((digit, i) => digitValue(digit) * (1 + (i % 2)));
  return terms.reduce((sum, term) => sum + (term > 9 ? term - 9 : term), 0) % 10 === 0;
}

type Mask = string | null;

/** As in Spark, each half of a surrogate pair counts as a character of no class. */
function mask(text: string | null, upper: Mask = 'X', lower: Mask = 'x', digit: Mask = 'n', other: Mask = null): Value {
  const wrong = [upper, lower, digit, other].find((given) => given !== null && given.length !== 1);
  if (wrong !== undefined)
    throw new KindlingError(`mask replaces by one character, but it was given '${wrong}'. Give null to keep a class.`);
  const maskOf = (unit: string): Mask =>
    /\p{Lu}/u.test(unit) ? upper : /\p{Ll}/u.test(unit) ? lower : isDigit(unit) ? digit : other;
  return text && text.replace(/[^]/g, (unit) => maskOf(unit) ?? unit);
}

export const STRING_FUNCTIONS: Definitions = {
  'upper ucase': entry(
    'column',
    'The text in capitals.',
    fixed([STRING], STRING, (text: string) => text.toUpperCase()),
  ),
  'lower lcase': entry(
    'column',
    'The text in small letters.',
    fixed([STRING], STRING, (text: string) => text.toLowerCase()),
  ),
  initcap: entry('column', 'Gives each word a capital.', fixed([STRING], STRING, initcap)),
  replace: entry(
    'column, old: string, replacement?: string',
    'Replaces plain text, not a pattern.',
    fixed(
      [STRING, STRING, STRING],
      STRING,
      (text: string, old: string, by = '') => (old ? text.split(old).join(by) : text),
      { optional: 1 },
    ),
  ),
  translate: entry(
    'column, from: string, to: string',
    'Replaces each character of `from` by the one at its place in `to`.',
    fixed([STRING, STRING, STRING], STRING, translate),
  ),
  mask: entry(
    'column, upper?: value, lower?: value, digit?: value, other?: value',
    'Hides capitals, small letters and digits, by default as `X`, `x` and `n`. Null keeps a class.',
    onlyFor(
      isText,
      fixed([STRING, STRING, STRING, STRING, STRING], STRING, mask, { ...MAY_FAIL, optional: 4, takesNulls: true }),
    ),
  ),
  quote: entry(
    'column',
    'The text in single quotes, with a backslash before each one inside.',
    fixed([STRING], STRING, (text: string) => `'${text.replaceAll("'", "\\'")}'`),
  ),
  ascii: entry(
    'column',
    'The code point of the first character.',
    fixed([STRING], INT, (text: string) => text.codePointAt(0) ?? 0),
  ),
  'chr char': entry(
    'code',
    'The character with this code, modulo 256.',
    fixed([LONG], STRING, (code: Long) => (code < 0 ? '' : String.fromCharCode(Number(BigInt(code) % 256n)))),
  ),
  levenshtein: entry(
    'a, b, threshold?: number',
    'The edit distance, or -1 if it is above the threshold.',
    fixed([STRING, STRING, INT], INT, boundedDistance, { optional: 1 }),
  ),
  soundex: entry(
    'column',
    'A code of how a name sounds in English: a letter and three digits.',
    onlyFor(isText, fixed([STRING], STRING, soundex)),
  ),
  luhn_check: entry(
    'column',
    "Whether a text of digits ends in its check digit, as a card's number does.",
    fixed([STRING], BOOLEAN, passesLuhn),
  ),
  'format_string printf': entry(
    'format: string, ...columns',
    "Fills in a format as Java does, such as `'%s: %,.2f'`.",
    formatting,
  ),
};
