import { KindlingError } from '../../core/common/errors.ts';
import { arrayOf, BOOLEAN, INT, STRING } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { codeSource } from '../formats/character-sets.ts';
import { javaRegex, type JavaRegex } from '../formats/java-regex.ts';
import {
  allMatches,
  firstMatch,
  groupOf,
  parseReplacement,
  replaceAll,
  split,
  wellFormed,
} from '../formats/regex-matches.ts';
import { fixed, memoizeLast, MAY_FAIL, type Definition, type Definitions } from './definition.ts';
import { entry } from './entry.ts';

/** The segments between a LIKE pattern's `%` signs, as regular expressions of fixed length. */
function likeSegments(pattern: string, escape: string): string[] {
  if (escape.length !== 1) throw new KindlingError(`The escape of LIKE must be one character, but it is '${escape}'.`);
  const segments = [''];
  const characters = Array.from(pattern);
  for (let i = 0; i < characters.length; i++) {
    const isEscaped = characters[i] === escape;
    const character = characters[isEscaped ? ++i : i];
    if (isEscaped && !['%', '_', escape].includes(character)) {
      throw new KindlingError(`In the LIKE pattern '${pattern}', ${escape} must be followed by %, _ or itself.`);
    }
    if (character === '%' && !isEscaped) segments.push('');
    else
      segments[segments.length - 1] += character === '_' && !isEscaped ? '[^]' : codeSource(character.codePointAt(0)!);
  }
  return segments;
}

/** Finds each segment in turn, so that no pattern can cause catastrophic backtracking. */
function likeMatcher(pattern: string, escape: string): (text: string) => boolean {
  const regexes = likeSegments(pattern, escape).map(
    (segment, i, all) => new RegExp(i === all.length - 1 ? `${segment}$` : segment, i === 0 ? 'uy' : 'ug'),
  );
  return (text) => {
    let position = 0;
    for (const regex of regexes) {
      regex.lastIndex = position;
      if (!regex.test(text)) return false;
      position = regex.lastIndex;
    }
    return true;
  };
}

function like(fold: (text: string) => string): Definition {
  return (types, args) => {
    const matchersFor = memoizeLast((escape) => memoizeLast((pattern) => likeMatcher(fold(pattern), escape)));
    const run = (text: string, pattern: string, escape = '\\'): boolean => matchersFor(escape)(pattern)(fold(text));
    const risk = args.slice(1).every((arg) => arg.kind === 'constant') ? 'safe' : 'may fail';
    return fixed([STRING, STRING, STRING], BOOLEAN, run, { optional: 1, risk })(types, args);
  };
}

/** A function of a text, a pattern and perhaps a number. Each use has its own compiled pattern. */
function matching(
  returns: DataType,
  run: (regex: JavaRegex, text: string, number?: number) => Value,
  takesNumber = false,
): Definition {
  return (types, args) => {
    const regexFor = memoizeLast(javaRegex);
    return fixed(
      takesNumber ? [STRING, STRING, INT] : [STRING, STRING],
      returns,
      (text: string, pattern: string, number?: number) => run(regexFor(pattern), text, number),
      { ...MAY_FAIL, optional: Number(takesNumber) },
    )(types, args);
  };
}

function extract(regex: JavaRegex, text: string, group = 1): string {
  const match = firstMatch(regex, text);
  return match ? groupOf(regex, match, group) : '';
}

function extractAll(regex: JavaRegex, text: string, group = 1): string[] {
  return allMatches(regex, text).map((match) => groupOf(regex, match, group));
}

const replacing: Definition = (types, args) => {
  const preparedFor = memoizeLast((pattern) => {
    const regex = javaRegex(pattern);
    return { regex, replacementFor: memoizeLast((replacement) => parseReplacement(replacement, regex)) };
  });
  const run = (text: string, pattern: string, replacement: string, position = 1): string => {
    if (position < 1) throw new KindlingError(`regexp_replace counts positions from 1, but it was given ${position}.`);
    const { regex, replacementFor } = preparedFor(pattern);
    if (position > 1 && position > text.length) return text;
    const rest = replaceAll(regex, text.slice(position - 1), () => replacementFor(replacement));
    return wellFormed(text.slice(0, position - 1) + rest);
  };
  return fixed([STRING, STRING, STRING, INT], STRING, run, { ...MAY_FAIL, optional: 1 })(types, args);
};

export const PATTERN_FUNCTIONS: Definitions = {
  like: entry(
    'column, pattern, escape?',
    'Whether the text fits a pattern in which `%` is any text and `_` any character.',
    like((text) => text),
  ),
  ilike: entry(
    'column, pattern, escape?',
    'As `like`, in either case.',
    like((text) => text.toLowerCase()),
  ),
  'rlike regexp regexp_like': entry(
    'column, pattern: pattern',
    'Whether a regular expression matches anywhere in the text.',
    matching(BOOLEAN, ({ regex }, text) => text.search(regex) >= 0),
  ),
  regexp_extract: entry(
    'column, pattern: pattern, group?: number',
    'A group of the first match, by default group 1, or empty text.',
    matching(STRING, extract, true),
  ),
  regexp_extract_all: entry(
    'column, pattern: pattern, group?: number',
    'An array with a group of every match.',
    matching(arrayOf(STRING), extractAll, true),
  ),
  regexp_substr: entry(
    'column, pattern: pattern',
    'The first match, or null if there is none or it is empty.',
    matching(STRING, (regex, text) => extract(regex, text, 0) || null),
  ),
  regexp_instr: entry(
    'column, pattern: pattern, group?: number',
    'Where the first match starts, from 1, or 0. As in Spark, the group makes no difference.',
    matching(INT, ({ regex }, text) => text.search(regex) + 1, true),
  ),
  regexp_count: entry(
    'column, pattern: pattern',
    'How many times the pattern matches.',
    matching(INT, (regex, text) => allMatches(regex, text).length),
  ),
  regexp_replace: entry(
    'column, pattern: pattern, replacement: string, from?: number',
    'Replaces every match. `$1` stands for a group.',
    replacing,
  ),
  split: entry(
    'column, pattern: pattern, limit?: number',
    "Splits at a regular expression, so a bar must be escaped: `F.split('genres', /\\|/)`.",
    matching(arrayOf(STRING), (regex, text, limit = -1) => split(regex, text, limit), true),
  ),
};
