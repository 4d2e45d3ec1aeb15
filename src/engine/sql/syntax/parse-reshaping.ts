// The clauses that follow a table in FROM, and change its rows: PIVOT, UNPIVOT and TABLESAMPLE.
import { call, type Expression, type Query } from './ast.ts';
import { parseExpression, parseNamedExpression } from './parse-expression.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './tokens.ts';

function parseColumn(reader: TokenReader): Expression {
  const { place } = reader;
  const path = [reader.name('a column name')];
  while (reader.accept('.')) path.push(reader.name('a column name'));
  return { kind: 'column', path, place };
}

/** One, or several in parentheses. */
function parseOneOrMore<T>(reader: TokenReader, parse: (reader: TokenReader) => T): T[] {
  return reader.sees('(') ? reader.inParentheses(() => reader.list(parse)) : [parse(reader)];
}

function parseAggregate(reader: TokenReader): Expression {
  const operand = parseExpression(reader);
  if (reader.sees('FOR') || (!reader.accept('AS') && !reader.seesName())) return operand;
  return { kind: 'alias', operand, names: [reader.name()], place: operand.place };
}

export function parsePivot(reader: TokenReader, input: Query): Query {
  const { place } = reader.next();
  return reader.inParentheses(() => {
    const aggregates = reader.list(parseAggregate);
    reader.expect('FOR');
    const columns = parseOneOrMore(reader, parseColumn);
    reader.expect('IN');
    if (reader.seesQuery(1))
      throw errorAt(reader.place, 'PIVOT takes a list of values. To have them found, use pivot() on the DataFrame.');
    const values = reader.inParentheses(() => reader.list(parseNamedExpression));
    const column = columns.length === 1 ? columns[0] : call('struct', columns, place);
    return { kind: 'pivot', input, aggregates, column, values, place };
  });
}

export function parseUnpivot(reader: TokenReader, input: Query): Query {
  const { place } = reader.next();
  const keepsNulls = reader.acceptOneOf('INCLUDE NULLS', 'EXCLUDE NULLS') === 'INCLUDE NULLS';
  return reader.inParentheses(() => {
    const valueNames = parseOneOrMore(reader, () => reader.name());
    reader.expect('FOR');
    const labelName = reader.name();
    reader.expect('IN');
    const parseGroup = (): { columns: Expression[]; label?: string } => {
      const start = reader.place;
      const columns = parseOneOrMore(reader, parseColumn);
      if (columns.length !== valueNames.length) {
        throw errorAt(
          start,
          `UNPIVOT needs a column here for each of ${valueNames.join(', ')}, but there are ${columns.length}.`,
        );
      }
      return { columns, label: reader.accept('AS') || reader.seesName() ? reader.name() : undefined };
    };
    const groups = reader.inParentheses(() => reader.list(parseGroup));
    return { kind: 'unpivot', input, keepsNulls, labelName, valueNames, groups, place };
  });
}

function parseNumber(reader: TokenReader): number {
  const value = reader.peek().kind === 'number' ? Number(reader.peek().text) : NaN;
  if (Number.isNaN(value)) throw reader.unexpected('a sample such as 10 PERCENT, 100 ROWS or BUCKET 1 OUT OF 10');
  reader.next();
  return value;
}

function parseFraction(reader: TokenReader): number {
  const isBucket = reader.accept('BUCKET');
  const share = parseNumber(reader);
  reader.expect(isBucket ? 'OUT OF' : 'PERCENT');
  const fraction = share / (isBucket ? reader.wholeNumber() : 100);
  reader.refuse(['ON'], 'Use sample() with the option by on the DataFrame.');
  return fraction;
}

export function parseSample(reader: TokenReader, input: Query): Query {
  const { place } = reader.next();
  const isCount = reader.keyword(2) === 'ROWS';
  const size = reader.inParentheses(() => {
    if (!isCount) return parseFraction(reader);
    const count = reader.wholeNumber();
    reader.expect('ROWS');
    return count;
  });
  const seed = reader.accept('REPEATABLE') ? reader.inParentheses(() => reader.wholeNumber()) : undefined;
  if (isCount) return { kind: 'limit', input, count: size, offset: 0, place };
  if (!(size <= 1)) throw errorAt(place, 'TABLESAMPLE takes at most all the rows. Give it from 0 to 100 PERCENT.');
  return { kind: 'sample', input, draw: { kind: 'draw', low: 0, high: size, seed }, place };
}
