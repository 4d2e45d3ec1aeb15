import { KindlingError, suggest } from '../../core/common/errors.ts';
import { DATE, DOUBLE, LONG, STRING, TIMESTAMP, BOOLEAN } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { MICROS_PER_DAY, type Long, type Value } from '../../data/columns/values.ts';
import * as calendar from '../values/calendar.ts';
import {
  addMonths,
  civilDate,
  dayOfTimestamp,
  daysOf,
  MICROS_PER_SECOND,
  timeOfDay,
  timestampOf,
  weekdayOf,
} from '../values/calendar.ts';
import { clockOf } from '../values/date-text.ts';
import {
  addLongs,
  divideLongs,
  floorDivide,
  floorRemainder,
  multiplyLongs,
  subtractLongs,
  ValueError,
} from '../values/longs.ts';
import { roundDouble } from '../values/rounding.ts';
import { orNull, integersOnly } from './arithmetic.ts';
import { caster } from './casts.ts';
import { dayName, monthName, timestampFormatter, timestampParser, weekdayNamed } from './date-patterns.ts';
import { either, fixed, memoizeLast, MAY_FAIL, ofKind, type Definition, type Definitions } from './definition.ts';

const DEFAULT_PATTERN = 'yyyy-MM-dd HH:mm:ss';

const MONTHS_IN = new Map([
  ['year', 12],
  ['yyyy', 12],
  ['yy', 12],
  ['quarter', 3],
  ['month', 1],
  ['mon', 1],
  ['mm', 1],
]);

const MICROS_IN = new Map([
  ['week', 7 * MICROS_PER_DAY],
  ['day', MICROS_PER_DAY],
  ['dd', MICROS_PER_DAY],
  ['hour', calendar.MICROS_PER_HOUR],
  ['minute', calendar.MICROS_PER_MINUTE],
  ['second', MICROS_PER_SECOND],
  ['millisecond', 1000],
  ['microsecond', 1],
]);

function truncateDate(days: number, unit: string): number | null {
  if (unit.toLowerCase() === 'week') return days - weekdayOf(days);
  const months = MONTHS_IN.get(unit.toLowerCase());
  const { year, month } = civilDate(days);
  return months ? daysOf(year, month - ((month - 1) % months), 1) : null;
}

function truncateTimestamp(unit: string, micros: Long): Long | null {
  const days = truncateDate(dayOfTimestamp(micros), unit);
  if (days !== null) return timestampOf(days);
  const length = MICROS_IN.get(unit.toLowerCase());
  return length ? subtractLongs(micros, floorRemainder(micros, length)) : null;
}

/** The ISO week number. Week 1 holds the year's first Thursday. */
function weekOfYear(days: number): number {
  return Math.ceil(calendar.dayOfYear(days - weekdayOf(days) + 3) / 7);
}

function lastDay(days: number): number {
  const { year, month } = civilDate(days);
  return daysOf(year, month + 1, 0);
}

function nextDay(days: number, name: string): number {
  const weekday = weekdayNamed(name);
  if (weekday < 0) throw new KindlingError(`'${name}' is no day of the week. Write Monday, Mon or MO.`);
  return days + 1 + floorRemainder(weekday - weekdayOf(days + 1), 7);
}

function monthsBetween(end: Long, start: Long, rounds = true): number {
  const [endDays, startDays] = [dayOfTimestamp(end), dayOfTimestamp(start)];
  const [to, from] = [civilDate(endDays), civilDate(startDays)];
  const months = (to.year - from.year) * 12 + to.month - from.month;
  if (to.day === from.day || (endDays === lastDay(endDays) && startDays === lastDay(startDays))) return months;
  const seconds = (micros: Long): number => Math.floor(timeOfDay(micros) / MICROS_PER_SECOND);
  const exact = months + ((to.day - from.day) * 86_400 + seconds(end) - seconds(start)) / (31 * 86_400);
  return rounds ? roundDouble(exact, 8, 'half up') : exact;
}

function lengthOfUnit(unit: string): number {
  const length = MICROS_IN.get(unit.toLowerCase());
  if (length) return length;
  throw new KindlingError(
    `There is no unit of time "${unit}". ${suggest(unit, ['year', 'quarter', 'month', ...MICROS_IN.keys()])}`,
  );
}

function timestampAdd(unit: string, amount: Long, micros: Long): Long {
  const months = MONTHS_IN.get(unit.toLowerCase());
  return months
    ? timestampOf(addMonths(dayOfTimestamp(micros), months * Number(amount)), timeOfDay(micros))
    : addLongs(micros, multiplyLongs(amount, lengthOfUnit(unit)));
}

/** Counts complete units only. */
function timestampDiff(unit: string, start: Long, end: Long): Long {
  const months = MONTHS_IN.get(unit.toLowerCase());
  if (!months) return divideLongs(subtractLongs(end, start), lengthOfUnit(unit));
  if (end < start) return subtractLongs(0, timestampDiff(unit, end, start));
  const [from, to] = [civilDate(dayOfTimestamp(start)), civilDate(dayOfTimestamp(end))];
  const isShort = to.day < from.day || (to.day === from.day && timeOfDay(end) < timeOfDay(start));
  return Math.floor(((to.year - from.year) * 12 + to.month - from.month - Number(isShort)) / months);
}

function makeDate(year: Long, month: Long, day: Long): number {
  const days = calendar.validDays(Number(year), Number(month), Number(day));
  if (days === undefined)
    throw new ValueError(`There is no date with the year ${year}, month ${month} and day ${day}.`);
  return days;
}

/** Reads text by a pattern, or by `defaultPattern`. `finish` turns the timestamp into the result. */
function parsing(returns: DataType, finish: (micros: Long) => Value, defaultPattern?: string): Definition {
  return (types, args) => {
    if (types[0]?.kind === 'date' || types[0]?.kind === 'timestamp') {
      return fixed([TIMESTAMP, STRING], returns, finish, { optional: 1 })(types, args);
    }
    if (types.length === 1 && !defaultPattern) {
      const from =
        returns === TIMESTAMP && (types[0].kind === 'long' || types[0].kind === 'double') ? types[0] : STRING;
      return fixed([from], returns, caster(from, { type: returns }, false), MAY_FAIL)(types, args);
    }
    const parserFor = memoizeLast(timestampParser);
    const run = (text: string, pattern = defaultPattern!): Value => {
      const micros = parserFor(pattern)(text);
      if (micros !== undefined) return finish(micros);
      throw new ValueError(
        `'${text}' is no date of the pattern '${pattern}'. Correct either, or use try_to_timestamp to get null instead.`,
      );
    };
    return fixed([STRING, STRING], returns, run, { ...MAY_FAIL, optional: 1 })(types, args);
  };
}

function formatting(type: DataType, toMicros: (value: Long) => Long, optional: number): Definition {
  return (types, args) => {
    const formatterFor = memoizeLast(timestampFormatter);
    const run = (value: Long, pattern = DEFAULT_PATTERN): string => formatterFor(pattern)(toMicros(value));
    return fixed([type, STRING], STRING, run, { ...MAY_FAIL, optional })(types, args);
  };
}

const ofDate = (run: (days: number) => number): Definition => fixed([DATE], LONG, run);
const ofTimestamp = (run: (micros: Long) => Long): Definition => fixed([TIMESTAMP], LONG, run);
const fromCount = (micros: number): Definition =>
  fixed([LONG], TIMESTAMP, (count: Long) => multiplyLongs(count, micros), MAY_FAIL);
const toDate = parsing(DATE, dayOfTimestamp);
const toTimestamp = parsing(TIMESTAMP, (micros) => micros);

export const DATE_FUNCTIONS: Definitions = {
  year: ofDate((days) => civilDate(days).year),
  quarter: ofDate((days) => Math.ceil(civilDate(days).month / 3)),
  month: ofDate((days) => civilDate(days).month),
  'day dayofmonth': ofDate((days) => civilDate(days).day),
  dayofweek: ofDate((days) => ((weekdayOf(days) + 1) % 7) + 1),
  weekday: ofDate(weekdayOf),
  dayofyear: ofDate(calendar.dayOfYear),
  weekofyear: ofDate(weekOfYear),
  monthname: fixed([DATE], STRING, monthName),
  dayname: fixed([DATE], STRING, dayName),
  hour: ofTimestamp((micros) => clockOf(micros).hour),
  minute: ofTimestamp((micros) => clockOf(micros).minute),
  second: ofTimestamp((micros) => clockOf(micros).second),
  $exact_second: fixed(
    [TIMESTAMP],
    DOUBLE,
    (micros: Long) => floorRemainder(micros, calendar.MICROS_PER_MINUTE) / MICROS_PER_SECOND,
  ),
  'date_add dateadd': integersOnly(fixed([DATE, LONG], DATE, (days: number, count: Long) => days + Number(count))),
  date_sub: integersOnly(fixed([DATE, LONG], DATE, (days: number, count: Long) => days - Number(count))),
  'datediff date_diff': fixed([DATE, DATE], LONG, (end: number, start: number) => end - start),
  add_months: fixed([DATE, LONG], DATE, (days: number, count: Long) => addMonths(days, Number(count))),
  months_between: fixed([TIMESTAMP, TIMESTAMP, BOOLEAN], DOUBLE, monthsBetween, { optional: 1 }),
  last_day: fixed([DATE], DATE, lastDay),
  next_day: fixed([DATE, STRING], DATE, nextDay, MAY_FAIL),
  trunc: fixed([DATE, STRING], DATE, truncateDate),
  date_trunc: fixed([STRING, TIMESTAMP], TIMESTAMP, truncateTimestamp),
  timestampadd: fixed([STRING, LONG, TIMESTAMP], TIMESTAMP, timestampAdd, MAY_FAIL),
  timestampdiff: fixed([STRING, TIMESTAMP, TIMESTAMP], LONG, timestampDiff, MAY_FAIL),
  make_date: fixed([LONG, LONG, LONG], DATE, makeDate, MAY_FAIL),
  to_date: toDate,
  to_timestamp: toTimestamp,
  try_to_date: orNull(toDate),
  try_to_timestamp: orNull(toTimestamp),
  'unix_timestamp to_unix_timestamp': parsing(
    LONG,
    (micros) => divideLongs(micros, MICROS_PER_SECOND),
    DEFAULT_PATTERN,
  ),
  date_format: formatting(TIMESTAMP, (micros) => micros, 0),
  from_unixtime: formatting(LONG, (seconds) => multiplyLongs(seconds, MICROS_PER_SECOND), 1),
  timestamp_seconds: either(
    ofKind('double', () => fixed([DOUBLE], TIMESTAMP, caster(DOUBLE, { type: TIMESTAMP }, true))),
    fromCount(MICROS_PER_SECOND),
  ),
  timestamp_millis: fromCount(1000),
  timestamp_micros: fromCount(1),
  unix_seconds: ofTimestamp((micros) => floorDivide(micros, MICROS_PER_SECOND)),
  unix_millis: ofTimestamp((micros) => floorDivide(micros, 1000)),
  unix_micros: ofTimestamp((micros) => micros),
  unix_date: ofDate((days) => days),
  date_from_unix_date: fixed([LONG], DATE, Number),
};
