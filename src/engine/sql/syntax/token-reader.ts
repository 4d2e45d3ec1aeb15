import type { KindlingError } from '../../core/common/errors.ts';
import type { Expression, Query } from './ast.ts';
import { errorAt, type Place } from './place.ts';
import type { Token } from './tokens.ts';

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
    if (kind === 'end') return errorAt(place, `Expected ${expected}, but the ${place.position?.within} ends here.`);
    return errorAt(place, `Expected ${expected}, but found ${kind === 'string' ? `'${text}'` : `"${text}"`}.`);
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
