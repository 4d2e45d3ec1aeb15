import { flagsOf } from '../documents.ts';
import { fail, UnsupportedError } from './errors.ts';
import { asText } from './operands.ts';

/** What the server's PCRE means by these, where JavaScript differs. */
const SPACES = '\\t-\\r ';
const END = '(?=\\n?(?![^]))';
const ESCAPES: Record<string, string> = { A: '(?<![^])', z: '(?![^])', Z: END, s: `[${SPACES}]`, S: `[^${SPACES}]` };

/** An escape, a class of characters, a counted repeat, or one character. */
const TOKEN = /\\[pP]\{\w+\}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|./gsu;

/** JavaScript's Unicode mode refuses needless escapes, such as `\-`, which PCRE allows. */
function translateEscape(escape: string): string {
  return /^\\[a-z\d]/i.test(escape) ? escape : `\\u{${escape.codePointAt(1)!.toString(16)}}`;
}

function translate(source: string, flags: string): string {
  return source.replace(TOKEN, (token) => {
    if (token.length > 1 && token[0] === '\\') return ESCAPES[token[1]] ?? translateEscape(token);
    if (token[0] === '[')
      return token.replace(/\\./gsu, (escape) => (escape === '\\s' ? SPACES : translateEscape(escape)));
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
    throw new UnsupportedError(`the pattern /${text}/ of ${name}`, 'Write it as a JavaScript RegExp with the u flag.');
  }
}
