import { KindlingError } from '../../core/common/errors.ts';
import { arrayOf, BOOLEAN, LONG, STRING } from '../../data/columns/data-types.ts';
import type { Long } from '../../data/columns/values.ts';
import { fixed, memoizeLast, MAY_FAIL, type Definition, type Definitions, type Run } from './definition.ts';
import { entry } from './entry.ts';
import { escapeForRegex, javaRegex } from './java-regex.ts';

/** The segments between a LIKE pattern's `%` signs, as regular expressions of fixed length. */
function likeSegments(pattern: string, escape: string): string[] {
  const segments = [''];
  const characters = Array.from(pattern);
  for (let i = 0; i < characters.length; i++) {
    const character = characters[i];
    if (character === escape && !['%', '_', escape].includes(characters[++i])) {
      throw new KindlingError(`In the LIKE pattern '${pattern}', ${escape} must be followed by %, _ or itself.`);
    }
    if (character === '%' && character !== escape) segments.push('');
    else
      segments[segments.length - 1] +=
        character === '_' && character !== escape ? '[^]' : escapeForRegex(characters[i]);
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
    let escapeCharacter = '\\';
    const matcherFor = memoizeLast((pattern) => likeMatcher(fold(pattern), escapeCharacter));
    const run = (text: string, pattern: string, escape = '\\'): boolean => {
      escapeCharacter = escape;
      return matcherFor(pattern)(fold(text));
    };
    const risk = args[1]?.kind === 'constant' ? 'safe' : 'may fail';
    return fixed([STRING, STRING, STRING], BOOLEAN, run, { optional: 1, risk })(types, args);
  };
}

/** A function of a text and a pattern. Each use has its own compiled pattern. */
function withRegex(define: (regexFor: (pattern: string) => RegExp) => Definition): Definition {
  return (types, args) => define(memoizeLast(javaRegex))(types, args);
}

function groupOf(match: RegExpMatchArray, group: Long): string {
  if (group >= 0 && group < match.length) return match[Number(group)] ?? '';
  throw new KindlingError(
    `The regular expression has no group ${group}, only ${match.length - 1}. Put a part in parentheses, or ask for group 0.`,
  );
}

function firstMatch(regex: RegExp, text: string): RegExpExecArray | null {
  regex.lastIndex = 0;
  return regex.exec(text);
}

function allMatches(regex: RegExp, text: string): RegExpExecArray[] {
  regex.lastIndex = 0;
  return [...text.matchAll(regex)];
}

/** Literal text, or a group by its number or name. */
type Replacement = (string | { group: string })[];

/** In Java a backslash escapes, and `$0` is the whole match. */
function parseReplacement(replacement: string): Replacement {
  return Array.from(replacement.matchAll(/\\([^])|\$(\d+)|\$\{(\w+)\}|[^]/g), ([token, escaped, number, name]) => {
    if (token === '$')
      throw new KindlingError('A $ in a replacement must name a group. Write \\$ for the sign itself.');
    return (number ?? name) === undefined ? (escaped ?? token) : { group: number ?? name };
  });
}

/** As in Java, `$12` is group 1 and then a 2, unless there are twelve groups. */
function referenceText(match: RegExpExecArray, group: string): string {
  if (match.groups && group in match.groups) return match.groups[group] ?? '';
  let digits = group.length;
  while (digits > 1 && Number(group.slice(0, digits)) >= match.length) digits--;
  return groupOf(match, Number(group.slice(0, digits))) + group.slice(digits);
}

function replaceAll(text: string, regex: RegExp, replacement: Replacement): string {
  let [result, start] = ['', 0];
  for (const match of allMatches(regex, text)) {
    result += text.slice(start, match.index);
    for (const part of replacement) result += typeof part === 'string' ? part : referenceText(match, part.group);
    start = match.index + match[0].length;
  }
  return result + text.slice(start);
}

function split(text: string, regex: RegExp, limit: Long): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const match of allMatches(regex, text)) {
    if (parts.length + 1 === limit) break;
    if (match[0] === '' && match.index === 0) continue;
    // The empty pattern splits into characters, with no empty one at the end.
    if (regex.source === '(?:)' && match.index === text.length) break;
    parts.push(text.slice(start, match.index));
    start = match.index + match[0].length;
  }
  return [...parts, text.slice(start)];
}

const WITH_OPTIONAL = { ...MAY_FAIL, optional: 1 };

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
    withRegex((regexFor) =>
      fixed(
        [STRING, STRING],
        BOOLEAN,
        (text: string, pattern: string) => text.search(regexFor(pattern)) >= 0,
        MAY_FAIL,
      ),
    ),
  ),
  regexp_extract: entry(
    'column, pattern: pattern, group?: number',
    'A group of the first match, by default group 1, or empty text.',
    withRegex((regexFor) => {
      const run: Run = (text: string, pattern: string, group: Long = 1) => {
        const match = firstMatch(regexFor(pattern), text);
        return match ? groupOf(match, group) : '';
      };
      return fixed([STRING, STRING, LONG], STRING, run, WITH_OPTIONAL);
    }),
  ),
  regexp_extract_all: entry(
    'column, pattern: pattern, group?: number',
    'An array with a group of every match.',
    withRegex((regexFor) => {
      const run: Run = (text: string, pattern: string, group: Long = 1) =>
        allMatches(regexFor(pattern), text).map((match) => groupOf(match, group));
      return fixed([STRING, STRING, LONG], arrayOf(STRING), run, WITH_OPTIONAL);
    }),
  ),
  regexp_count: entry(
    'column, pattern: pattern',
    'How many times the pattern matches.',
    withRegex((regexFor) =>
      fixed(
        [STRING, STRING],
        LONG,
        (text: string, pattern: string) => allMatches(regexFor(pattern), text).length,
        MAY_FAIL,
      ),
    ),
  ),
  regexp_replace: entry(
    'column, pattern: pattern, replacement: string',
    'Replaces every match. `$1` stands for a group.',
    withRegex((regexFor) => {
      const replacementFor = memoizeLast(parseReplacement);
      const run: Run = (text: string, pattern: string, replacement: string) =>
        replaceAll(text, regexFor(pattern), replacementFor(replacement));
      return fixed([STRING, STRING, STRING], STRING, run, MAY_FAIL);
    }),
  ),
  split: entry(
    'column, pattern: pattern, limit?: number',
    "Splits at a regular expression, so a bar must be escaped: `F.split('genres', /\\|/)`.",
    withRegex((regexFor) => {
      const run: Run = (text: string, pattern: string, limit: Long = -1) => split(text, regexFor(pattern), limit);
      return fixed([STRING, STRING, LONG], arrayOf(STRING), run, WITH_OPTIONAL);
    }),
  ),
};
