// The sets of characters in Java's regular expressions, as JavaScript's patterns for one character.

/** `members` may stand between brackets. A set that needs a lookahead has only a `source`. */
export interface CharacterSet {
  source: string;
  members?: string;
}

export interface CaseRules {
  ignoresCase: boolean;
  /** Without it, only the letters of ASCII have a case. */
  unicodeCase: boolean;
  unicodeClasses: boolean;
}

export function setOf(members: string): CharacterSet {
  return { source: `[${members}]`, members };
}

export function complement({ source, members }: CharacterSet): CharacterSet {
  return { source: members === undefined ? `(?:(?!${source})[^])` : `[^${members}]` };
}

export function union(sets: CharacterSet[]): CharacterSet {
  if (sets.every(({ members }) => members !== undefined)) return setOf(sets.map(({ members }) => members).join(''));
  // A lookahead is never retried, so members that overlap cause no backtracking.
  return sets.length === 1 ? sets[0] : { source: `(?:(?=${sets.map(({ source }) => source).join('|')})[^])` };
}

export function intersection(a: CharacterSet, b: CharacterSet): CharacterSet {
  return { source: `(?:(?=${a.source})${b.source})` };
}

export function codeSource(code: number): string {
  const character = String.fromCodePoint(code);
  return /[a-z]/i.test(character) ? character : `\\u{${code.toString(16)}}`;
}

interface Cased {
  code: number;
  upper: number;
  /** The lower case of the upper case, by which Java compares letters. */
  folded: number;
}

const LAST_CASED_CODE = 0x1e943;
const CAPITAL_I_WITH_DOT = 0x130;

function casedOf(code: number): Cased {
  const single = (text: string, otherwise: number): number =>
    Array.from(text).length === 1 ? text.codePointAt(0)! : otherwise;
  const upper = single(String.fromCodePoint(code).toUpperCase(), code);
  const folded = upper === CAPITAL_I_WITH_DOT ? 0x69 : single(String.fromCodePoint(upper).toLowerCase(), upper);
  return { code, upper, folded };
}

const casedTables = new Map<number, Cased[]>();

function casedCharacters({ unicodeCase }: CaseRules): Cased[] {
  const last = unicodeCase ? LAST_CASED_CODE : 0x7f;
  if (!casedTables.has(last)) {
    const codes = Array.from({ length: last + 1 }, (_, code) => code);
    casedTables.set(last, codes.filter((code) => /\p{CWCM}/u.test(String.fromCodePoint(code))).map(casedOf));
  }
  return casedTables.get(last)!;
}

function withOtherCases(members: string, rules: CaseRules, matches: (cased: Cased) => boolean): CharacterSet {
  const others = rules.ignoresCase ? casedCharacters(rules).filter(matches) : [];
  return setOf(members + others.map(({ code }) => codeSource(code)).join(''));
}

export function singleSet(code: number, rules: CaseRules): CharacterSet {
  const { upper, folded } = casedOf(code);
  const hasCase = upper !== folded && (rules.unicodeCase || code < 0x80);
  return withOtherCases(codeSource(code), rules, (other) => hasCase && other.folded === folded);
}

export function rangeSet(first: number, last: number, rules: CaseRules): CharacterSet {
  const isInside = (code: number): boolean => code >= first && code <= last;
  const members = `${codeSource(first)}-${codeSource(last)}`;
  return withOtherCases(members, rules, ({ upper, folded }) => isInside(upper) || isInside(folded));
}

const UNICODE_WORD = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}';
const ANY_CASE = '\\p{Lowercase}\\p{Uppercase}\\p{Lt}';

/** By name: the members within ASCII, and those under the flag `U` where it has a translation. */
const POSIX_CLASSES = new Map<string, [ascii: string, unicode?: string]>([
  ['Lower', ['a-z', '\\p{Lowercase}']],
  ['Upper', ['A-Z', '\\p{Uppercase}']],
  ['ASCII', ['\\x00-\\x7f', '\\x00-\\x7f']],
  ['Alpha', ['a-zA-Z', '\\p{Alphabetic}']],
  ['Digit', ['0-9', '\\p{Nd}']],
  ['Alnum', ['a-zA-Z0-9', '\\p{Alphabetic}\\p{Nd}']],
  ['Punct', ['!-\\/:-@\\[-`\\{-~', '\\p{P}']],
  ['Graph', ['!-~']],
  ['Print', [' -~']],
  ['Blank', [' \\t', '\\t\\p{Zs}']],
  ['Cntrl', ['\\x00-\\x1f\\x7f', '\\p{Cc}']],
  ['XDigit', ['0-9a-fA-F', '\\p{Nd}\\p{Hex_Digit}']],
  ['Space', [' \\t-\\r', '\\p{White_Space}']],
]);

/** Those written `\p{IsLetter}`, in any case, and those named after the methods of Java's `Character`. */
const PROPERTIES = new Map(
  Object.entries({
    'isalphabetic isalpha javaalphabetic': '\\p{Alphabetic}',
    'isideographic javaideographic': '\\p{Ideographic}',
    'isletter javaletter': '\\p{L}',
    'islowercase islower javalowercase': '\\p{Lowercase}',
    'isuppercase isupper javauppercase': '\\p{Uppercase}',
    'istitlecase javatitlecase': '\\p{Lt}',
    'ispunctuation ispunct': '\\p{P}',
    'iscontrol iscntrl javaisocontrol': '\\p{Cc}',
    'iswhite_space iswhitespace isspace': '\\p{White_Space}',
    'isdigit javadigit': '\\p{Nd}',
    'ishex_digit ishexdigit isxdigit': '\\p{Nd}\\p{Hex_Digit}',
    'isassigned javadefined': '\\p{Assigned}',
    isalnum: '\\p{Alphabetic}\\p{Nd}',
    isword: UNICODE_WORD,
    javaletterordigit: '\\p{L}\\p{Nd}',
    javaspacechar: '\\p{Z}',
    javawhitespace: '\\t-\\r\\x1c-\\x20\\u1680\\u2000-\\u2006\\u2008-\\u200a\\u2028\\u2029\\u205f\\u3000',
  }).flatMap(([names, members]) => names.split(' ').map((name) => [name, members])),
);

function ifKnown(members: string): string | undefined {
  try {
    return new RegExp(members, 'u').source;
  } catch {
    return undefined;
  }
}

function propertyMembers(name: string, { unicodeClasses }: CaseRules): string | undefined {
  if (POSIX_CLASSES.has(name)) return POSIX_CLASSES.get(name)![Number(unicodeClasses)];
  const category = /^(?:Is|gc=|general_category=)?([A-Z][a-z]?|LC)$/.exec(name)?.[1];
  const script = /^(?:Is|sc=|[sS]cript=)(\w+)$/.exec(name)?.[1].toLowerCase();
  return (
    (category && ifKnown(`\\p{${category}}`)) ??
    PROPERTIES.get(name.toLowerCase()) ??
    (script && ifKnown(`\\p{Script=${script.replace(/(?<=^|_)./g, (first) => first.toUpperCase())}}`))
  );
}

/** The set `\p{name}`, or undefined if it has no translation. */
export function propertySet(name: string, rules: CaseRules): CharacterSet | undefined {
  const members = propertyMembers(name, rules);
  if (members === undefined) return undefined;
  if (!rules.ignoresCase) return setOf(members);
  if (members === 'a-z' || members === 'A-Z') return setOf('a-zA-Z');
  if (/^\\p\{L[lut]\}$/.test(members)) return setOf('\\p{LC}');
  return setOf(/^\\p\{(Lower|Upper)case\}$/.test(members) ? ANY_CASE : members);
}

const ESCAPED_CLASSES: Record<string, [ascii: string, unicode?: string]> = {
  d: ['0-9', '\\p{Nd}'],
  s: [' \\t-\\r', '\\p{White_Space}'],
  w: ['a-zA-Z0-9_', UNICODE_WORD],
  h: ['\\t\\u180e\\p{Zs}'],
  v: ['\\n-\\r\\x85\\u2028\\u2029'],
};

/** The set of an escape such as `\d` or `\W`. */
export function escapedSet(letter: string, { unicodeClasses }: CaseRules): CharacterSet {
  const [ascii, unicode = ascii] = ESCAPED_CLASSES[letter.toLowerCase()];
  const set = setOf(unicodeClasses ? unicode : ascii);
  return letter === letter.toLowerCase() ? set : complement(set);
}
