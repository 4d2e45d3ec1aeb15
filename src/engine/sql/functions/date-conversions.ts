// Making dates and timestamps from text, numbers and other zones, and the reverse.
import {
  DATE,
  decimalOf,
  INT,
  isFloating,
  isIntegral,
  isNumeric,
  isTemporal,
  LONG,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../data/columns/data-types.ts';
import { decimalText, shiftDigits } from '../../data/columns/decimals.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { checkedDays, MICROS_PER_MINUTE, MICROS_PER_SECOND, timestampOf, validDays } from '../values/calendar.ts';
import { dayIn, startOfDay } from '../values/date-arithmetic.ts';
import { validTime } from '../values/date-text.ts';
import {
  checkedLong,
  divideLongs,
  floorDivide,
  floorRemainder,
  multiplyLongs,
  saturate,
  subtractLongs,
  ValueError,
} from '../values/longs.ts';
import { sessionZone } from '../values/session-zone.ts';
import { toInstant, toLocal, zoneNamed } from '../values/zones.ts';
import { orNull } from './arithmetic.ts';
import { canCast, caster } from './casts.ts';
import { timestampFormatter } from './date-formatter.ts';
import { writtenTimeParser } from './date-parser.ts';
import { either, fixed, MAY_FAIL, memoizeLast, onlyFor, type Definition, type Definitions } from './definition.ts';
import { entry } from './entry.ts';

const DEFAULT_PATTERN = 'yyyy-MM-dd HH:mm:ss';

/** The type of the seconds that the `make_` functions take. Its unscaled value is microseconds. */
export const SECONDS = decimalOf(18, 6);

/**
 * Reads text by a pattern. `finish` is given an instant, or for a `timestamp_ntz` a local time. As in Spark, a timestamp
 * of either kind is passed on as it is.
 */
function byPattern(returns: DataType, finish: (micros: Long) => Value = (micros) => micros): Definition {
  return (types, args) => {
    const [from] = types;
    if (from && isTemporal(from)) {
      const run = (value: Long): Value =>
        finish(from.kind === 'date' ? startOfDay(value as number, sessionZone()) : value);
      return fixed([from, STRING], returns, run, { optional: 1 })(types, args);
    }
    const parserFor = memoizeLast(writtenTimeParser);
    const run = (text: string, pattern = DEFAULT_PATTERN): Value => {
      const written = parserFor(pattern)(text);
      if (written)
        return finish(
          returns === TIMESTAMP_NTZ ? written.local : toInstant(written.local, written.zone ?? sessionZone()),
        );
      throw new ValueError(
        `'${text}' is no date of the pattern '${pattern}'. Correct either, or use try_to_timestamp to get null instead.`,
        { condition: 'CANNOT_PARSE_TIMESTAMP' },
      );
    };
    return fixed([STRING, STRING], returns, run, { ...MAY_FAIL, optional: 1 })(types, args);
  };
}

/** A cast, or with a second argument, reading by a pattern. */
function reading(returns: DataType, finish?: (micros: Long) => Value): Definition {
  return (types, args) => {
    if (types.length !== 1) return byPattern(returns, finish)(types, args);
    const from = canCast(types[0], returns) ? types[0] : STRING;
    return fixed([from], returns, caster(from, returns, false), MAY_FAIL)(types, args);
  };
}

function formatting(type: DataType, toMicros: (value: Long) => Long, optional: number): Definition {
  return (types, args) => {
    const formatterFor = memoizeLast(timestampFormatter);
    const run = (value: Long, pattern = DEFAULT_PATTERN): string => formatterFor(pattern)(toMicros(value));
    return fixed([type, STRING], STRING, run, { ...MAY_FAIL, optional })(types, args);
  };
}

function makeDate(year: number, month: number, day: number): number {
  const days = validDays(year, month, day);
  if (days !== undefined) return days;
  throw new ValueError(`There is no date with the year ${year}, month ${month} and day ${day}.`, {
    condition: 'DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION',
  });
}

/** A second of exactly 60 is the start of the next minute. */
function makeLocal(year: number, month: number, day: number, hour: number, minute: number, micros: Long): Long {
  const time = hour >= 0 && minute >= 0 ? validTime(hour, minute, 0, '') : undefined;
  if (time !== undefined && micros >= 0 && micros <= MICROS_PER_MINUTE)
    return timestampOf(makeDate(year, month, day), time + Number(micros));
  throw new ValueError(
    `There is no time with the hour ${hour}, minute ${minute} and second ${decimalText(micros, 6)}.`,
  );
}

function makeInstant(
  year: number,
  month: number,
  day: number,
  hour: number,
  minute: number,
  micros: Long,
  zone?: string,
): Long {
  return toInstant(
    makeLocal(year, month, day, hour, minute, micros),
    zone === undefined ? sessionZone() : zoneNamed(zone),
  );
}

const fromSeconds: Definition = (types, args) => {
  const [from] = types;
  if (!from || !isNumeric(from) || isIntegral(from)) return fromCount(MICROS_PER_SECOND)(types, args);
  if (isFloating(from)) {
    const run = (seconds: number): Value => (Number.isFinite(seconds) ? saturate(seconds * MICROS_PER_SECOND) : null);
    return fixed([from], TIMESTAMP, run)(types, args);
  }
  const { scale } = from as typeof SECONDS;
  const run = (seconds: Long): Long => {
    const micros = shiftDigits(seconds, 6 - scale, 'down');
    if (shiftDigits(micros, scale - 6) === seconds) return checkedLong(BigInt(micros));
    throw new ValueError(`${decimalText(seconds, scale)} seconds are no whole microseconds. Round them to 6 places.`);
  };
  return fixed([from], TIMESTAMP, run, MAY_FAIL)(types, args);
};

function fromCount(micros: number): Definition {
  return onlyFor(
    isIntegral,
    fixed([LONG], TIMESTAMP, (count: Long) => multiplyLongs(count, micros), MAY_FAIL),
  );
}

function convertZone(from: string, to: string, local: Long): Long {
  return toLocal(toInstant(local, zoneNamed(from)), zoneNamed(to));
}

const ofInstant = (run: (micros: Long) => Long): Definition =>
  onlyFor(({ kind }) => kind === 'timestamp', fixed([TIMESTAMP], LONG, run));
const toDate = reading(DATE, (instant) => dayIn(instant, sessionZone()));
const toTimestamp = reading(TIMESTAMP);

const PARTS = [INT, INT, INT, INT, INT, SECONDS];
const PART_NAMES = 'year, month, day, hour, minute, second';
const makeNtz = fixed(PARTS, TIMESTAMP_NTZ, makeLocal, MAY_FAIL);
const makeLtz = fixed([...PARTS, STRING], TIMESTAMP, makeInstant, { ...MAY_FAIL, optional: 1 });
const makeTimestamp = either(
  makeLtz,
  fixed([DATE], TIMESTAMP, (days: number) => startOfDay(days, sessionZone())),
);
const DATE_OR_PART_NAMES = 'yearOrDate, month?, day?, hour?, minute?, second?, zone?: string';

export const DATE_CONVERSIONS: Definitions = {
  to_date: entry(
    'column, pattern?: string',
    "Reads text such as `2024-12-31`, or by a pattern such as `'dd/MM/yyyy'`.",
    toDate,
  ),
  'to_timestamp to_timestamp_ltz': entry(
    'column, pattern?: string',
    "Reads text as a timestamp, by a pattern such as `'yyyy-MM-dd HH:mm'` if one is given.",
    toTimestamp,
  ),
  to_timestamp_ntz: entry(
    'column, pattern?: string',
    'Reads text as a timestamp with no time zone.',
    reading(TIMESTAMP_NTZ),
  ),
  try_to_date: entry('column, pattern?: string', 'Like `to_date`, with null for text that is no date.', orNull(toDate)),
  try_to_timestamp: entry(
    'column, pattern?: string',
    'As `to_timestamp`, but null for text that does not fit.',
    orNull(toTimestamp),
  ),
  'unix_timestamp to_unix_timestamp': entry(
    'column?, pattern?: string',
    'A timestamp, a date or text, as seconds since 1970. With no argument, the present time.',
    byPattern(LONG, (micros) => divideLongs(micros, MICROS_PER_SECOND)),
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

  make_date: entry(
    'year, month, day',
    'The date of a year, a month and a day.',
    fixed([INT, INT, INT], DATE, makeDate, MAY_FAIL),
  ),
  make_timestamp: entry(
    DATE_OR_PART_NAMES,
    "The timestamp of six parts, or the start of a date, in this time zone or the session's.",
    makeTimestamp,
  ),
  make_timestamp_ltz: entry(
    `${PART_NAMES}, zone?: string`,
    "The timestamp of these parts, in this time zone or the session's.",
    makeLtz,
  ),
  make_timestamp_ntz: entry(PART_NAMES, 'The timestamp of these parts, with no time zone.', makeNtz),
  try_make_timestamp: entry(
    DATE_OR_PART_NAMES,
    'As `make_timestamp`, but null for a time that does not exist.',
    orNull(makeTimestamp),
  ),
  try_make_timestamp_ltz: entry(
    `${PART_NAMES}, zone?: string`,
    'As `make_timestamp_ltz`, but null for a time that does not exist.',
    orNull(makeLtz),
  ),
  try_make_timestamp_ntz: entry(
    PART_NAMES,
    'As `make_timestamp_ntz`, but null for a time that does not exist.',
    orNull(makeNtz),
  ),

  timestamp_seconds: entry('column', 'Seconds since 1970, as a timestamp.', fromSeconds),
  timestamp_millis: entry('column', 'The timestamp that many milliseconds after the start of 1970.', fromCount(1000)),
  timestamp_micros: entry('column', 'The timestamp that many microseconds after the start of 1970.', fromCount(1)),
  unix_seconds: entry(
    'column',
    'The whole seconds from the start of 1970 to a timestamp.',
    ofInstant((micros) => floorDivide(micros, MICROS_PER_SECOND)),
  ),
  unix_millis: entry(
    'column',
    'The whole milliseconds from the start of 1970 to a timestamp.',
    ofInstant((micros) => divideLongs(subtractLongs(micros, floorRemainder(micros, 1000)), 1000)),
  ),
  unix_micros: entry(
    'column',
    'The microseconds from the start of 1970 to a timestamp.',
    ofInstant((micros) => micros),
  ),
  unix_date: entry(
    'column',
    'The days from the start of 1970 to a date.',
    onlyFor(
      ({ kind }) => kind === 'date',
      fixed([DATE], INT, (days: number) => days),
    ),
  ),
  date_from_unix_date: entry(
    'days',
    'The date that many days after the start of 1970.',
    fixed([INT], DATE, checkedDays, MAY_FAIL),
  ),

  from_utc_timestamp: entry(
    'column, zone: string',
    'Moves a timestamp forward by how far the zone is ahead of UTC.',
    fixed([TIMESTAMP, STRING], TIMESTAMP, (instant: Long, zone: string) => toLocal(instant, zoneNamed(zone)), MAY_FAIL),
  ),
  to_utc_timestamp: entry(
    'column, zone: string',
    'Moves a timestamp back by how far the zone is ahead of UTC.',
    fixed([TIMESTAMP, STRING], TIMESTAMP, (local: Long, zone: string) => toInstant(local, zoneNamed(zone)), MAY_FAIL),
  ),
  convert_timezone: entry(
    'source: string, target: string, column?',
    "What the clocks of one zone show when those of another, or of the session's, show this time.",
    fixed([STRING, STRING, TIMESTAMP_NTZ], TIMESTAMP_NTZ, convertZone, MAY_FAIL),
  ),
};
