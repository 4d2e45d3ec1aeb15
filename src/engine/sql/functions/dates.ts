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
import { entry, unlisted } from './entry.ts';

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
      return fixed([from], returns, caster(from, returns, false), MAY_FAIL)(types, args);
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
  year: entry(
    'column',
    'The year of a date.',
    ofDate((days) => civilDate(days).year),
  ),
  quarter: entry(
    'column',
    'The quarter of the year, from 1 to 4.',
    ofDate((days) => Math.ceil(civilDate(days).month / 3)),
  ),
  month: entry(
    'column',
    'The month, from 1 to 12.',
    ofDate((days) => civilDate(days).month),
  ),
  'day dayofmonth': entry(
    'column',
    'The day of the month, from 1.',
    ofDate((days) => civilDate(days).day),
  ),
  dayofweek: entry(
    'column',
    'The day of the week, where Sunday is 1.',
    ofDate((days) => ((weekdayOf(days) + 1) % 7) + 1),
  ),
  weekday: entry('column', 'The day of the week, where Monday is 0.', ofDate(weekdayOf)),
  dayofyear: entry('column', 'The day of the year, from 1.', ofDate(calendar.dayOfYear)),
  weekofyear: entry('column', 'The ISO week.', ofDate(weekOfYear)),
  monthname: entry('column', "The first three letters of the month's name.", fixed([DATE], STRING, monthName)),
  dayname: entry('column', "The first three letters of the weekday's name.", fixed([DATE], STRING, dayName)),
  hour: entry(
    'column',
    'The hour in UTC, from 0 to 23.',
    ofTimestamp((micros) => clockOf(micros).hour),
  ),
  minute: entry(
    'column',
    'The minute, from 0 to 59.',
    ofTimestamp((micros) => clockOf(micros).minute),
  ),
  second: entry(
    'column',
    'The second, from 0 to 59.',
    ofTimestamp((micros) => clockOf(micros).second),
  ),
  $exact_second: unlisted(
    fixed(
      [TIMESTAMP],
      DOUBLE,
      (micros: Long) => floorRemainder(micros, calendar.MICROS_PER_MINUTE) / MICROS_PER_SECOND,
    ),
  ),
  'date_add dateadd': entry(
    'start, days',
    'The date that many days later.',
    integersOnly(fixed([DATE, LONG], DATE, (days: number, count: Long) => days + Number(count))),
  ),
  date_sub: entry(
    'start, days',
    'The date that many days earlier.',
    integersOnly(fixed([DATE, LONG], DATE, (days: number, count: Long) => days - Number(count))),
  ),
  'datediff date_diff': entry(
    'end, start',
    'The days from the second date to the first.',
    fixed([DATE, DATE], LONG, (end: number, start: number) => end - start),
  ),
  add_months: entry(
    'start, months',
    "The date that many months later, or that month's last day if it is too short.",
    fixed([DATE, LONG], DATE, (days: number, count: Long) => addMonths(days, Number(count))),
  ),
  months_between: entry(
    'end, start, rounds?: boolean',
    'The months from the second date to the first, with a fraction.',
    fixed([TIMESTAMP, TIMESTAMP, BOOLEAN], DOUBLE, monthsBetween, { optional: 1 }),
  ),
  last_day: entry('column', 'The last day of the month.', fixed([DATE], DATE, lastDay)),
  next_day: entry(
    'column, weekday: string',
    "The first such weekday after the date, as in `'Mon'`.",
    fixed([DATE, STRING], DATE, nextDay, MAY_FAIL),
  ),
  trunc: entry(
    'column, unit: string',
    "The first day of the `'year'`, `'quarter'`, `'month'` or `'week'`.",
    fixed([DATE, STRING], DATE, truncateDate),
  ),
  date_trunc: entry(
    'unit: string, column',
    "Like `trunc` for timestamps, down to `'day'`, `'hour'`, `'minute'` and `'second'`.",
    fixed([STRING, TIMESTAMP], TIMESTAMP, truncateTimestamp),
  ),
  timestampadd: entry(
    'unit: string, amount, start',
    'The timestamp that many units later.',
    fixed([STRING, LONG, TIMESTAMP], TIMESTAMP, timestampAdd, MAY_FAIL),
  ),
  timestampdiff: entry(
    'unit: string, start, end',
    'The whole units from the first timestamp to the second.',
    fixed([STRING, TIMESTAMP, TIMESTAMP], LONG, timestampDiff, MAY_FAIL),
  ),
  make_date: entry(
    'year, month, day',
    'The date of a year, a month and a day.',
    fixed([LONG, LONG, LONG], DATE, makeDate, MAY_FAIL),
  ),
  to_date: entry(
    'column, pattern?: string',
    "Reads text such as `2024-12-31`, or by a pattern such as `'dd/MM/yyyy'`.",
    toDate,
  ),
  to_timestamp: entry(
    'column, pattern?: string',
    "Reads text as a timestamp, by a pattern such as `'yyyy-MM-dd HH:mm'` if one is given.",
    toTimestamp,
  ),
  try_to_date: entry('column, pattern?: string', 'Like `to_date`, with null for text that is no date.', orNull(toDate)),
  try_to_timestamp: entry(
    'column, pattern?: string',
    'As `to_timestamp`, but null for text that does not fit.',
    orNull(toTimestamp),
  ),
  'unix_timestamp to_unix_timestamp': entry(
    'column?, pattern?: string',
    'A timestamp, a date or text, as seconds since 1970.',
    parsing(LONG, (micros) => divideLongs(micros, MICROS_PER_SECOND), DEFAULT_PATTERN),
  ),
  date_format: entry(
    'column, pattern: string',
    "Formats a date or a timestamp by a pattern such as `'dd MMM yyyy HH:mm'`.",
    formatting(TIMESTAMP, (micros) => micros, 0),
  ),
  from_unixtime: entry(
    'column, pattern?: string',
    'Seconds since 1970, as text.',
    formatting(LONG, (seconds) => multiplyLongs(seconds, MICROS_PER_SECOND), 1),
  ),
  timestamp_seconds: entry(
    'column',
    'Seconds since 1970, as a timestamp.',
    either(
      ofKind('double', () => fixed([DOUBLE], TIMESTAMP, caster(DOUBLE, TIMESTAMP, true))),
      fromCount(MICROS_PER_SECOND),
    ),
  ),
  timestamp_millis: entry('column', 'The timestamp that many milliseconds after the start of 1970.', fromCount(1000)),
  timestamp_micros: entry('column', 'The timestamp that many microseconds after the start of 1970.', fromCount(1)),
  unix_seconds: entry(
    'column',
    'The whole seconds from the start of 1970 to a timestamp.',
    ofTimestamp((micros) => floorDivide(micros, MICROS_PER_SECOND)),
  ),
  unix_millis: entry(
    'column',
    'The whole milliseconds from the start of 1970 to a timestamp.',
    ofTimestamp((micros) => floorDivide(micros, 1000)),
  ),
  unix_micros: entry(
    'column',
    'The microseconds from the start of 1970 to a timestamp.',
    ofTimestamp((micros) => micros),
  ),
  unix_date: entry(
    'column',
    'The days from the start of 1970 to a date.',
    ofDate((days) => days),
  ),
  date_from_unix_date: entry('days', 'The date that many days after the start of 1970.', fixed([LONG], DATE, Number)),
};
