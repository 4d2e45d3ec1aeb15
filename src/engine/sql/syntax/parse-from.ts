import { isGenerator, type Call, type Expression, type JoinCriteria, type JoinType, type Query } from './ast.ts';
import { parseCall } from './parse-call.ts';
import { parseExpression } from './parse-expression.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './token-reader.ts';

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

export function parseValues(reader: TokenReader): Query {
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
  if (isGenerator(name)) return { kind: 'select', items: [parsed], place };
  if (name !== 'range')
    throw errorAt(place, `The table function ${name} is not supported. There are range and explode.`);
  const numbers = args.map((arg) =>
    arg.kind === 'literal' && Number.isSafeInteger(arg.value) ? Number(arg.value) : NaN,
  );
  const [start, end, step = 1] = numbers.length === 1 ? [0, numbers[0]] : numbers;
  if (numbers.length === 0 || numbers.some(Number.isNaN) || step === 0) {
    throw errorAt(place, 'range takes whole numbers: an end, or a start, an end and a step that is not 0.');
  }
  return { kind: 'range', start, end, step, place };
}

export function parseTableName(reader: TokenReader): Query {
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
  const generator = isOuter ? { ...parsed, name: parsed.name.replace(/(_outer)?$/, '_outer') } : parsed;
  const name = reader.seesName() ? reader.name() : undefined;
  const columns = reader.accept('AS') || reader.seesName() ? reader.list(() => reader.name()) : [];
  return { kind: 'lateral', input, generator, name, columns, place: generator.place };
}

export function parseFrom(reader: TokenReader): Query {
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
