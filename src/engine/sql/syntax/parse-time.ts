// Literals of dates, timestamps and intervals.
import { DATE, isTemporal, LONG, STRING, TIMESTAMP, TIMESTAMP_NTZ, typeName } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { MICROS_PER_SECOND } from '../values/calendar.ts';
import { parseDate, parseWrittenTime } from '../values/date-text.ts';
import { intervalParser, isIntervalUnit, parseUnits, typeOfFields } from '../values/interval-text.ts';
import { intervalType, microsIn } from '../values/intervals.ts';
import { subtractLongs } from '../values/longs.ts';
import { fixedZone, toInstant } from '../values/zones.ts';
import { call, literal, type Expression, type ExpressionOf } from './ast.ts';
import { errorAt, placeError, type Place } from './place.ts';
import type { TokenReader } from './tokens.ts';

const TIME_TYPES = new Map(Object.entries({ DATE, TIMESTAMP, TIMESTAMP_LTZ: TIMESTAMP, TIMESTAMP_NTZ }));
const DAYS_FROM_TODAY = new Map(Object.entries({ yesterday: -1, today: 0, tomorrow: 1 }));

/** What a word such as `today` stands for, as a literal or in the cast of one. */
export function specialTime(text: Expression, type: DataType): Expression | undefined {
  if (text.kind !== 'literal' || typeof text.value !== 'string' || !isTemporal(type)) return undefined;
  const [word, place] = [text.value.trim().toLowerCase(), text.place];
  if (word === 'epoch') return literal(0, type, place);
  const days = DAYS_FROM_TODAY.get(word);
  if (word !== 'now' && days === undefined) return undefined;
  const operand =
    days === undefined
      ? call('now', [], place)
      : call('date_add', [call('current_date', [], place), literal(days, LONG)], place);
  return { kind: 'cast', operand, target: type, orNull: false, place };
}

function timeLiteral(text: string, type: DataType, place: Place): Expression | undefined {
  if (type === DATE) {
    const days = parseDate(text);
    return days === undefined ? undefined : literal(days, DATE, place);
  }
  const written = parseWrittenTime(text);
  if (!written) return undefined;
  const { local, zone } = written;
  if (type === TIMESTAMP_NTZ) return literal(local, type, place);
  return zone ? literal(toInstant(local, zone), type, place) : { kind: 'literal', value: local, type, local, place };
}

function seesAmount(reader: TokenReader, ahead: number): boolean {
  const isSigned = ['-', '+'].includes(reader.keyword(ahead));
  return ['number', 'string'].includes(reader.peek(ahead + Number(isSigned)).kind);
}

function seesAmountAndUnit(reader: TokenReader): boolean {
  return seesAmount(reader, 0) && isIntervalUnit(reader.keyword(reader.sees('-') || reader.sees('+') ? 2 : 1));
}

/** `INTERVAL '1 02:30' DAY TO MINUTE`, after its text. */
function parseRange(reader: TokenReader, text: string, isNegative: boolean, place: Place): ExpressionOf<'literal'> {
  const start = reader.next().text.toLowerCase();
  reader.expect('TO');
  const type = intervalType(start, reader.next().text.toLowerCase());
  if (!type || type.start === type.end)
    throw errorAt(
      place,
      'An interval goes from YEAR TO MONTH, or from one of DAY, HOUR, MINUTE and SECOND to a later one.',
    );
  const value = intervalParser(type)(text);
  if (value === undefined)
    throw errorAt(
      place,
      `'${text}' is not a valid ${typeName(type)}. Write all its fields, as in '1-6' or '2 12:30:00'.`,
    );
  return { kind: 'literal', value: isNegative ? subtractLongs(0, value) : value, type, place };
}

export function seesInterval(reader: TokenReader): boolean {
  return reader.sees('INTERVAL') && seesAmount(reader, 1);
}

/** `INTERVAL 3 DAYS 2 HOURS`, `INTERVAL '3 days'` or `INTERVAL '1-6' YEAR TO MONTH`. */
export function parseInterval(reader: TokenReader): ExpressionOf<'literal'> {
  const { place } = reader.next();
  const words: string[] = [];
  do {
    const isNegative = reader.acceptOneOf('-', '+') === '-';
    const { text } = reader.next();
    if (words.length === 0 && isIntervalUnit(reader.keyword()) && reader.keyword(1) === 'TO')
      return parseRange(reader, text, isNegative, place);
    words.push(!isNegative ? text : text.startsWith('-') ? text.slice(1) : `-${text}`);
    if (!isIntervalUnit(reader.keyword())) break;
    words.push(reader.next().text);
  } while (seesAmountAndUnit(reader));
  const parsed = parseUnits(words.join(' '));
  if (!parsed)
    throw errorAt(
      place,
      'An interval takes whole numbers of limited size, each with its unit, as in INTERVAL 1 DAY 3 HOURS.',
    );
  const { interval, fields } = parsed;
  const type = typeOfFields(fields);
  try {
    const value =
      type.kind === 'calendar_interval'
        ? interval
        : type.kind === 'year_month_interval'
          ? interval[0]
          : microsIn(interval);
    return { kind: 'literal', value, type, place };
  } catch (error) {
    throw placeError(error, place);
  }
}

/** A literal of a date, a timestamp or an interval, if one comes next. */
export function parseTimeLiteral(reader: TokenReader): Expression | undefined {
  if (seesInterval(reader)) return parseInterval(reader);
  if (reader.peek(1).kind !== 'string') return undefined;
  reader.refuse(['TIME'], 'Use a timestamp_ntz, or an interval since midnight.');
  const type = TIME_TYPES.get(reader.keyword());
  if (!type) return undefined;
  const { place } = reader.next();
  const { text } = reader.next();
  const found = timeLiteral(text, type, place) ?? specialTime(literal(text, STRING, place), type);
  if (found) return found;
  throw errorAt(place, `'${text}' is not a valid ${typeName(type)}. Write it as 2024-12-31 23:59:00.`);
}

/** What follows SET TIME ZONE: a name, an interval from UTC, or LOCAL for this machine's zone. */
export function parseTimeZone(reader: TokenReader): string {
  if (reader.accept('LOCAL')) return new Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (reader.peek().kind === 'string') return reader.next().text;
  if (!seesInterval(reader)) throw reader.unexpected('the name of a zone in quotes, an interval or LOCAL');
  const { value, type, place } = parseInterval(reader);
  const seconds = Number(value) / MICROS_PER_SECOND;
  if (type.kind === 'day_time_interval' && Number.isInteger(seconds) && Math.abs(seconds) <= 18 * 3600)
    return fixedZone(seconds).id;
  throw errorAt(place, 'A time zone is a whole number of seconds from UTC, and at most 18 hours.');
}
