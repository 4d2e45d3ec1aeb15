import type { Site } from '../../core/common/site.ts';
import { errorAt, placeAt, type Place } from './place.ts';

export interface Token {
  /** A `word` may be a keyword; a `quoted` name, in backticks, never is. */
  kind: 'word' | 'quoted' | 'string' | 'number' | 'symbol' | 'end';
  /** Without quotes, and with escapes resolved. */
  text: string;
  place: Place;
}

const PATTERNS: [Token['kind'] | 'space', RegExp][] = [
  ['space', /\s+|--.*|\/\*[^]*?\*\//y],
  ['string', /[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]+(?![^'\\])|\\[^]|'')*'|"(?:[^"\\]+(?![^"\\])|\\[^]|"")*"/y],
  ['quoted', /`(?:[^`]|``)*`/y],
  ['number', /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?:bd|[lsydf])?(?![\p{L}\p{N}_])/iuy],
  ['word', /[\p{L}\p{N}_]+/uy],
  ['symbol', /<=>|<>|!=|<=|>=|===?|<<|>>|\|\||\|>|&&|::|->|=>|\/(?!\*)|[-+*%=<>()[\],.;:&|^~!?]/y],
];

const ESCAPES: Record<string, string> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

function unescape(escape: string): string {
  if (escape[0] !== '\\') return escape[0];
  if (escape.length === 2) return ESCAPES[escape[1]] ?? escape[1];
  const code = /u/i.test(escape[1]) ? parseInt(escape.slice(2), 16) : parseInt(escape.slice(1), 8);
  return code <= 0x10ffff ? String.fromCodePoint(code) : '\uFFFD';
}

function contentOf(kind: Token['kind'], source: string): string {
  if (kind === 'quoted') return source.slice(1, -1).replaceAll('``', '`');
  if (kind !== 'string') return source;
  if (/^r/i.test(source)) return source.slice(2, -1);
  const escapes =
    source[0] === "'"
      ? /\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|[01][0-7]{2}|[^])|''/g
      : /\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|[01][0-7]{2}|[^])|""/g;
  return source.slice(1, -1).replace(escapes, unescape);
}

function describeStray(character: string): string {
  if (character === '/') return 'This comment is never closed. End it with */.';
  if ('\'"`'.includes(character)) return `This ${character} is never closed.`;
  return `The character ${character} has no meaning here. Put text in 'quotes', and an unusual name in \`backticks\`.`;
}

function matchAt(text: string, offset: number): [Token['kind'] | 'space', string] | undefined {
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    if (match) return [kind, match[0]];
  }
  return undefined;
}

/** `site` is where the text begins. A query's later lines are numbered from there, as in an SQL cell. */
export function tokenize(text: string, within: 'query' | 'expression', site: Site | undefined): Token[] {
  const tokens: Token[] = [];
  let line = 1;
  let lineStart = 0;
  let offset = 0;
  const here = (): Place => {
    const lineSite = site && within === 'query' ? { cell: site.cell, line: site.line + line - 1 } : site;
    return placeAt(lineSite, { line, column: offset - lineStart + 1, within });
  };
  while (offset < text.length) {
    const match = matchAt(text, offset);
    if (!match) throw errorAt(here(), describeStray(String.fromCodePoint(text.codePointAt(offset)!)));
    const [kind, source] = match;
    if (kind !== 'space') tokens.push({ kind, text: contentOf(kind, source), place: here() });
    for (let i = source.indexOf('\n'); i >= 0; i = source.indexOf('\n', i + 1)) {
      line++;
      lineStart = offset + i + 1;
    }
    offset += source.length;
  }
  return [...tokens, { kind: 'end', text: '', place: tokens.at(-1)?.place ?? here() }];
}
