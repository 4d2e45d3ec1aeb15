// The literals and the controls that Python cells use as ids, by the rules of `ids.ts`.
import type { Cell } from '../cell.ts';
import { translateMagics } from '../python/magics.ts';
import { Statement, type Call, type Span } from '../python/statement.ts';
import { contentOf, logicalLines, type Token } from '../python/tokens.ts';
import { HOLDS_IDS, idsInSql, isQuery, MAX_ID_CHARACTERS, TAKES_AN_ID_FIRST, TAKES_IDS, TAKES_SQL } from './ids.ts';
import type { ControlName } from './ids.ts';

const COMPARISONS = ['==', '!='];
const BEFORE_WHOLE_VALUE = ['(', '[', '{', ',', '=', 'in'];
const AFTER_WHOLE_VALUE = [')', ']', '}', ',', ':', undefined];
const CONVERSIONS = ['int', 'str'];
const CONTROL = /(?:^|\.)input\.\w+$/;
const NAME_AS_SQL_VALUE = /(?:(?<![<>])=|\bin\s*\()\s*\\?['"]?\{(\w+)/gi;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\n': '' };

export function statementsOf({ source }: Cell): Statement[] {
  const lines = logicalLines(translateMagics(source, 'plain').code);
  return lines.filter(({ tokens }) => tokens.length > 0).map((line) => new Statement(line));
}

export function isFormatted({ text }: Token): boolean {
  return /^r?f/i.test(text);
}

export function textOfString(token: Token): string {
  const content = contentOf(token);
  if (/^\w?r/i.test(token.text)) return content;
  return content.replace(/\\([nt\n\\'"])/g, (_, character: string) => ESCAPES[character] ?? character);
}

const camelCase = (name: string): string => name.replace(/(?<=.)_(\w)/g, (_, letter: string) => letter.toUpperCase());

/** Reads a notebook's Python cells together, since a value may be named in one and used in another. */
export class PythonIds {
  private readonly statements: Statement[];
  private readonly functions: Set<string | undefined>;

  /** `byCell` is keyed by cell id. */
  constructor(private readonly byCell: ReadonlyMap<string, Statement[]>) {
    this.statements = [...byCell.values()].flat();
    this.functions = new Set(this.statements.filter((each) => each.textAt(0) === 'def').map((each) => each.textAt(1)));
  }

  get ids(): string[] {
    return this.statements.flatMap((statement) => statement.tokens.flatMap((_, i) => this.idsAt(statement, i)));
  }

  get controls(): ControlName[] {
    return [...this.byCell].flatMap(([cell, statements]) =>
      statements.flatMap((statement) =>
        statement.calls
          .filter((call) => CONTROL.test(call.path) && (call.name === 'ratings' || this.isUsedAsId(statement, call)))
          .map((call) => ({ cell, ...describeControl(statement, call) })),
      ),
    );
  }

  private idsAt(statement: Statement, index: number): string[] {
    const token = statement.tokens[index];
    if (token.kind === 'string') {
      const text = textOfString(token);
      const { call } = statement.bracketsAround(index) ?? {};
      const isArgument =
        ['(', ','].includes(statement.textAt(index - 1)!) && !COMPARISONS.includes(statement.textAt(index + 1)!);
      if (isQuery(text) || (TAKES_SQL.has(call?.name ?? '') && isArgument)) return idsInSql(text);
      const mayBeId = !isFormatted(token) && text.length <= MAX_ID_CHARACTERS;
      return mayBeId && this.standsForId(statement, { start: index, end: index }) ? [text] : [];
    }
    if (!/^\d[\d_]*$/.test(token.text)) return [];
    const sign = statement.textAt(index - 1) === '-' && statement.tokens[index - 2]?.kind === 'symbol' ? '-' : '';
    const isId = this.standsForId(statement, { start: index - sign.length, end: index });
    return isId ? [sign + token.text.replaceAll('_', '')] : [];
  }

  private standsForId(statement: Statement, span: Span): boolean {
    for (let { start, end } = span; ;) {
      const [before = '', after] = [statement.textAt(start - 1), statement.textAt(end + 1)];
      if (COMPARISONS.includes(before) || COMPARISONS.includes(after ?? '')) return true;
      if (before === 'in' && end > start) return true;
      if (!BEFORE_WHOLE_VALUE.includes(before) || !AFTER_WHOLE_VALUE.includes(after)) return false;
      const around = statement.bracketsAround(start);
      if (!around) return before === '=';
      if (around.call) return this.takesId(statement, around.call, start);
      // A small index or a text picks a field of a row, and is edited too often to decide the sample.
      if (around.followsValue) return /^\d\d/.test(statement.textAt(start)!);
      ({ start, end } = around);
    }
  }

  private takesId(statement: Statement, { name, path, args }: Call, start: number): boolean {
    if (statement.textAt(start - 1) === '=') return HOLDS_IDS.test(camelCase(statement.textAt(start - 2)!));
    const method = camelCase(name);
    return (
      TAKES_IDS.has(method) || (TAKES_AN_ID_FIRST.has(method) && args[0].start === start) || this.functions.has(path)
    );
  }

  /** Follows a value through conversions and variables, by name, to the places where it is used. */
  private isUsedAsId(statement: Statement, span: Span, followed = new Set<string>()): boolean {
    const { call } = statement.bracketsAround(span.start) ?? {};
    if (call && CONVERSIONS.includes(call.path)) return this.isUsedAsId(statement, call, followed);
    const name = span.start === 2 && span.end === statement.tokens.length - 1 && statement.assigned;
    if (!name) return this.standsForId(statement, span);
    if (followed.has(name)) return false;
    followed.add(name);
    return this.statements.some((other) =>
      other.tokens.some((token, i) =>
        token.kind === 'string'
          ? isFormatted(token) && [...token.text.matchAll(NAME_AS_SQL_VALUE)].some((match) => match[1] === name)
          : token.text === name &&
            other.textAt(i - 1) !== '.' &&
            this.isUsedAsId(other, { start: i, end: i }, followed),
      ),
    );
  }
}

function describeControl(statement: Statement, { name, args }: Call): Omit<ControlName, 'cell'> {
  const optionOf = (option: string): string | undefined => {
    const given = args.find(({ keyword }) => keyword === option);
    const token = given && given.start === given.end ? statement.tokens[given.start] : undefined;
    if (token?.kind === 'string') return isFormatted(token) ? undefined : textOfString(token);
    return token?.kind === 'number' ? token.text : undefined;
  };
  const startsAtMin = name === 'slider' && optionOf('value') === undefined;
  return { label: optionOf('label'), start: startsAtMin ? (optionOf('min') ?? '0') : undefined };
}
