import { hex } from '@scure/base';
import { BINARY, STRING } from '../../data/columns/data-types.ts';
import { javaRegex } from '../formats/java-regex.ts';
import { firstMatch, groupOf } from '../formats/regex-matches.ts';
import { parseUri, type Uri } from '../formats/uri.ts';
import { ValueError } from '../values/longs.ts';
import { valueText } from '../values/value-text.ts';
import { fixed, MAY_FAIL, memoizeLast, type Definition, type Definitions } from './definition.ts';
import { entry } from './entry.ts';

const URL_PARTS = new Map<string, (uri: Uri) => string | undefined>([
  ['PROTOCOL', (uri) => uri.scheme],
  ['AUTHORITY', (uri) => uri.authority],
  ['USERINFO', (uri) => uri.userInfo],
  ['HOST', (uri) => uri.host],
  ['PATH', (uri) => uri.path],
  ['QUERY', (uri) => uri.query],
  ['FILE', ({ path, query }) => (query === undefined ? path : `${path}?${query}`)],
  ['REF', (uri) => uri.fragment],
]);

function parsingUrl(orNull: boolean): Definition {
  return (types, args) => {
    // Spark takes the key as a regular expression.
    const regexFor = memoizeLast((key) => javaRegex(`(&|^)${key}=([^&]*)`));
    const run = (url: string, part: string, key?: string): string | null => {
      if (key !== undefined && part !== 'QUERY') return null;
      const uri = parseUri(url);
      if (!uri && !orNull)
        throw new ValueError(`'${url.slice(0, 100)}' is not a valid URL. Use try_parse_url to get null instead.`);
      const text = uri && URL_PARTS.get(part)?.(uri);
      if (text === undefined || key === undefined) return text ?? null;
      const match = firstMatch(regexFor(key), text);
      return match && groupOf(regexFor(key), match, 2);
    };
    return fixed([STRING, STRING, STRING], STRING, run, { ...MAY_FAIL, optional: 1 })(types, args);
  };
}

function urlEncode(text: string): string {
  return new URLSearchParams({ '': text }).toString().slice(1);
}

function tryUrlDecode(text: string): string | null {
  // Java reads the two characters as a number, which may have a sign.
  const plain = text.replace(/%\+(?=[\da-f])|%-(?=0)/gi, '%0').replaceAll('+', ' ');
  if (/%(?![\da-f]{2})/i.test(plain)) return null;
  return plain.replace(/(?:%..)+/g, (escapes) => {
    // For the bytes of a surrogate, Java writes one replacement character and not three.
    const digits = escapes.replace(/%ed%[ab].(?:%[89ab].)?/gi, '%ff').replaceAll('%', '');
    return valueText(hex.decode(digits), BINARY);
  });
}

function urlDecode(text: string): string {
  const decoded = tryUrlDecode(text);
  if (decoded !== null) return decoded;
  throw new ValueError(`In '${text.slice(0, 100)}', a % lacks its two digits. Use try_url_decode to get null instead.`);
}

export const URL_FUNCTIONS: Definitions = {
  parse_url: entry(
    'column, part: string, key?: string',
    "A URL's `'PROTOCOL'`, `'AUTHORITY'`, `'USERINFO'`, `'HOST'`, `'PATH'`, `'FILE'`, `'REF'` or `'QUERY'`, or one key of its query.",
    parsingUrl(false),
  ),
  try_parse_url: entry(
    'column, part: string, key?: string',
    'As `parse_url`, but null for text that is no URL.',
    parsingUrl(true),
  ),
  url_encode: entry(
    'column',
    'The text as a form sends it, with `+` for a space and `%` escapes.',
    fixed([STRING], STRING, urlEncode),
  ),
  url_decode: entry('column', 'The reverse of `url_encode`.', fixed([STRING], STRING, urlDecode, MAY_FAIL)),
  try_url_decode: entry(
    'column',
    'As `url_decode`, but null for a malformed escape.',
    fixed([STRING], STRING, tryUrlDecode),
  ),
};
