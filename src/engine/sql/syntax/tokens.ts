import type { KindlingError } from '../../core/common/errors.ts';
import type { Site } from '../../core/common/site.ts';
import type { Expression, Query } from './ast.ts';
import { errorAt, placeAt, type Place } from './place.ts';

interface Token {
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
  ['number', /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?:bd|[lsydf])?(?![\p{L}\p{M}\p{N}_])/iuy],
  ['word', /[\p{L}\p{M}\p{N}_]+/uy],
  ['symbol', /<=>|<>|!=|<=|>=|===?|<<|>>>?|\|\||\|>|&&|::|->|=>|\/(?!\*)|[-+*%=<>()[\],.;:&|^~!?]/y],
];

const SYNTAX = { condition: 'PARSE_SYNTAX_ERROR' };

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
    if (!match) throw errorAt(here(), describeStray(String.fromCodePoint(text.codePointAt(offset)!)), SYNTAX);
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

/** Words that end an expression or a table, so that they cannot be an alias without AS. */
const CLAUSE_WORDS = new Set(
  `AND ANTI AS BETWEEN BY CASE CLUSTER CROSS DISTRIBUTE ELSE END EXCEPT FETCH FROM FULL GROUP HAVING IN INNER INTERSECT
  INTO IS JOIN LATERAL LEFT LIKE LIMIT MINUS NATURAL NOT OFFSET ON OR ORDER OUTER PIVOT QUALIFY RIGHT SELECT SEMI SORT
  TABLESAMPLE THEN UNION UNPIVOT USING WHEN WHERE WINDOW WITH`.split(/\s+/),
);

const MAX_NESTING_DEPTH = 200;

/** A cursor over tokens, with what the parts of the parser share. */
export class TokenReader {
  /** The names that WITH has defined around the current position, in lower case. */
  readonly definedNames: string[] = [];
  readonly usedParameters = new Set<string>();
  private position = 0;
  private depth = 0;

  /** `parseQuery` is handed in because expressions and queries contain each other. */
  constructor(
    private readonly tokens: Token[],
    readonly parseQuery: (reader: TokenReader) => Query,
    readonly parameters: ReadonlyMap<string, Expression>,
  ) {}

  get place(): Place {
    return this.peek().place;
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  /** The keyword, in capitals, or the symbol that lies `ahead`. It is empty for any other token. */
  keyword(ahead = 0): string {
    const { kind, text } = this.peek(ahead);
    return kind === 'word' || kind === 'symbol' ? text.toUpperCase() : '';
  }

  /** The keyword or symbol that follows the parenthesis that closes the one `ahead`. */
  keywordAfterParentheses(ahead = 0): string {
    let end = ahead + 1;
    for (let depth = 1; depth > 0 && this.peek(end).kind !== 'end'; end++) {
      depth += { '(': 1, ')': -1 }[this.keyword(end)] ?? 0;
    }
    return this.keyword(end);
  }

  /** Whether these keywords or symbols, separated by spaces, come next. */
  sees(phrase: string): boolean {
    return phrase.split(' ').every((word, i) => this.keyword(i) === word);
  }

  accept(phrase: string): boolean {
    if (!this.sees(phrase)) return false;
    this.position += phrase.split(' ').length;
    return true;
  }

  acceptOneOf<Phrase extends string>(...phrases: Phrase[]): Phrase | undefined {
    return phrases.find((phrase) => this.accept(phrase));
  }

  expect(phrase: string): void {
    if (!this.accept(phrase)) throw this.unexpected(/\w/.test(phrase) ? phrase : `"${phrase}"`);
  }

  /** Throws "not supported" if one of these phrases of Spark's syntax comes next. */
  refuse(phrases: string[], advice = ''): void {
    const phrase = phrases.find((candidate) => this.sees(candidate));
    if (phrase) throw errorAt(this.place, `${phrase.replace(' (', '')} is not supported.${advice && ` ${advice}`}`);
  }

  unexpected(expected: string): KindlingError {
    const { kind, text, place } = this.peek();
    if (kind === 'end')
      return errorAt(place, `Expected ${expected}, but the ${place.position?.within} ends here.`, SYNTAX);
    return errorAt(place, `Expected ${expected}, but found ${kind === 'string' ? `'${text}'` : `"${text}"`}.`, SYNTAX);
  }

  /** Whether a name comes next that cannot be the start of the next clause. */
  seesName(): boolean {
    const { kind } = this.peek();
    return kind === 'quoted' || (kind === 'word' && !CLAUSE_WORDS.has(this.keyword()));
  }

  seesQuery(ahead = 0): boolean {
    return ['SELECT', 'WITH', 'VALUES'].includes(this.keyword(ahead));
  }

  name(what = 'a name'): string {
    const { kind } = this.peek();
    if (kind !== 'word' && kind !== 'quoted') throw this.unexpected(what);
    return this.next().text;
  }

  /** The name of the parameter that the `?` just read stands for: the number of those before it. */
  positionOfMark(): string {
    const isMark = ({ kind, text }: Token): boolean => kind === 'symbol' && text === '?';
    return String(this.tokens.slice(0, this.position - 1).filter(isMark).length);
  }

  wholeNumber(): number {
    if (this.peek().kind !== 'number' || !/^\d+$/.test(this.peek().text)) throw this.unexpected('a whole number');
    return Number(this.next().text);
  }

  /** One or more, separated by commas. */
  list<T>(parse: (reader: TokenReader) => T): T[] {
    const items = [parse(this)];
    while (this.accept(',')) items.push(parse(this));
    return items;
  }

  inParentheses<T>(parse: (reader: TokenReader) => T): T {
    this.expect('(');
    const result = this.nested(parse);
    this.expect(')');
    return result;
  }

  namesInParentheses(): string[] {
    return this.inParentheses(() => this.list(() => this.name()));
  }

  nested<T>(parse: (reader: TokenReader) => T): T {
    if (++this.depth > MAX_NESTING_DEPTH) throw errorAt(this.place, 'This is nested too deeply. Split it into steps.');
    const result = parse(this);
    this.depth--;
    return result;
  }
}
