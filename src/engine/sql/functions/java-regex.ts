import { KindlingError } from '../../core/common/errors.ts';

// Spark's patterns are Java's. These are translated to JavaScript's, and what has no translation is refused.

/** The members of classes that Java limits to ASCII. */
const CLASSES: Record<string, string> = {
  '\\s': ' \\t-\\r',
  '\\h': '\\t\\p{Zs}',
  '\\p{Space}': ' \\t-\\r',
  '\\p{Blank}': ' \\t',
  '\\p{Lower}': 'a-z',
  '\\p{Upper}': 'A-Z',
  '\\p{Alpha}': 'a-zA-Z',
  '\\p{Digit}': '0-9',
  '\\p{Alnum}': 'a-zA-Z0-9',
  '\\p{XDigit}': '0-9a-fA-F',
  '\\p{Punct}': '!-\\/:-@\\[-`\\{-~',
  '\\p{Print}': ' -~',
  '\\p{Graph}': '!-~',
};

const END_OF_TEXT = '(?![^])';
const BEFORE_LAST_LINE_END = `(?=(?:\\r?\\n)?${END_OF_TEXT})`;
const OUTSIDE_CLASSES: Record<string, string> = {
  '\\A': '(?<![^])',
  '\\z': END_OF_TEXT,
  '\\Z': BEFORE_LAST_LINE_END,
  '\\S': '[^ \\t-\\r]',
  ']': '\\]',
  '}': '\\}',
};

const TOKENS = /\\Q[^]*?(?:\\E|$)|\\[pPxu]\{[^}]*\}|\\[^]|\{\d+(?:,\d*)?\}|\[\^?\]?|&&|[^]/gu;

export function escapeForRegex(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);
}

function translateEscape(token: string): string {
  if (token.startsWith('\\Q')) return escapeForRegex(token.slice(2).replace(/\\E$/, ''));
  if (token.startsWith('\\x{')) return `\\u${token.slice(2)}`;
  return /^\\[a-zA-Z\d]/.test(token) ? token : escapeForRegex(token.slice(1));
}

function translate(pattern: string, isMultiline: boolean): string {
  let inClass = false;
  let previous = '';
  return pattern.replace(TOKENS, (token, offset: number) => {
    const followsClassEscape = /^\\[dwsDWShpP]/.test(previous);
    previous = token;
    if (Object.hasOwn(CLASSES, token)) return inClass ? CLASSES[token] : `[${CLASSES[token]}]`;
    if (!inClass && Object.hasOwn(OUTSIDE_CLASSES, token)) return OUTSIDE_CLASSES[token];
    if (token[0] === '\\' && token.length > 1) return translateEscape(token);
    if (inClass) {
      if (token[0] === '[' || token === '&&') throw new SyntaxError('nested character classes are not supported');
      inClass = token !== ']';
      const isLiteralDash =
        token === '-' && (followsClassEscape || /^\\[dwsDWS]/.test(pattern.slice(offset + 1, offset + 3)));
      return isLiteralDash ? '\\-' : token;
    }
    inClass = token[0] === '[';
    if (inClass) return token.replace(']', '\\]');
    return token === '$' && !isMultiline ? BEFORE_LAST_LINE_END : token;
  });
}

/** A global regular expression for a pattern in Java's syntax. Flags such as `(?i)` may come first. */
export function javaRegex(pattern: string): RegExp {
  const [prefix, flags] = /^\(\?([imsu]+)\)/.exec(pattern) ?? ['', ''];
  try {
    return new RegExp(
      translate(pattern.slice(prefix.length), flags.includes('m')),
      [...new Set(`gu${flags}`)].join(''),
    );
  } catch (error) {
    const cause = (error as Error).message.split(': ').at(-1)!.toLowerCase();
    throw new KindlingError(
      `The regular expression "${pattern}" cannot be used: ${cause}. Escape a literal character with a backslash.`,
    );
  }
}
