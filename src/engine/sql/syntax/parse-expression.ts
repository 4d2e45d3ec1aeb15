import { BOOLEAN, NULL, STRING } from '../../data/columns/data-types.ts';
import { call, connect, literal, type Expression, type Call, type SortKey, type WindowDefinition } from './ast.ts';
import { operate } from './chains.ts';
import { parseFrame } from './parse-frame.ts';
import { parseLambda, seesLambda } from './parse-lambda.ts';
import { parseLiteral } from './parse-literal.ts';
import { specialTime } from './parse-time.ts';
import { parseType } from './parse-type.ts';
import { errorAt, type Place } from './place.ts';
import type { TokenReader } from './tokens.ts';

/** Binary operators, from the lowest precedence to the highest. */
const BINARY_LEVELS = [
  ['=', '==', '<=>', '<>', '!=', '<', '<=', '>', '>='],
  ['|'],
  ['^'],
  ['&'],
  ['<<', '>>', '>>>'],
  ['+', '-', '||'],
  ['*', '/', '%', 'DIV'],
];

const FUNCTION_OF_OPERATOR: Record<string, string> = {
  '==': '=',
  '<>': '!=',
  '||': 'concat',
  DIV: 'div',
};

function parseCase(reader: TokenReader): Expression {
  const { place } = reader.next();
  const subject = reader.sees('WHEN') ? undefined : parseExpression(reader);
  const args: Expression[] = [];
  do {
    reader.expect('WHEN');
    const test = parseExpression(reader);
    reader.expect('THEN');
    args.push(subject ? call('=', [subject, test], test.place) : test, parseExpression(reader));
  } while (reader.sees('WHEN'));
  if (reader.accept('ELSE')) args.push(parseExpression(reader));
  reader.expect('END');
  return call('case', args, place);
}

function parseStar(reader: TokenReader, qualifier: string[], place: Place): Expression {
  if (!reader.sees('EXCEPT (') || reader.seesQuery(2)) return { kind: 'star', qualifier, place };
  reader.next();
  return { kind: 'star', qualifier, except: reader.namesInParentheses(), place };
}

function parseColumn(reader: TokenReader): Expression {
  const { place } = reader;
  const path = [reader.name()];
  while (reader.accept('.')) {
    if (reader.accept('*')) return parseStar(reader, path, place);
    path.push(reader.name('a column name'));
  }
  return { kind: 'column', path, place };
}

function parsePrimary(reader: TokenReader): Expression {
  const { place } = reader;
  if (seesLambda(reader)) return parseLambda(reader, parseExpression);
  const constant = parseLiteral(reader);
  if (constant) return constant;
  if (reader.accept('*')) return parseStar(reader, [], place);
  if (reader.sees('CASE')) return parseCase(reader);
  if (reader.sees('EXISTS (') && reader.seesQuery(2)) {
    reader.next();
    return { kind: 'subquery', form: 'exists', query: reader.inParentheses(reader.parseQuery), operands: [], place };
  }
  if (reader.sees('(') && reader.seesQuery(1)) {
    return { kind: 'subquery', form: 'scalar', query: reader.inParentheses(reader.parseQuery), operands: [], place };
  }
  if (reader.sees('(')) {
    const items = reader.inParentheses(() => reader.list(parseExpression));
    return items.length === 1 ? items[0] : call('struct', items, place);
  }
  const isFunctionName = reader.seesName() || ['LEFT', 'RIGHT', 'LIKE', 'WINDOW'].includes(reader.keyword());
  if (isFunctionName && reader.keyword(1) === '(') return parseCall(reader);
  const clock = reader.acceptOneOf('CURRENT_DATE', 'CURRENT_TIMESTAMP');
  if (clock) return call(clock.toLowerCase(), [], place);
  // Spark lets most keywords name a column, and these are common column names.
  const isColumnName = [
    'END',
    'GROUP',
    'ORDER',
    'LEFT',
    'RIGHT',
    'OFFSET',
    'CLUSTER',
    'SORT',
    'FULL',
    'WINDOW',
    'LIMIT',
  ].includes(reader.keyword());
  if (reader.seesName() || (isColumnName && reader.keyword(1) !== 'BY')) return parseColumn(reader);
  throw reader.unexpected('a column, a value or a function');
}

function parsePostfix(reader: TokenReader): Expression {
  let operand = parsePrimary(reader);
  for (;;) {
    const { place } = reader;
    if (reader.accept('[')) {
      operand = call('[]', [operand, parseExpression(reader)], place);
      reader.expect(']');
    } else if (reader.accept('.')) operand = call('[]', [operand, literal(reader.name('a field name'), STRING)], place);
    else if (reader.accept('::')) operand = { kind: 'cast', operand, target: parseType(reader), orNull: false, place };
    else return operand;
  }
}

function parseUnary(reader: TokenReader): Expression {
  const { place } = reader;
  const isNegativeNumber = reader.sees('-') && reader.peek(1).kind === 'number';
  const sign = isNegativeNumber ? undefined : reader.acceptOneOf('-', '+', '~');
  if (!sign) return parsePostfix(reader);
  return call({ '-': 'negative', '+': 'positive', '~': '~' }[sign], [reader.nested(parseUnary)], place);
}

/** An expression with no AND, OR, NOT, IN, LIKE, BETWEEN or IS at its top. */
function parseValue(reader: TokenReader, level = 0): Expression {
  if (level === BINARY_LEVELS.length) return parseUnary(reader);
  let left = parseValue(reader, level + 1);
  while (BINARY_LEVELS[level].includes(reader.keyword())) {
    const operator = reader.keyword();
    const { place } = reader.next();
    left = operate(FUNCTION_OF_OPERATOR[operator] ?? operator, left, parseValue(reader, level + 1), place);
  }
  if (reader.sees('===') || reader.sees('&&')) {
    throw errorAt(reader.place, `${reader.keyword()} is JavaScript. In SQL, write ${reader.sees('&&') ? 'AND' : '='}.`);
  }
  return left;
}

function parseIn(reader: TokenReader, operand: Expression, place: Place): Expression {
  if (!reader.seesQuery(1))
    return call('in', [operand, ...reader.inParentheses(() => reader.list(parseExpression))], place);
  const operands = operand.kind === 'call' && operand.name === 'struct' ? operand.args : [operand];
  return { kind: 'subquery', form: 'in', query: reader.inParentheses(reader.parseQuery), operands, place };
}

function parseIs(reader: TokenReader, operand: Expression, place: Place): Expression {
  const isNegated = reader.accept('NOT');
  const negateIf = (negate: boolean, test: Expression): Expression => (negate ? call('not', [test], place) : test);
  if (reader.acceptOneOf('NULL', 'UNKNOWN')) return call(isNegated ? 'isnotnull' : 'isnull', [operand], place);
  if (reader.accept('DISTINCT FROM')) return negateIf(!isNegated, call('<=>', [operand, parseValue(reader)], place));
  const truth = reader.acceptOneOf('TRUE', 'FALSE');
  if (!truth) throw reader.unexpected('NULL, TRUE, FALSE or DISTINCT FROM');
  return negateIf(isNegated, call('<=>', [operand, literal(truth === 'TRUE', BOOLEAN)], place));
}

function parseTest(reader: TokenReader, operand: Expression, place: Place, isNegated = false): Expression | undefined {
  if (reader.accept('IN')) return parseIn(reader, operand, place);
  if (reader.accept('BETWEEN')) {
    const low = parseValue(reader);
    reader.expect('AND');
    return call('between', [operand, low, parseValue(reader)], place);
  }
  const matching = reader.acceptOneOf('LIKE', 'ILIKE', 'RLIKE', 'REGEXP');
  if (!matching) return undefined;
  const quantifier = /^I?LIKE$/.test(matching) && reader.keyword(1) === '(' && reader.acceptOneOf('ANY', 'SOME', 'ALL');
  if (quantifier) {
    const patterns = reader.inParentheses(() => reader.list(parseExpression));
    const tests = patterns.map((pattern) => call(matching.toLowerCase(), [operand, pattern], place));
    // NOT applies to each pattern, so the caller's negation of the whole needs the other connective.
    const connective = (quantifier === 'ALL') === isNegated ? 'or' : 'and';
    return tests.length === 1 ? tests[0] : call(connective, tests, place);
  }
  const args = [operand, parseValue(reader)];
  if (reader.accept('ESCAPE')) args.push(parseLiteral(reader) ?? literal(null, NULL));
  return call(matching.toLowerCase(), args, place);
}

function parsePredicate(reader: TokenReader): Expression {
  const start = reader.place;
  if (reader.acceptOneOf('NOT', '!')) return call('not', [reader.nested(parsePredicate)], start);
  const operand = parseValue(reader);
  const { place } = reader;
  if (reader.accept('IS')) return parseIs(reader, operand, place);
  if (!reader.accept('NOT')) return parseTest(reader, operand, place) ?? operand;
  const test = parseTest(reader, operand, place, true);
  if (!test) throw reader.unexpected('IN, LIKE, RLIKE or BETWEEN');
  return call('not', [test], place);
}

function parseChain(reader: TokenReader, name: 'and' | 'or', parseOperand: () => Expression): Expression {
  let chain = parseOperand();
  while (reader.sees(name.toUpperCase())) {
    const { place } = reader.next();
    chain = connect(name, chain, parseOperand(), place);
  }
  return chain;
}

export function parseExpression(reader: TokenReader): Expression {
  return reader.nested(() => parseChain(reader, 'or', () => parseChain(reader, 'and', () => parsePredicate(reader))));
}

/** An expression with an optional alias, as in a select list. */
export function parseNamedExpression(reader: TokenReader): Expression {
  const operand = parseExpression(reader);
  if (!reader.accept('AS') && !reader.seesName()) return operand;
  const names = reader.sees('(')
    ? reader.namesInParentheses()
    : [reader.name('a name, in `backticks` if it has spaces')];
  return { kind: 'alias', operand, names, place: operand.place };
}

export function parseSortKey(reader: TokenReader): SortKey {
  const expression = parseExpression(reader);
  const descending = reader.acceptOneOf('ASC', 'DESC') === 'DESC';
  const nulls = reader.acceptOneOf('NULLS FIRST', 'NULLS LAST');
  return { expression, descending, nullsFirst: nulls ? nulls === 'NULLS FIRST' : !descending };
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

const UNIT_FIRST = new Set([
  'timestampadd',
  'timestampdiff',
  'timediff',
  'dateadd',
  'date_add',
  'datediff',
  'date_diff',
]);
const TIME_UNIT = /^(YEAR|QUARTER|MONTH|WEEK|DAY|DAYOFYEAR|HOUR|MINUTE|SECOND|MILLISECOND|MICROSECOND)$/;

/** `datediff(DAY, a, b)` and similar calls start with an unquoted unit. With only two arguments, `DAY` is a column. */
function withUnit(parsed: Call): Call {
  const [unit, ...rest] = parsed.args;
  if (!UNIT_FIRST.has(parsed.name) || rest.length !== 2 || unit.kind !== 'column') return parsed;
  if (!TIME_UNIT.test(unit.path[0].toUpperCase())) return parsed;
  const name = parsed.name.endsWith('add') ? 'timestampadd' : 'timestampdiff';
  return { ...parsed, name, args: [literal(unit.path[0], STRING), ...rest] };
}

const KEYWORD_SEPARATORS = new Map([
  ['position', ['IN']],
  ['substr', ['FROM', 'FOR']],
  ['substring', ['FROM', 'FOR']],
  ['overlay', ['PLACING', 'FROM', 'FOR']],
]);

/** What is inside the parentheses. A few functions separate their arguments with keywords. */
function parseArguments(reader: TokenReader, name: string, place: Place): Expression {
  if (name === 'cast' || name === 'try_cast') {
    const operand = parseExpression(reader);
    reader.expect('AS');
    const target = parseType(reader);
    return specialTime(operand, target) ?? { kind: 'cast', operand, target, orNull: name === 'try_cast', place };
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
  const separators = [',', ...(KEYWORD_SEPARATORS.get(name) ?? [])];
  if (/^(pos)?explode(_outer)?$/.test(name)) reader.accept('COLLECTION =>');
  if (/^inline(_outer)?$/.test(name)) reader.accept('INPUT =>');
  const args = [parseArgument(reader)];
  while (reader.acceptOneOf(...separators)) args.push(parseArgument(reader));
  reader.refuse(['=>'], 'Give the arguments in order, without names.');
  return withUnit({ ...call(name, args, place), distinct, ignoreNulls: reader.accept('IGNORE NULLS') });
}

export function parseCall(reader: TokenReader): Expression {
  const { text, place } = reader.next();
  const parsed = reader.inParentheses(() => parseArguments(reader, text.toLowerCase(), place));
  if (parsed.kind !== 'call') return parsed;
  if (reader.accept('WITHIN GROUP ( ORDER BY')) {
    parsed.withinGroup = reader.list(parseSortKey);
    reader.expect(')');
  }
  if (reader.accept('FILTER ( WHERE')) {
    parsed.filter = parseExpression(reader);
    reader.expect(')');
  }
  if (reader.acceptOneOf('IGNORE NULLS', 'RESPECT NULLS') === 'IGNORE NULLS') parsed.ignoreNulls = true;
  if (reader.accept('OVER')) parsed.over = reader.sees('(') ? parseWindowDefinition(reader) : reader.name('a window');
  return parsed;
}
