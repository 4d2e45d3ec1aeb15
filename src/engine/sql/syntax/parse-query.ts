import type { Expression, Query, Select, SetOperator } from './ast.ts';
import { parseSortKey, parseWindowDefinition } from './parse-call.ts';
import { parseExpression, parseNamedExpression } from './parse-expression.ts';
import { parseFrom, parseTableName, parseValues } from './parse-from.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './token-reader.ts';

const SET_OPERATORS: Record<string, SetOperator> = {
  UNION: 'union',
  INTERSECT: 'intersect',
  EXCEPT: 'except',
  MINUS: 'except',
};

function parseGroupBy(reader: TokenReader): Expression[] | 'all' {
  if (reader.accept('ALL')) return 'all';
  const advice = 'Group once for each level, and put the results together with UNION ALL.';
  const keys = reader.list(() => {
    reader.refuse(['ROLLUP (', 'CUBE (', 'GROUPING SETS'], advice);
    return parseExpression(reader);
  });
  reader.refuse(['WITH ROLLUP', 'WITH CUBE', 'GROUPING SETS'], advice);
  return keys;
}

function parseSelect(reader: TokenReader): Select {
  const { place } = reader;
  reader.expect('SELECT');
  if (reader.sees('TOP') && reader.peek(1).kind === 'number') reader.refuse(['TOP'], 'End the query with LIMIT.');
  const distinct = reader.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  const select: Select = { kind: 'select', distinct, items: reader.list(parseNamedExpression), place };
  if (reader.accept('FROM')) select.from = parseFrom(reader);
  if (reader.accept('WHERE')) select.where = parseExpression(reader);
  if (reader.accept('GROUP BY')) select.groupBy = parseGroupBy(reader);
  if (reader.accept('HAVING')) select.having = parseExpression(reader);
  parseWindowClause(reader, select);
  reader.refuse(['QUALIFY'], 'Select the window function in a subquery, and filter outside it.');
  return select;
}

function parseWindowClause(reader: TokenReader, select: Select): void {
  if (!reader.accept('WINDOW')) return;
  select.windows = reader.list(() => {
    const name = reader.name();
    reader.expect('AS');
    return { name, definition: parseWindowDefinition(reader) };
  });
}

function parseTerm(reader: TokenReader): Query {
  if (reader.sees('(')) return reader.inParentheses(parseQuery);
  if (reader.accept('TABLE')) return parseTableName(reader);
  return reader.sees('VALUES') ? parseValues(reader) : parseSelect(reader);
}

function parseSetChain(reader: TokenReader, keywords: string[], parseOperand: () => Query): Query {
  let left = parseOperand();
  while (keywords.includes(reader.keyword())) {
    const operator = SET_OPERATORS[reader.keyword()];
    const { place } = reader.next();
    const all = reader.acceptOneOf('ALL', 'DISTINCT') === 'ALL';
    left = { kind: 'set', operator, all, left, right: parseOperand(), place };
  }
  return left;
}

function parseCount(reader: TokenReader): number {
  const { place } = reader;
  const count = parseExpression(reader);
  if (count.kind === 'literal' && count.type.kind === 'long' && Number(count.value) >= 0) return Number(count.value);
  throw errorAt(place, 'LIMIT and OFFSET take a whole number that is not negative.');
}

function parseOrdered(reader: TokenReader): Query {
  let query = parseSetChain(reader, ['UNION', 'EXCEPT', 'MINUS'], () =>
    parseSetChain(reader, ['INTERSECT'], () => parseTerm(reader)),
  );
  const { place } = reader;
  if (reader.accept('ORDER BY')) {
    reader.refuse(['ALL'], 'List the columns to order by.');
    const keys = reader.list(parseSortKey);
    // The keys join a plain SELECT, since only there can they use columns that are not selected.
    query =
      query.kind === 'select' && !query.orderBy
        ? { ...query, orderBy: keys }
        : { kind: 'sort', input: query, keys, place };
    if (query.kind === 'select') parseWindowClause(reader, query);
  }
  reader.refuse(['SORT BY', 'CLUSTER BY', 'DISTRIBUTE BY'], 'Use ORDER BY, or repartition() on the DataFrame.');
  reader.refuse(['FETCH'], 'Use LIMIT.');
  reader.refuse(['|>'], 'Write the query with SELECT and WITH.');
  const count = reader.accept('LIMIT') && !reader.accept('ALL') ? parseCount(reader) : Infinity;
  const offset = reader.accept('OFFSET') ? parseCount(reader) : 0;
  return count < Infinity || offset > 0 ? { kind: 'limit', input: query, count, offset, place } : query;
}

function parseDefinitions(reader: TokenReader): Query {
  const { place } = reader;
  const name = reader.name();
  const columns = reader.sees('(') && !reader.seesQuery(1) ? reader.namesInParentheses() : undefined;
  reader.accept('AS');
  const definition: Query = { kind: 'named', input: reader.inParentheses(parseQuery), name, columns, place };
  reader.definedNames.push(name.toLowerCase());
  const body = reader.accept(',') ? parseDefinitions(reader) : parseOrdered(reader);
  reader.definedNames.pop();
  return { kind: 'with', name, definition, body, place };
}

export function parseQuery(reader: TokenReader): Query {
  reader.refuse(['WITH RECURSIVE'], 'Use a loop in a code cell, or a Graph.');
  return reader.accept('WITH') ? parseDefinitions(reader) : parseOrdered(reader);
}
