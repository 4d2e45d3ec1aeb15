import { isIntegral } from '../../data/columns/data-types.ts';
import type { Call, Expression, JoinCriteria, JoinType, Query, Select, SetOperator } from './ast.ts';
import {
  parseCall,
  parseExpression,
  parseSortKey,
  parseWindowDefinition,
  parseNamedExpression,
} from './parse-expression.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './tokens.ts';

const JOIN_PHRASES: [string, JoinType][] = [
  ['JOIN', 'inner'],
  ['INNER JOIN', 'inner'],
  ['CROSS JOIN', 'cross'],
  ['LEFT JOIN', 'left'],
  ['LEFT OUTER JOIN', 'left'],
  ['RIGHT JOIN', 'right'],
  ['RIGHT OUTER JOIN', 'right'],
  ['FULL JOIN', 'full'],
  ['FULL OUTER JOIN', 'full'],
  ['SEMI JOIN', 'semi'],
  ['LEFT SEMI JOIN', 'semi'],
  ['ANTI JOIN', 'anti'],
  ['LEFT ANTI JOIN', 'anti'],
];

function parseAlias(reader: TokenReader, input: Query): Query {
  if (!reader.accept('AS') && !reader.seesName()) return input;
  const { place } = reader;
  const name = reader.name();
  return { kind: 'named', input, name, columns: reader.sees('(') ? reader.namesInParentheses() : undefined, place };
}

function parseValues(reader: TokenReader): Query {
  const { place } = reader.next();
  const cellsOf = (row: Expression): Expression[] => (row.kind === 'call' && row.name === 'struct' ? row.args : [row]);
  return parseAlias(reader, { kind: 'values', rows: reader.list(parseExpression).map(cellsOf), place });
}

function parseFunctionCall(reader: TokenReader): Call {
  const parsed = reader.keyword(1) === '(' ? parseCall(reader) : undefined;
  if (parsed?.kind !== 'call') throw reader.unexpected('a function such as explode(...)');
  return parsed;
}

function parseTableFunction(reader: TokenReader): Query {
  const parsed = parseFunctionCall(reader);
  const { name, args, place } = parsed;
  if (name !== 'range') return { kind: 'select', items: [parsed], isTableFunction: true, place };
  const numbers = args.map((arg) =>
    arg.kind === 'literal' && Number.isSafeInteger(arg.value) ? Number(arg.value) : NaN,
  );
  const [start, end, step = 1] = numbers.length === 1 ? [0, numbers[0]] : numbers;
  if (numbers.length === 0 || numbers.some(Number.isNaN) || step === 0) {
    throw errorAt(place, 'range takes whole numbers: an end, or a start, an end and a step that is not 0.');
  }
  return { kind: 'range', start, end, step, place };
}

function parseTableName(reader: TokenReader): Query {
  const { place } = reader;
  if (!reader.seesName()) throw reader.unexpected('the name of a view');
  const name = reader.name();
  if (reader.sees('.')) {
    throw errorAt(
      place,
      'Databases and file paths are not supported in SQL. Use spark.read, then createOrReplaceTempView.',
    );
  }
  const input: Query = { kind: reader.definedNames.includes(name.toLowerCase()) ? 'cte' : 'view', name, place };
  return { kind: 'named', input, name, place };
}

function seesParenthesisedQuery(reader: TokenReader): boolean {
  if (reader.seesQuery(1)) return true;
  if (reader.keyword(1) !== '(') return false;
  // `((SELECT ...) UNION ...)` is a query, and `((SELECT ...) a JOIN ...)` is not.
  let ahead = 2;
  for (let depth = 1; depth > 0 && reader.peek(ahead).kind !== 'end'; ahead++) {
    depth += { '(': 1, ')': -1 }[reader.keyword(ahead)] ?? 0;
  }
  return ['UNION', 'INTERSECT', 'EXCEPT', 'MINUS', 'ORDER', 'LIMIT'].includes(reader.keyword(ahead));
}

function parseTable(reader: TokenReader): Query {
  reader.refuse(['LATERAL'], 'Use LATERAL VIEW explode(...), or a join.');
  if (reader.sees('VALUES')) return parseValues(reader);
  let table: Query;
  if (reader.sees('(')) table = reader.inParentheses(seesParenthesisedQuery(reader) ? reader.parseQuery : parseFrom);
  else table = reader.keyword(1) === '(' ? parseTableFunction(reader) : parseTableName(reader);
  const named = parseAlias(reader, table);
  reader.refuse(['TABLESAMPLE'], 'Use sample() on the DataFrame.');
  reader.refuse(['PIVOT', 'UNPIVOT'], 'Use groupBy(...).pivot(...) or unpivot(...) on the DataFrame.');
  return named;
}

function parseJoins(reader: TokenReader, first: Query): Query {
  for (let left = first; ;) {
    const { place } = reader;
    const isNatural = reader.accept('NATURAL');
    const type = JOIN_PHRASES.find(([phrase]) => reader.accept(phrase))?.[1];
    if (!type && isNatural) throw reader.unexpected('JOIN');
    if (!type) return left;
    const right = parseTable(reader);
    const criteria: JoinCriteria = { type, place };
    if (isNatural) criteria.using = 'natural';
    else if (reader.accept('ON')) criteria.on = parseExpression(reader);
    else if (reader.accept('USING')) criteria.using = reader.namesInParentheses();
    left = { kind: 'join', left, right, criteria, place };
  }
}

function parseLateralView(reader: TokenReader, input: Query): Query {
  const isOuter = reader.accept('OUTER');
  const parsed = parseFunctionCall(reader);
  // The other generators always give a row.
  const generator =
    isOuter && /explode|inline/.test(parsed.name)
      ? { ...parsed, name: parsed.name.replace(/(_outer)?$/, '_outer') }
      : parsed;
  const name = reader.seesName() ? reader.name() : undefined;
  const columns = reader.accept('AS') || reader.seesName() ? reader.list(() => reader.name()) : [];
  return { kind: 'lateral', input, generator, name, columns, place: generator.place };
}

function parseFrom(reader: TokenReader): Query {
  let from = parseJoins(reader, parseTable(reader));
  while (reader.sees(',')) {
    const { place } = reader.next();
    from = parseJoins(reader, {
      kind: 'join',
      left: from,
      right: parseTable(reader),
      criteria: { type: 'cross', isCommaJoin: true },
      place,
    });
  }
  while (reader.accept('LATERAL VIEW')) from = parseLateralView(reader, from);
  return from;
}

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
  if (count.kind === 'literal' && isIntegral(count.type) && Number(count.value) >= 0) return Number(count.value);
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
