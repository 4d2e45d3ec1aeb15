// Finding, replacing and splitting, as Java's `Matcher` does.
import { KindlingError } from '../../core/common/errors.ts';
import type { JavaRegex } from './java-regex.ts';
import { unsupportedInRegex } from './regex-reader.ts';

const LONE_SURROGATE = /\p{Surrogate}/gu;

/** Java writes a question mark for half of a surrogate pair. */
export function wellFormed(text: string): string {
  return text.isWellFormed() ? text : text.replace(LONE_SURROGATE, '?');
}

export function firstMatch({ regex }: JavaRegex, text: string): RegExpExecArray | null {
  regex.lastIndex = 0;
  return regex.exec(text);
}

export function allMatches({ regex }: JavaRegex, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  let unpaired: { text: string; regex: RegExp } | undefined;
  regex.lastIndex = 0;
  for (let match = regex.exec(text); match; match = regex.exec(text)) {
    matches.push(match);
    if (match[0] !== '') continue;
    const isBeforePair = text.codePointAt(match.index)! > 0xffff;
    regex.lastIndex = match.index + (isBeforePair ? 2 : 1);
    if (!isBeforePair) continue;
    // After an empty match Java moves on by one UTF-16 unit, and may find another between the halves of a character.
    unpaired ??= { text: text.replace(/[\uD800-\uDBFF]/g, '\uDC00'), regex: new RegExp(regex, 'uy') };
    unpaired.regex.lastIndex = match.index + 1;
    const between = unpaired.regex.exec(unpaired.text);
    if (between?.[0] === '') matches.push(between);
  }
  return matches;
}

export function groupOf({ pattern, groups }: JavaRegex, match: RegExpExecArray, group: number): string {
  if (group < 0 || group >= groups.length) {
    throw new KindlingError(
      `The regular expression has no group ${group}, only ${groups.length - 1}. Put a part in parentheses, or ask for group 0.`,
    );
  }
  const position = groups[group];
  if (position !== undefined) return match[position] ?? '';
  throw unsupportedInRegex(pattern, `reading group ${group}, which a loop, a lookaround or an atomic part may skip,`);
}

/** Literal text, or the number of a group. */
export type Replacement = (string | number)[];

/** A backslash escapes, and `$12` is group 1 and then a 2, unless there are twelve groups. */
export function parseReplacement(replacement: string, { groups, groupsByName }: JavaRegex): Replacement {
  const tokens = replacement.matchAll(/\\([^])|\$(\d+)|\$\{(\w+)\}|[^\\$]+|[^]/g);
  return Array.from(tokens).flatMap(([token, escaped, number, name]): Replacement => {
    if (token === '\\') throw new KindlingError('A replacement cannot end with a backslash. Write \\\\ for one.');
    if (token === '$' || (name && !groupsByName.has(name)))
      throw new KindlingError('A $ in a replacement must name a group. Write \\$ for the sign itself.');
    if (!number) return [name ? groupsByName.get(name)! : (escaped ?? token)];
    let digits = number.length;
    while (digits > 1 && Number(number.slice(0, digits)) >= groups.length) digits--;
    return [Number(number.slice(0, digits)), number.slice(digits)];
  });
}

/** As in Java, the replacement is read only if something matches. */
export function replaceAll(regex: JavaRegex, text: string, replacement: () => Replacement): string {
  let [result, start] = ['', 0];
  for (const match of allMatches(regex, text)) {
    result += text.slice(start, match.index);
    for (const part of replacement()) result += typeof part === 'string' ? part : groupOf(regex, match, part);
    start = match.index + match[0].length;
  }
  return result + text.slice(start);
}

/** Into at most `limit` parts, if that is positive. */
export function split(regex: JavaRegex, text: string, limit: number): string[] {
  if (regex.pattern === '' && text !== '') {
    const characters = Array.from(text);
    return limit > 0 && limit < characters.length
      ? [...characters.splice(0, limit - 1), characters.join('')]
      : characters;
  }
  const parts: string[] = [];
  let start = 0;
  for (const match of allMatches(regex, text)) {
    if (parts.length + 1 === limit) break;
    if (match[0] === '' && match.index === 0) continue;
    parts.push(wellFormed(text.slice(start, match.index)));
    start = match.index + match[0].length;
  }
  return [...parts, wellFormed(text.slice(start))];
}
