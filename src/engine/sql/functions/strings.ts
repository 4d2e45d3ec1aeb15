import { KindlingError } from '../../core/common/errors.ts';
import {
  arrayOf,
  BOOLEAN,
  isAtomic,
  isIntegral,
  isNumeric,
  LONG,
  STRING,
  typeName,
} from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { toJavaScript, type Long, type Value } from '../../data/columns/values.ts';
import { roundDouble } from '../values/rounding.ts';
import { valueText } from '../values/value-text.ts';
import { fixed, MAY_FAIL, type Definition, type Definitions } from './definition.ts';
import { entry } from './entry.ts';

const MAX_DECIMALS = 20;

function withThousands(digits: string): string {
  return digits.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

function fixedText(value: number, decimals: number): string {
  const digits = Math.min(decimals, MAX_DECIMALS);
  return value.toLocaleString('en', {
    useGrouping: false,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

function convert(conversion: string, precision: number | undefined, value: Value, type: DataType): string {
  if (value === null || conversion === 's') return valueText(value, type).slice(0, precision);
  if (conversion === 'd' && isIntegral(type)) return valueText(value, type);
  if (conversion === 'f' && isNumeric(type) && !isIntegral(type)) {
    const number = Number(toJavaScript(value, type));
    return Number.isFinite(number)
      ? fixedText(roundDouble(number, precision ?? 6, 'half up'), precision ?? 6)
      : String(number);
  }
  throw new KindlingError(
    `format_string cannot write a ${typeName(type)} with %${conversion}. It takes %s, %d for a bigint and %f for a double.`,
  );
}

/** The common subset of Java's `String.format`. */
function formatString(format: string, values: Value[], types: DataType[]): string {
  let next = 0;
  const replace = (
    _: string,
    flags: string,
    width: string,
    precision: string | undefined,
    conversion: string,
  ): string => {
    if (conversion === '%') return '%';
    if (next === values.length) throw new KindlingError(`The format '${format}' needs more than ${next} values.`);
    let text = convert(
      conversion,
      precision === undefined ? undefined : Number(precision),
      values[next],
      types[next++],
    );
    if (flags.includes(',')) text = withThousands(text);
    if (flags.includes('+') && /^\d/.test(text)) text = `+${text}`;
    if (flags.includes('-')) return text.padEnd(Number(width));
    if (!flags.includes('0') || !/\d/.test(text)) return text.padStart(Number(width));
    return text.replace(/^[+-]?/, (sign) => sign + '0'.repeat(Math.max(0, Number(width) - text.length)));
  };
  return format.replace(/%([-+0,]*)(\d{0,4})(?:\.(\d+))?([^]?)/g, replace);
}

const SURROGATE = /[\uD800-\uDFFF]/;
const MAX_STRING_CHARACTERS = 10_000_000;

/** SQL counts code points, where JavaScript counts UTF-16 units. Most text needs no conversion. */
function charactersOf(text: string): string | string[] {
  return SURROGATE.test(text) ? Array.from(text) : text;
}

function cut(text: string, start: number, end?: number): string {
  const part = charactersOf(text).slice(start, end);
  return typeof part === 'string' ? part : part.join('');
}

function lengthOf(text: string): number {
  return charactersOf(text).length;
}

function substring(text: string, position: Long, length: Long = Infinity): string {
  const start = position < 0 ? lengthOf(text) + Number(position) : Math.max(0, Number(position) - 1);
  return cut(text, Math.max(0, start), Math.max(0, start + Number(length)));
}

function locate(sought: string, text: string, from: Long = 1): number {
  if (from < 1) return 0;
  if (sought === '') return 1;
  const index = text.indexOf(sought, cut(text, 0, Number(from) - 1).length);
  return index < 0 ? 0 : lengthOf(text.slice(0, index)) + 1;
}

function repeat(text: string, times: Long): string {
  if (text.length * Number(times) > MAX_STRING_CHARACTERS) {
    throw new KindlingError(
      `A text of over ${MAX_STRING_CHARACTERS.toLocaleString('en')} characters cannot be made. Check the count.`,
    );
  }
  return text.repeat(Math.max(0, Number(times)));
}

function pad(side: 'left' | 'right'): Definition {
  const run = (text: string, length: Long, filler = ' '): string => {
    const missing = Number(length) - lengthOf(text);
    if (missing <= 0 || filler === '') return cut(text, 0, Math.max(0, Number(length)));
    const padding = cut(repeat(filler, Math.ceil(missing / lengthOf(filler))), 0, missing);
    return side === 'left' ? padding + text : text + padding;
  };
  return fixed([STRING, LONG, STRING], STRING, run, { ...MAY_FAIL, optional: 1 });
}

function trim(text: string, unwanted: string, left: boolean, right: boolean): string {
  const characters = charactersOf(text);
  let [start, end] = [0, characters.length];
  while (left && start < end && unwanted.includes(characters[start])) start++;
  while (right && start < end && unwanted.includes(characters[end - 1])) end--;
  return cut(text, start, end);
}

/** With two arguments, the characters to remove come first. */
function trimSides(left: boolean, right: boolean): Definition {
  const run = (first: string, second?: string): string =>
    trim(second ?? first, second === undefined ? ' ' : first, left, right);
  return fixed([STRING, STRING], STRING, run, { optional: 1 });
}

function initcap(text: string): string {
  return text.toLowerCase().replace(/(?<=^| )[^ ]/gu, (first) => first.toUpperCase());
}

function translate(text: string, from: string, to: string): string {
  const [sources, targets] = [Array.from(from), Array.from(to)];
  return Array.from(text, (character) =>
    sources.includes(character) ? (targets[sources.indexOf(character)] ?? '') : character,
  ).join('');
}

function substringIndex(text: string, delimiter: string, count: Long): string {
  if (delimiter === '' || count === 0) return '';
  const parts = text.split(delimiter);
  return (count > 0 ? parts.slice(0, Number(count)) : parts.slice(Number(count))).join(delimiter);
}

function splitPart(text: string, delimiter: string, part: Long): string {
  if (part === 0) throw new KindlingError('split_part counts from 1, or from -1 at the end, but it was given 0.');
  return (delimiter === '' ? [text] : text.split(delimiter)).at(part > 0 ? Number(part) - 1 : Number(part)) ?? '';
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

export function reverseText(text: string): string {
  return Array.from(text).reverse().join('');
}

function joinNonNull(separator: string | null, ...parts: (string | string[] | null)[]): Value {
  return separator === null
    ? null
    : parts
        .flat()
        .filter((part) => part !== null)
        .join(separator);
}

function textTest(test: (text: string, part: string) => boolean): Definition {
  return fixed([STRING, STRING], BOOLEAN, test);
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
  'length len char_length character_length': entry(
    'column',
    'The length of the text, in characters.',
    fixed([STRING], LONG, lengthOf),
  ),
  octet_length: entry(
    'column',
    'The length of the text, in bytes of UTF-8.',
    fixed([STRING], LONG, (text: string) => new TextEncoder().encode(text).length),
  ),
  'substring substr': entry(
    'column, start, length?',
    'A part of the text. `start` counts from 1, or from -1 at the end.',
    fixed([STRING, LONG, LONG], STRING, substring, { optional: 1 }),
  ),
  left: entry(
    'column, length',
    'The first characters of the text.',
    fixed([STRING, LONG], STRING, (text: string, length: Long) => substring(text, 1, length)),
  ),
  right: entry(
    'column, length',
    'The last characters of the text.',
    fixed([STRING, LONG], STRING, (text: string, length: Long) => (length > 0 ? substring(text, -length) : '')),
  ),
  substring_index: entry(
    'column, delimiter: string, count',
    'The text before the `count`th delimiter, or for a negative count, after it from the end.',
    fixed([STRING, STRING, LONG], STRING, substringIndex),
  ),
  split_part: entry(
    'column, delimiter: string, part',
    'One part of the text between separators, counting from 1, or from the end if negative.',
    fixed([STRING, STRING, LONG], STRING, splitPart, MAY_FAIL),
  ),
  trim: entry('column', 'Removes spaces from both ends.', trimSides(true, true)),
  ltrim: entry('column', 'The text without the spaces at its start.', trimSides(true, false)),
  rtrim: entry('column', 'The text without the spaces at its end.', trimSides(false, true)),
  btrim: entry(
    'column, characters?: string',
    'Removes spaces, or any of these characters, from both ends.',
    fixed([STRING, STRING], STRING, (text: string, unwanted = ' ') => trim(text, unwanted, true, true), {
      optional: 1,
    }),
  ),
  lpad: entry('column, length, filler?: string', 'The text padded at its start, or cut, to this length.', pad('left')),
  rpad: entry('column, length, filler?: string', 'The text padded at its end, or cut, to this length.', pad('right')),
  repeat: entry('column, times', 'The text, that many times.', fixed([STRING, LONG], STRING, repeat, MAY_FAIL)),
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
  'locate position': entry(
    'part: string, column, from: number = 1',
    'Like `instr`, with the part first.',
    fixed([STRING, STRING, LONG], LONG, locate, { optional: 1 }),
  ),
  instr: entry(
    'column, part: string',
    'The position of a part, counting from 1, or 0 if it is not there.',
    fixed([STRING, STRING], LONG, (text: string, sought: string) => locate(sought, text)),
  ),
  contains: entry(
    'column, part',
    'Whether the text has the part.',
    textTest((text, part) => text.includes(part)),
  ),
  startswith: entry(
    'column, prefix',
    'Whether the text starts with the prefix.',
    textTest((text, part) => text.startsWith(part)),
  ),
  endswith: entry(
    'column, suffix',
    'Whether the text ends with the suffix.',
    textTest((text, part) => text.endsWith(part)),
  ),
  ascii: entry(
    'column',
    'The code point of the first character.',
    fixed([STRING], LONG, (text: string) => text.codePointAt(0) ?? 0),
  ),
  'chr char': entry(
    'code',
    'The character with this code, modulo 256.',
    fixed([LONG], STRING, (code: Long) => (code < 0 ? '' : String.fromCharCode(Number(BigInt(code) % 256n)))),
  ),
  levenshtein: entry('a, b', 'The edit distance.', fixed([STRING, STRING], LONG, levenshtein)),
  'format_string printf': entry(
    'format: string, ...columns',
    "Fills in `%s`, `%d` and `%f`, as in `'%s: %.2f'`.",
    (types) => {
      if (types[0]?.kind !== 'string' || !types.every(isAtomic)) return undefined;
      const run = (format: string | null, ...values: Value[]): Value =>
        format && formatString(format, values, types.slice(1));
      return { params: types, returns: STRING, run, takesNulls: true, ...MAY_FAIL };
    },
  ),
  concat_ws: entry(
    'separator: string, ...columns',
    'Joins texts with a separator, leaving out nulls.',
    (types, args) => {
      const params = types.map((type, i): DataType => (type.kind === 'array' && i > 0 ? arrayOf(STRING) : STRING));
      return types.length > 0 ? fixed(params, STRING, joinNonNull, { takesNulls: true })(types, args) : undefined;
    },
  ),
};
