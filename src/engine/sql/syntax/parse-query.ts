import { isIntegral } from '../../data/columns/data-types.ts';
import { GLOBAL_VIEWS, refersTo } from './ast.ts';
import type {
  Call,
  Expression,
  JoinCriteria,
  JoinType,
  NamedQuery,
  Query,
  Reference,
  Select,
  SetOperator,
} from './ast.ts';
import { balanceUnions } from './chains.ts';
import {
  parseCall,
  parseExpression,
  parseSortKey,
  parseWindowDefinition,
  parseNamedExpression,
} from './parse-expression.ts';
import { parseGroupBy } from './parse-group-by.ts';
import { parsePivot, parseSample, parseUnpivot } from './parse-reshaping.ts';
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

export function parseReference(reader: TokenReader): Reference {
  const { place } = reader;
  const isSaved = reader.accept('DEFAULT .');
  const prefix = !isSaved && reader.accept('GLOBAL_TEMP .') ? GLOBAL_VIEWS : '';
  if (!reader.seesName()) throw reader.unexpected('the name of a view or a table');
  const name = prefix + reader.name();
  if (!reader.sees('.')) return { name, isSaved, place };
  throw errorAt(
    place,
    'Databases other than default, and file paths, are not supported in SQL. Use spark.read, then createOrReplaceTempView.',
  );
}

function parseTableName(reader: TokenReader): NamedQuery {
  const reference = parseReference(reader);
  const { name, isSaved, place } = reference;
  const isDefined = !isSaved && reader.definedNames.includes(name.toLowerCase());
  return {
    kind: 'named',
    input: isDefined ? { kind: 'cte', name, place } : { kind: 'view', ...reference },
    name: name.replace(GLOBAL_VIEWS, ''),
    place,
  };
}

function seesParenthesisedQuery(reader: TokenReader): boolean {
  if (reader.seesQuery(1)) return true;
  if (reader.keyword(1) !== '(') return false;
  // `((SELECT ...) UNION ...)` is a query, and `((SELECT ...) a JOIN ...)` is not.
  return ['UNION', 'INTERSECT', 'EXCEPT', 'MINUS', 'ORDER', 'LIMIT'].includes(reader.keywordAfterParentheses(1));
}

function parseTable(reader: TokenReader): Query {
  if (reader.sees('VALUES')) return parseValues(reader);
  let table: Query;
  if (reader.sees('(')) table = reader.inParentheses(seesParenthesisedQuery(reader) ? reader.parseQuery : parseFrom);
  else table = reader.keyword(1) === '(' ? parseTableFunction(reader) : parseTableName(reader);
  if (reader.sees('TABLESAMPLE'))
    table = table.kind === 'named' ? { ...table, input: parseSample(reader, table.input) } : parseSample(reader, table);
  const named = parseAlias(reader, table);
  if (reader.sees('TABLESAMPLE')) throw errorAt(reader.place, "TABLESAMPLE comes before the table's alias.");
  return named;
}

function parseReshaping(reader: TokenReader, input: Query): Query | undefined {
  if (reader.sees('PIVOT')) return parsePivot(reader, input);
  return reader.sees('UNPIVOT') ? parseAlias(reader, parseUnpivot(reader, input)) : undefined;
}

function parseJoin(reader: TokenReader, left: Query): Query | undefined {
  const { place } = reader;
  const isNatural = reader.accept('NATURAL');
  const type = JOIN_PHRASES.find(([phrase]) => reader.accept(phrase))?.[1];
  if (!type && isNatural) throw reader.unexpected('JOIN');
  if (!type) return undefined;
  const criteria: JoinCriteria = { type, isLateral: reader.accept('LATERAL'), place };
  const right = parseTable(reader);
  if (isNatural) criteria.using = 'natural';
  else if (reader.accept('ON')) criteria.on = parseExpression(reader);
  else if (reader.accept('USING')) criteria.using = reader.namesInParentheses();
  if (criteria.isLateral && (criteria.using || !['inner', 'cross', 'left'].includes(type)))
    throw errorAt(place, 'This kind of join is not supported with LATERAL. Use an inner, left or cross join, and ON.');
  return { kind: 'join', left, right, criteria, place };
}

function parseJoins(reader: TokenReader, first: Query): Query {
  for (let left = first; ;) {
    const longer = parseJoin(reader, left) ?? parseReshaping(reader, left);
    if (!longer) return left;
    left = longer;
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
  // With nothing before it, LATERAL changes nothing.
  reader.accept('LATERAL');
  let from = parseJoins(reader, parseTable(reader));
  while (reader.sees(',')) {
    const { place } = reader.next();
    const isLateral = reader.accept('LATERAL');
    const criteria: JoinCriteria = { type: 'cross', isCommaJoin: !isLateral, isLateral };
    from = parseJoins(reader, { kind: 'join', left: from, right: parseTable(reader), criteria, place });
  }
  while (reader.accept('LATERAL VIEW')) from = parseLateralView(reader, from);
  return parseReshaping(reader, from) ?? from;
}

const SET_OPERATORS: Record<string, SetOperator> = {
  UNION: 'union',
  INTERSECT: 'intersect',
  EXCEPT: 'except',
  MINUS: 'except',
};

function parseSelect(reader: TokenReader): Select {
  const { place } = reader;
  reader.expect('SELECT');
  if (reader.sees('TOP') && reader.peek(1).kind === 'number') reader.refuse(['TOP'], 'End the query with LIMIT.');
  const distinct = reader.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  const select: Select = { kind: 'select', distinct, items: reader.list(parseNamedExpression), place };
  if (reader.accept('FROM')) select.from = parseFrom(reader);
  if (reader.accept('WHERE')) select.where = parseExpression(reader);
  if (reader.accept('GROUP BY')) Object.assign(select, parseGroupBy(reader));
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
  return balanceUnions(left);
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

function parseDefinitions(reader: TokenReader, isRecursive: boolean, parseBody: typeof parseOrdered): Query {
  const { place } = reader;
  const name = reader.name();
  const columns = reader.sees('(') && !reader.seesQuery(1) ? reader.namesInParentheses() : undefined;
  const maxLevels = isRecursive && reader.accept('MAX RECURSION LEVEL') ? reader.wholeNumber() : undefined;
  reader.accept('AS');
  if (isRecursive) reader.definedNames.push(name.toLowerCase());
  const definition: NamedQuery = { kind: 'named', input: reader.inParentheses(parseQuery), name, columns, place };
  if (!isRecursive) reader.definedNames.push(name.toLowerCase());
  const body = reader.accept(',') ? parseDefinitions(reader, isRecursive, parseBody) : parseBody(reader);
  reader.definedNames.pop();
  const recursion = isRecursive && refersTo(name, definition) && ({ kind: 'recursion limits', maxLevels } as const);
  return { kind: 'with', name, definition, body, recursion: recursion || undefined, place };
}

/** `parseBody` reads what follows the definitions of WITH. */
export function parseQuery(reader: TokenReader, parseBody = parseOrdered): Query {
  if (!reader.accept('WITH')) return parseBody(reader);
  const isName = reader.sees('RECURSIVE AS') || reader.sees('RECURSIVE (');
  return parseDefinitions(reader, !isName && reader.accept('RECURSIVE'), parseBody);
}
