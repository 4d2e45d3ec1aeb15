import { flagsOf } from '../documents.ts';
import { fail, lookUp, UnsupportedError } from './errors.ts';
import { asText } from './operands.ts';

/** What the server's PCRE means by these, where JavaScript differs. */
const SPACES = '\\t-\\r ';
const END = '(?=\\n?(?![^]))';
const ESCAPES: Record<string, string> = { A: '(?<![^])', z: '(?![^])', Z: END, s: `[${SPACES}]`, S: `[^${SPACES}]` };

const POSIX_CLASSES: Record<string, string> = {
  alnum: 'a-zA-Z\\d',
  alpha: 'a-zA-Z',
  blank: '\\t ',
  digit: '\\d',
  lower: 'a-z',
  punct: '!-\\/:-@\\[-`\\{-~',
  space: SPACES,
  upper: 'A-Z',
  word: '\\w',
  xdigit: '\\da-fA-F',
};

/** An escape, a class of characters, a counted repeat, or one character. */
const TOKEN = /\\[pP]\{\w+\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|./gsu;

/** JavaScript's Unicode mode refuses needless escapes, such as `\-`, which PCRE allows. */
function translateEscape(escape: string): string {
  if (/^\\[uv]/.test(escape)) throw new SyntaxError('PCRE has no such escape, or means another thing by it.');
  return /^\\[a-z\d]/i.test(escape) ? escape : `\\u{${escape.codePointAt(1)!.toString(16)}}`;
}

/** A hyphen after a set of characters, as in `[\w-.]`, is itself, and makes no range. */
function translateClass(token: string): string {
  if (/^\[:\^?\w+:\]$/.test(token)) throw new SyntaxError('A POSIX class belongs inside brackets.');
  return token.replace(/(\[:\^?\w+:\]|\\[dsw])(-?)|\\./gisu, (escape, set?: string, hyphen?: string) => {
    if (!set) return translateEscape(escape);
    const members = set === '\\s' ? SPACES : set[0] === '[' ? lookUp('class', POSIX_CLASSES, set.slice(2, -2)) : set;
    return hyphen ? `${members}\\-` : members;
  });
}

function translate(source: string, flags: string): string {
  if (flags.includes('i') && /\\[pP]\{L[lut]\}/.test(source))
    throw new SyntaxError('PCRE heeds the case of these even so.');
  if (/(?<!\\)\\[1-9k]/.test(source) && /\)[?*]|\|/.test(source))
    throw new SyntaxError('A reference to a group that took no part matches in JavaScript, and fails in PCRE.');
  return source.replace(TOKEN, (token) => {
    if (token.length > 1 && token[0] === '\\') return ESCAPES[token[1]] ?? translateEscape(token);
    if (token[0] === '[') return translateClass(token);
    if (token === '.') return flags.includes('s') ? '[^]' : '[^\\n]';
    if (token === '^' && flags.includes('m')) return '(?:^|(?<=\\n)(?=[^]))';
    if (token === '$') return flags.includes('m') ? '(?![^\\n])' : END;
    return '{}]'.includes(token) ? `\\${token}` : token;
  });
}

/** A RegExp that matches what the server's would: by code point, and with only `\n` as the end of a line. */
export function compilePattern(name: string, pattern: unknown, options: unknown): RegExp {
  const own = pattern instanceof RegExp ? flagsOf(pattern) : '';
  const given = options === undefined ? '' : asText(`The options of ${name}`, options);
  if (own && given) fail(`${name} has flags both in its RegExp and in its options. Keep one of the two.`);
  const text = pattern instanceof RegExp ? pattern.source : asText(name, pattern);
  const [inline = '', inlineFlags = ''] = /^\(\?([ims]+)\)/.exec(text) ?? [];
  const flags = own + given + inlineFlags;
  if (/[^imsu]/.test(flags)) throw new UnsupportedError(`the options "${flags}" of ${name}`, 'Use i, m and s.');
  try {
    return new RegExp(translate(text.slice(inline.length), flags), flags.includes('i') ? 'iu' : 'u');
  } catch {
    throw new UnsupportedError(`the pattern /${text}/ of ${name}`, 'Use only what JavaScript and PCRE have in common.');
  }
}
