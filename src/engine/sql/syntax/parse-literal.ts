import { suggest } from '../../core/common/errors.ts';
import { BOOLEAN, DATE, DOUBLE, LONG, NULL, STRING, TIMESTAMP } from '../../data/columns/data-types.ts';
import { narrowLong } from '../../data/columns/values.ts';
import { parseDate, parseTimestamp } from '../values/date-text.ts';
import { literal, type Expression } from './ast.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './tokens.ts';

const INTERVAL_UNITS = new Map<string, ['months' | 'days' | 'micros', number]>([
  ['YEAR', ['months', 12]],
  ['MONTH', ['months', 1]],
  ['WEEK', ['days', 7]],
  ['DAY', ['days', 1]],
  ['HOUR', ['micros', 3_600_000_000]],
  ['MINUTE', ['micros', 60_000_000]],
  ['SECOND', ['micros', 1_000_000]],
  ['MILLISECOND', ['micros', 1000]],
  ['MICROSECOND', ['micros', 1]],
]);

function intervalUnit(word: string): ['months' | 'days' | 'micros', number] | undefined {
  return INTERVAL_UNITS.get(word.toUpperCase().replace(/S$/, ''));
}

function parseNumber(reader: TokenReader): Expression {
  const { place } = reader;
  const text = (reader.accept('-') ? '-' : '') + reader.next().text;
  const whole = /^(-?\d+)[lsy]?$/i.exec(text);
  if (whole && BigInt.asIntN(64, BigInt(whole[1])) === BigInt(whole[1])) {
    return literal(narrowLong(BigInt(whole[1])), LONG, place);
  }
  const value = parseFloat(text);
  if (/\dd$/i.test(text)) return literal(value, DOUBLE, place);
  // A decimal has no negative zero.
  return literal(/f$/i.test(text) ? Math.fround(value) : value + 0, DOUBLE, place);
}

function parseString(reader: TokenReader): string {
  let text = '';
  while (reader.peek().kind === 'string') text += reader.next().text;
  return text;
}

function seesAmount(reader: TokenReader, ahead: number): boolean {
  return ['number', 'string'].includes(reader.peek(reader.keyword(ahead) === '-' ? ahead + 1 : ahead).kind);
}

/** `INTERVAL 3 DAYS`, `INTERVAL '3' DAY` or `INTERVAL '1 month 3 days'`. */
function parseInterval(reader: TokenReader): Expression {
  const { place } = reader.next();
  const words: string[] = [];
  do {
    words.push(...((reader.accept('-') ? '-' : '') + reader.next().text).trim().split(/\s+/));
    if (intervalUnit(reader.keyword())) words.push(reader.next().text);
  } while (seesAmount(reader, 0) && intervalUnit(reader.keyword(reader.sees('-') ? 2 : 1)));
  reader.refuse(['TO'], 'Write the interval as INTERVAL 1 DAY 2 HOURS.');
  const interval = { months: 0, days: 0, micros: 0 };
  for (let i = 0; i < words.length; i += 2) {
    const unit = intervalUnit(words[i + 1] ?? '');
    if (!unit || !/^[+-]?\d+$/.test(words[i])) {
      throw errorAt(place, 'An interval takes whole numbers, each with its unit, as in INTERVAL 1 MONTH 3 DAYS.');
    }
    interval[unit[0]] += Number(words[i]) * unit[1];
  }
  return { kind: 'interval', ...interval, text: words.join(' '), place };
}

function parseDateLiteral(reader: TokenReader): Expression {
  const isDate = reader.sees('DATE');
  const { place } = reader.next();
  const text = parseString(reader);
  const value = isDate ? parseDate(text) : parseTimestamp(text);
  if (value !== undefined) return literal(value, isDate ? DATE : TIMESTAMP, place);
  throw errorAt(place, `'${text}' is not a valid ${isDate ? 'date' : 'timestamp'}. Write it as 2024-12-31 23:59:00.`);
}

function parseParameter(reader: TokenReader): Expression {
  const { place } = reader.next();
  const name = reader.name('the name of a parameter');
  reader.usedParameters.add(name);
  const value = reader.parameters.get(name);
  if (value) return { ...value, place };
  const advice =
    reader.parameters.size > 0
      ? suggest(name, [...reader.parameters.keys()])
      : `Give it one with spark.sql(query, { ${name}: ... }).`;
  throw errorAt(place, `The parameter :${name} has no value. ${advice}`);
}

/** A constant, if one comes next. */
export function parseLiteral(reader: TokenReader): Expression | undefined {
  const { kind, place } = reader.peek();
  if (kind === 'number' || (reader.sees('-') && reader.peek(1).kind === 'number')) return parseNumber(reader);
  if (kind === 'string') return literal(parseString(reader), STRING, place);
  if (reader.accept('NULL')) return literal(null, NULL, place);
  if (reader.accept('TRUE')) return literal(true, BOOLEAN, place);
  if (reader.accept('FALSE')) return literal(false, BOOLEAN, place);
  if (reader.sees(':')) return parseParameter(reader);
  if (reader.sees('INTERVAL') && seesAmount(reader, 1)) return parseInterval(reader);
  if (reader.peek(1).kind !== 'string') return undefined;
  if (reader.sees('X')) throw errorAt(place, 'Binary literals are not supported.');
  return reader.sees('DATE') || reader.sees('TIMESTAMP') ? parseDateLiteral(reader) : undefined;
}
