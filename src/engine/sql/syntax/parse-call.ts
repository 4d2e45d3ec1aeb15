import { STRING } from '../../data/columns/data-types.ts';
import {
  call,
  literal,
  type Call,
  type Expression,
  type SortKey,
  type WindowDefinition,
  type WindowFrame,
} from './ast.ts';
import { parseExpression, parseNamedExpression, parseValue } from './parse-expression.ts';
import { parseType } from './parse-type.ts';
import { errorAt, type Place } from './place.ts';
import type { TokenReader } from './token-reader.ts';

export function parseSortKey(reader: TokenReader): SortKey {
  const expression = parseExpression(reader);
  const descending = reader.acceptOneOf('ASC', 'DESC') === 'DESC';
  const nulls = reader.acceptOneOf('NULLS FIRST', 'NULLS LAST');
  return { expression, descending, nullsFirst: nulls ? nulls === 'NULLS FIRST' : !descending };
}

function parseBound(reader: TokenReader): number {
  if (reader.accept('CURRENT ROW')) return 0;
  reader.refuse(['INTERVAL'], 'Order by a date or by unix_timestamp(...), and give the frame in days or seconds.');
  const isUnbounded = reader.accept('UNBOUNDED');
  if (!isUnbounded && reader.peek().kind !== 'number') throw reader.unexpected('a number, UNBOUNDED or CURRENT ROW');
  const distance = isUnbounded ? Infinity : parseFloat(reader.next().text);
  if (reader.accept('PRECEDING')) return 0 - distance;
  reader.expect('FOLLOWING');
  return distance;
}

function parseFrame(reader: TokenReader): WindowFrame | undefined {
  const keyword = reader.acceptOneOf('ROWS', 'RANGE');
  if (!keyword) return undefined;
  const unit = keyword === 'ROWS' ? 'rows' : 'range';
  if (!reader.accept('BETWEEN')) return { unit, start: parseBound(reader), end: 0 };
  const start = parseBound(reader);
  reader.expect('AND');
  return { unit, start, end: parseBound(reader) };
}

export function parseWindowDefinition(reader: TokenReader): WindowDefinition {
  return reader.inParentheses(() => ({
    partitionBy: reader.acceptOneOf('PARTITION BY', 'DISTRIBUTE BY') ? reader.list(parseExpression) : [],
    orderBy: reader.acceptOneOf('ORDER BY', 'SORT BY') ? reader.list(parseSortKey) : [],
    frame: parseFrame(reader),
  }));
}

function parseTrim(reader: TokenReader, place: Place): Expression {
  const side = reader.acceptOneOf('BOTH', 'LEADING', 'TRAILING') ?? 'BOTH';
  const name = { BOTH: 'btrim', LEADING: 'ltrim', TRAILING: 'rtrim' }[side];
  if (reader.accept('FROM')) return call(name, [parseValue(reader)], place);
  const first = parseValue(reader);
  if (!reader.acceptOneOf('FROM', ',')) return call(side === 'BOTH' ? 'trim' : name, [first], place);
  const text = parseValue(reader);
  return call(name, name === 'btrim' ? [text, first] : [first, text], place);
}

const UNIT_FIRST = new Set(['timestampadd', 'timestampdiff', 'dateadd', 'date_add', 'datediff', 'date_diff']);
const TIME_UNIT = /^(YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND|MILLISECOND|MICROSECOND)$/;

/** `datediff(DAY, a, b)` and similar calls start with an unquoted unit. With only two arguments, `DAY` is a column. */
function withUnit(parsed: Call): Call {
  const [unit, ...rest] = parsed.args;
  if (!UNIT_FIRST.has(parsed.name) || rest.length !== 2 || unit.kind !== 'column') return parsed;
  if (!TIME_UNIT.test(unit.path[0].toUpperCase())) return parsed;
  const name = parsed.name.endsWith('add') ? 'timestampadd' : 'timestampdiff';
  return { ...parsed, name, args: [literal(unit.path[0], STRING), ...rest] };
}

/** What is inside the parentheses. A few functions separate their arguments with keywords. */
function parseArguments(reader: TokenReader, name: string, place: Place): Expression {
  if (name === 'cast' || name === 'try_cast') {
    const operand = parseExpression(reader);
    reader.expect('AS');
    return { kind: 'cast', operand, target: parseType(reader), orNull: name === 'try_cast', place };
  }
  if (name === 'trim') return parseTrim(reader, place);
  if (name === 'extract') {
    const field = literal(reader.next().text, STRING);
    reader.expect('FROM');
    return call('date_part', [field, parseValue(reader)], place);
  }
  if (reader.sees('SELECT') && ['any', 'some', 'all'].includes(name)) {
    throw errorAt(
      place,
      `${name.toUpperCase()} with a subquery is not supported. Use IN or EXISTS, or compare with its min or max.`,
    );
  }
  if (reader.sees(')')) return call(name, [], place);
  const distinct = reader.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  const parseArgument = name === 'struct' ? parseNamedExpression : name === 'position' ? parseValue : parseExpression;
  const separators = name === 'position' ? [',', 'IN'] : name.startsWith('substr') ? [',', 'FROM', 'FOR'] : [','];
  const args = [parseArgument(reader)];
  while (reader.acceptOneOf(...separators)) args.push(parseArgument(reader));
  reader.refuse(['->'], 'Use explode, or F.udf, in place of a lambda function.');
  reader.refuse(['=>'], 'Give the arguments in order, without names.');
  return withUnit({ ...call(name, args, place), distinct, ignoreNulls: reader.accept('IGNORE NULLS') });
}

export function parseCall(reader: TokenReader): Expression {
  const { text, place } = reader.next();
  const parsed = reader.inParentheses(() => parseArguments(reader, text.toLowerCase(), place));
  if (parsed.kind !== 'call') return parsed;
  reader.refuse(['WITHIN GROUP'], 'Use percentile(column, p), or array_join(sort_array(collect_list(column)), ...).');
  if (reader.accept('FILTER ( WHERE')) {
    parsed.filter = parseExpression(reader);
    reader.expect(')');
  }
  if (reader.acceptOneOf('IGNORE NULLS', 'RESPECT NULLS') === 'IGNORE NULLS') parsed.ignoreNulls = true;
  if (reader.accept('OVER')) parsed.over = reader.sees('(') ? parseWindowDefinition(reader) : reader.name('a window');
  return parsed;
}
