import { compareText } from '../../../engine/data/columns/compare.ts';
import type { Document } from '../backend.ts';
import { isInt32, isNumeric } from '../documents.ts';
import { numberToText } from './conversion-operators.ts';
import { fail } from './errors.ts';
import { asInt32, asInteger, asNumeric, asText } from './operands.ts';
import { compilePattern } from './patterns.ts';
import type { ExpressionOperator } from './scope.ts';
import { ANY, named, nullable, positional } from './signatures.ts';
import { isNullish } from './values.ts';

const WHITESPACE = '\0\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a';

const encoder = new TextEncoder();

/** The older operators take a number or a date as its text, a double with six digits, and null as no text. */
function coerced(name: string, value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (!isNumeric(value)) return asText(name, value ?? '');
  if (typeof value === 'bigint' || isInt32(value)) return String(value);
  return numberToText(Number(value.toPrecision(6)), 6)
    .replace('Infinity', 'inf')
    .replace('NaN', 'nan');
}

/** MongoDB changes the case of ASCII letters alone. */
function upperCase(text: string): string {
  return text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
}

function trimming(left: boolean, right: boolean): ExpressionOperator {
  return named('input chars?', (values, name) => {
    if (isNullish(values.input)) return null;
    const points = Array.from(asText(name, values.input));
    const chars = 'chars' in values ? values.chars : WHITESPACE;
    if (isNullish(chars)) return null;
    const trimmed = new Set(asText(name, chars));
    const isKept = (point: string): boolean => !trimmed.has(point);
    if (!points.some(isKept)) return '';
    return points
      .slice(left ? points.findIndex(isKept) : 0, right ? points.findLastIndex(isKept) + 1 : undefined)
      .join('');
  });
}

function replacing(method: 'replace' | 'replaceAll'): ExpressionOperator {
  return named('input find replacement', (values, name) => {
    const texts = [values.input, values.find, values.replacement].map((value) =>
      isNullish(value) ? null : asText(name, value),
    );
    const [input, find, replacement] = texts;
    if (input === null || find === null || replacement === null) return null;
    if (find === '' && method === 'replaceAll' && replacement !== '' && /\P{ASCII}/u.test(input)) {
      fail('$replaceAll with nothing to find would cut a character in two.');
    }
    return input[method](find, () => replacement);
  });
}

function searching(conclude: (matches: Generator<Document>) => unknown): ExpressionOperator {
  function* search(input: string, pattern: RegExp): Generator<Document> {
    let [offset, idx] = [0, 0];
    for (const { 0: match, index, ...groups } of input.matchAll(pattern)) {
      if (index > 0 && index === input.length) return;
      idx += Array.from(input.slice(offset, index)).length;
      offset = index;
      const captures = Object.entries(groups)
        .filter(([key]) => /^\d/.test(key))
        .map(([, text]) => text ?? null);
      yield { match, idx, captures };
    }
  }
  return (operand, compile, name) => {
    let last: { regex: unknown; options: unknown; pattern: RegExp } | undefined;
    return named('input regex options?', ({ input, regex, options }) => {
      if (!isNullish(regex) && (last?.regex !== regex || last.options !== options)) {
        const { source, flags } = compilePattern(name, regex, options ?? undefined);
        last = { regex, options, pattern: new RegExp(source, `${flags}g`) };
      }
      const text = asText(name, input ?? '');
      return conclude(search(text, isNullish(input) || isNullish(regex) ? /(?!)/g : last!.pattern));
    })(operand, compile, name);
  };
}

const substrBytes = positional(3, ([value, first, count], name) => {
  const bytes = encoder.encode(coerced(name, value));
  const [start, length] = [first, count].map((bound) => asInteger(name, Math.trunc(Number(asNumeric(name, bound)))));
  if (start < 0) fail(`${name} cannot start at ${start}.`);
  const end = length < 0 ? bytes.length : start + length;
  if ([start, end].some((i) => bytes[i] >> 6 === 2)) fail(`${name} would cut a character in two. Use $substrCP.`);
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes.subarray(start, end));
});

export const TEXT_OPERATORS: Record<string, ExpressionOperator> = {
  $concat: positional(ANY, (values, name) =>
    values.some((value) => isNullish(value) || asText(name, value) === null) ? null : values.join(''),
  ),
  $toUpper: positional(1, ([value], name) => upperCase(coerced(name, value))),
  $toLower: positional(1, ([value], name) =>
    coerced(name, value).replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  ),
  $strcasecmp: positional(2, ([a, b], name) =>
    Math.sign(compareText(upperCase(coerced(name, a)), upperCase(coerced(name, b)))),
  ),
  $strLenCP: positional(1, ([value], name) => Array.from(asText(name, value)).length),
  $strLenBytes: positional(1, ([value], name) => encoder.encode(asText(name, value)).length),
  $substr: substrBytes,
  $substrBytes: substrBytes,
  $substrCP: positional(3, ([value, first, count], name) => {
    const start = asInt32(name, first, 0);
    return Array.from(coerced(name, value))
      .slice(start, start + asInt32(name, count, 0))
      .join('');
  }),
  $indexOfCP: positional([2, 4], ([value, wanted, ...bounds], name) => {
    if (isNullish(value)) return null;
    const [points, part] = [Array.from(asText(name, value)), asText(name, wanted)];
    const [start = 0, end = Infinity] = bounds.map((bound) => asInt32(name, bound, 0));
    const text = points.slice(start).join('');
    const offset = text.indexOf(part);
    const index = start + Array.from(text.slice(0, offset)).length;
    const isInside = index < Math.min(end, points.length) || (index === 0 && points.length === 0);
    return offset >= 0 && isInside ? index : -1;
  }),
  $indexOfBytes: positional([2, 4], ([value, wanted, ...bounds], name) => {
    if (isNullish(value)) return null;
    const [bytes, part] = [value, wanted].map((text) => new TextEncoder().encode(asText(name, text)));
    const [start = 0, end = Infinity] = bounds.map((bound) => asInt32(name, bound, 0));
    for (let at = start; at + part.length <= Math.min(end, bytes.length); at++)
      if (part.every((byte, i) => bytes[at + i] === byte)) return at;
    return -1;
  }),
  $split: nullable(2, ([value, separator], name) =>
    asText(name, value).split(asText(name, separator) || fail('The separator of $split cannot be empty.')),
  ),
  $trim: trimming(true, true),
  $ltrim: trimming(true, false),
  $rtrim: trimming(false, true),
  $replaceOne: replacing('replace'),
  $replaceAll: replacing('replaceAll'),
  $regexMatch: searching((matches) => !matches.next().done),
  $regexFind: searching((matches) => matches.next().value ?? null),
  $regexFindAll: searching((matches) => [...matches]),
};
