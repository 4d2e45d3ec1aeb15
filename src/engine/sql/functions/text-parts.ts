// Functions that measure, search, cut, pad and join text. Many take bytes too.
import { KindlingError } from '../../core/common/errors.ts';
import { arrayOf, BINARY, BOOLEAN, INT, NULL, STRING } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { latin1Bytes, latin1Text, utf8Bytes } from '../formats/charsets.ts';
import { charactersOf, cut, lengthOf, substring } from '../values/characters.ts';
import { ValueError } from '../values/longs.ts';
import { either, fixed, MAY_FAIL, ofKind } from './definition.ts';
import type { Definition, Definitions, Run, Traits } from './definition.ts';
import { entry, unlisted } from './entry.ts';

const MAX_STRING_CHARACTERS = 10_000_000;

/** Applies where every text argument is binary, and runs a function of text with one character for each byte. */
function ofBytes(params: DataType[], returns: DataType, run: Run, traits?: Traits): Definition {
  const asBinary = (type: DataType): DataType => (type.kind === 'string' ? BINARY : type);
  const runOnBytes = (...values: Value[]): Value => {
    const result = run(
      ...(values.map((value) => (value instanceof Uint8Array ? latin1Text(value) : value)) as never[]),
    );
    return typeof result === 'string' ? latin1Bytes(result) : result;
  };
  return (types, args) => {
    const texts = types.filter((_, i) => params[i]?.kind === 'string');
    const fits = texts.length > 0 && texts.every(({ kind }) => kind === 'binary');
    return fits ? fixed(params.map(asBinary), asBinary(returns), runOnBytes, traits)(types, args) : undefined;
  };
}

export function ofTextOrBytes(...signature: Parameters<typeof fixed>): Definition {
  return either(ofBytes(...signature), fixed(...signature));
}

function locate(sought: string | null, text: string | null, from: number | null = 1): number | null {
  if (from === null) return 0;
  if (sought === null || text === null) return null;
  if (from < 1) return 0;
  if (sought === '') return 1;
  const index = text.indexOf(sought, cut(text, 0, from - 1).length);
  return index < 0 ? 0 : lengthOf(text.slice(0, index)) + 1;
}

function repeat(text: string, times: number): string {
  if (text.length * times > MAX_STRING_CHARACTERS) {
    throw new KindlingError(
      `A text of over ${MAX_STRING_CHARACTERS.toLocaleString('en')} characters cannot be made. Check the count.`,
    );
  }
  return text.repeat(Math.max(0, times));
}

function pad(side: 'left' | 'right'): Definition {
  const paddingWith =
    (byDefault: string): Run =>
    (text: string, length: number, filler = byDefault): string => {
      const missing = length - lengthOf(text);
      if (missing <= 0 || filler === '') return cut(text, 0, Math.max(0, length));
      const padding = cut(repeat(filler, Math.ceil(missing / lengthOf(filler))), 0, missing);
      return side === 'left' ? padding + text : text + padding;
    };
  const [params, traits] = [[STRING, INT, STRING], { ...MAY_FAIL, optional: 1 }];
  return either(ofBytes(params, STRING, paddingWith('\0'), traits), fixed(params, STRING, paddingWith(' '), traits));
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

/** Delimiters that overlap each count. */
function substringIndex(text: string, delimiter: string, count: number): string {
  if (delimiter === '' || count === 0) return '';
  let index = count > 0 ? -1 : text.length;
  for (let left = Math.abs(count); left > 0; left--) {
    index = count > 0 ? text.indexOf(delimiter, index + 1) : index > 0 ? text.lastIndexOf(delimiter, index - 1) : -1;
    if (index < 0) return text;
  }
  return count > 0 ? text.slice(0, index) : text.slice(index + delimiter.length);
}

function splitPart(text: string, delimiter: string, part: number): string {
  if (part === 0) throw new KindlingError('split_part counts from 1, or from -1 at the end, but it was given 0.');
  return (delimiter === '' ? [text] : text.split(delimiter)).at(part > 0 ? part - 1 : part) ?? '';
}

function overlay(text: string, replacement: string, position: number, length = -1): string {
  const end = position + (length >= 0 ? length : lengthOf(replacement));
  return substring(text, 1, position - 1) + replacement + substring(text, end);
}

function joinNonNull(separator: string | null, ...parts: (string | string[] | null)[]): Value {
  if (separator === null) return null;
  return parts
    .flat()
    .filter((part) => part !== null)
    .join(separator);
}

function refuseChoice(position: number, count: number): never {
  throw new ValueError(`The index ${position} is outside an array of ${count} choices. elt counts from 1.`);
}

function sizeInBytes(unit: number): Definition {
  return either(
    ofKind('binary', () => fixed([BINARY], INT, (bytes: Uint8Array) => unit * bytes.length)),
    fixed([STRING], INT, (text: string) => unit * utf8Bytes(text).length),
  );
}

function textTest(test: (text: string, part: string) => boolean): Definition {
  return ofTextOrBytes([STRING, STRING], BOOLEAN, test);
}

export const TEXT_PART_FUNCTIONS: Definitions = {
  'length len char_length character_length': entry(
    'column',
    'The length of text in characters, or of binary in bytes.',
    ofTextOrBytes([STRING], INT, lengthOf),
  ),
  octet_length: entry('column', 'The length in bytes, of text as UTF-8.', sizeInBytes(1)),
  bit_length: entry('column', 'The length in bits, of text as UTF-8.', sizeInBytes(8)),
  'substring substr': entry(
    'column, start, length?',
    'A part of the text. `start` counts from 1, or from -1 at the end.',
    ofTextOrBytes([STRING, INT, INT], STRING, substring, { optional: 1 }),
  ),
  left: entry(
    'column, length',
    'The first characters of the text.',
    ofTextOrBytes([STRING, INT], STRING, (text: string, length: number) => substring(text, 1, length)),
  ),
  right: entry(
    'column, length',
    'The last characters of the text.',
    fixed([STRING, INT], STRING, (text: string, length: number) => (length > 0 ? substring(text, -length) : '')),
  ),
  substring_index: entry(
    'column, delimiter: string, count',
    'The text before the `count`th delimiter, or for a negative count, after it from the end.',
    fixed([STRING, STRING, INT], STRING, substringIndex),
  ),
  split_part: entry(
    'column, delimiter: string, part',
    'One part of the text between separators, counting from 1, or from the end if negative.',
    fixed([STRING, STRING, INT], STRING, splitPart, MAY_FAIL),
  ),
  overlay: entry(
    'column, replacement, start, length?',
    'The text with a part replaced, by default one as long as the replacement.',
    ofTextOrBytes([STRING, STRING, INT, INT], STRING, overlay, { optional: 1 }),
  ),
  trim: entry(
    'first, second?',
    'Removes spaces from both ends. Of two arguments, the first has the characters to remove.',
    trimSides(true, true),
  ),
  ltrim: entry('first, second?', 'As `trim`, at the start alone.', trimSides(true, false)),
  rtrim: entry('first, second?', 'As `trim`, at the end alone.', trimSides(false, true)),
  btrim: entry(
    'column, characters?: string',
    'Removes spaces, or any of these characters, from both ends.',
    fixed([STRING, STRING], STRING, (text: string, unwanted = ' ') => trim(text, unwanted, true, true), {
      optional: 1,
    }),
  ),
  lpad: entry('column, length, filler?: string', 'The text padded at its start, or cut, to this length.', pad('left')),
  rpad: entry('column, length, filler?: string', 'The text padded at its end, or cut, to this length.', pad('right')),
  repeat: entry('column, times', 'The text, that many times.', fixed([STRING, INT], STRING, repeat, MAY_FAIL)),
  space: entry(
    'count',
    'That many spaces.',
    fixed([INT], STRING, (count: number) => repeat(' ', count), MAY_FAIL),
  ),
  locate: entry(
    'part: string, column, from: number = 1',
    'Like `instr`, with the part first, and from a position on.',
    fixed([STRING, STRING, INT], INT, locate, { optional: 1, takesNulls: true }),
  ),
  position: entry(
    'part, column, from?',
    'Like `locate`, with the part in a column.',
    fixed([STRING, STRING, INT], INT, locate, { optional: 1, takesNulls: true }),
  ),
  instr: entry(
    'column, part: string',
    'The position of a part, counting from 1, or 0 if it is not there.',
    fixed([STRING, STRING], INT, (text: string, sought: string) => locate(sought, text)),
  ),
  find_in_set: entry(
    'column, list',
    'The position of the text in a list with commas, counting from 1, or 0.',
    fixed([STRING, STRING], INT, (text: string, list: string) => list.split(',').indexOf(text) + 1),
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
  concat_ws: entry(
    'separator: string, ...columns',
    'Joins texts with a separator, leaving out nulls.',
    (types, args) => {
      const params = types.map((type, i): DataType => (type.kind === 'array' && i > 0 ? arrayOf(STRING) : STRING));
      return types.length > 0 ? fixed(params, STRING, joinNonNull, { takesNulls: true })(types, args) : undefined;
    },
  ),
  $no_choice: unlisted(fixed([INT, INT], NULL, refuseChoice, MAY_FAIL)),
};
