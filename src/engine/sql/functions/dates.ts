// The parts of dates and timestamps, and arithmetic by the calendar.
import {
  BOOLEAN,
  DATE,
  decimalOf,
  DOUBLE,
  INT,
  isFloating,
  LONG,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import { addMonths, checkedDays, civilDate, dayOfYear, MICROS_PER_MINUTE, weekdayOf } from '../values/calendar.ts';
import {
  lastDay,
  monthsBetween,
  thursdayOf,
  timestampAdd,
  timestampDiff,
  truncateDate,
  truncateTimestamp,
} from '../values/date-arithmetic.ts';
import { clockOf } from '../values/date-text.ts';
import { floorRemainder, ValueError } from '../values/longs.ts';
import { sessionZone } from '../values/session-zone.ts';
import { toClock, toLocal, UTC } from '../values/zones.ts';
import { MONTHS, nameOf, WEEKDAYS } from './date-patterns.ts';
import { either, fixed, MAY_FAIL, ofKind, type Definition, type Definitions } from './definition.ts';
import { entry, unlisted } from './entry.ts';

/** The type of the seconds of a minute, with their fraction. */
export const EXACT_SECONDS = decimalOf(8, 6);

const WEEKDAY_SPELLINGS = new Map(
  WEEKDAYS.flatMap((name, weekday) => [2, 3, 9].map((length) => [name.slice(0, length).toLowerCase(), weekday])),
);

function nextDay(days: number, name: string): number {
  const weekday = WEEKDAY_SPELLINGS.get(name.toLowerCase());
  if (weekday === undefined) throw new ValueError(`'${name}' is no day of the week. Write Monday, Mon or MO.`);
  return days + 1 + floorRemainder(weekday - weekdayOf(days + 1), 7);
}

const ofDate = (run: (days: number) => number | string, returns = INT): Definition => fixed([DATE], returns, run);

function ofClock(run: (local: Long) => number, returns: DataType = INT): Definition {
  return either(
    ofKind('timestamp_ntz', () => fixed([TIMESTAMP_NTZ], returns, run)),
    fixed([TIMESTAMP], returns, (instant: Long) => run(toClock(instant, sessionZone()))),
  );
}

/** Unlike Spark it takes a bigint, which is what the readers infer. */
function movingByDays(sign: number): Definition {
  const moving = fixed(
    [DATE, LONG],
    DATE,
    (days: number, count: Long) => checkedDays(days + sign * Number(count)),
    MAY_FAIL,
  );
  return (types, args) =>
    types.some((type) => isFloating(type) || type.kind === 'decimal') ? undefined : moving(types, args);
}

const addingUnits: Definition = (types, args) => {
  const type = types[2]?.kind === 'timestamp_ntz' ? TIMESTAMP_NTZ : TIMESTAMP;
  const run = (unit: string, amount: Long, start: Long): Long =>
    timestampAdd(unit, amount, start, type === TIMESTAMP ? sessionZone() : UTC);
  return fixed([STRING, LONG, type], type, run, MAY_FAIL)(types, args);
};

function countUnits(unit: string, start: Long, end: Long): Long {
  return timestampDiff(unit, toLocal(start, sessionZone()), toLocal(end, sessionZone()));
}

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
  dayofyear: entry('column', 'The day of the year, from 1.', ofDate(dayOfYear)),
  weekofyear: entry(
    'column',
    'The ISO week.',
    ofDate((days) => Math.ceil(dayOfYear(thursdayOf(days)) / 7)),
  ),
  $year_of_week: unlisted(ofDate((days) => civilDate(thursdayOf(days)).year)),
  $iso_weekday: unlisted(ofDate((days) => weekdayOf(days) + 1)),
  monthname: entry(
    'column',
    "The first three letters of the month's name.",
    ofDate((days) => nameOf(MONTHS, civilDate(days).month - 1, 3), STRING),
  ),
  dayname: entry(
    'column',
    "The first three letters of the weekday's name.",
    ofDate((days) => nameOf(WEEKDAYS, weekdayOf(days), 3), STRING),
  ),
  hour: entry(
    'column',
    "The hour in the session's time zone, from 0 to 23.",
    ofClock((local) => clockOf(local).hour),
  ),
  minute: entry(
    'column',
    'The minute, from 0 to 59.',
    ofClock((local) => clockOf(local).minute),
  ),
  second: entry(
    'column',
    'The second, from 0 to 59.',
    ofClock((local) => clockOf(local).second),
  ),
  $exact_second: unlisted(ofClock((local) => floorRemainder(local, MICROS_PER_MINUTE), EXACT_SECONDS)),

  'date_add dateadd': entry('start, days', 'The date that many days later.', movingByDays(1)),
  date_sub: entry('start, days', 'The date that many days earlier.', movingByDays(-1)),
  'datediff date_diff': entry(
    'end, start',
    'The days from the second date to the first.',
    fixed([DATE, DATE], INT, (end: number, start: number) => end - start),
  ),
  add_months: entry(
    'start, months',
    "The date that many months later, or that month's last day if it is too short.",
    fixed([DATE, INT], DATE, addMonths, MAY_FAIL),
  ),
  months_between: entry(
    'end, start, rounds?: boolean',
    'The months from the second date to the first, with a fraction.',
    fixed(
      [TIMESTAMP, TIMESTAMP, BOOLEAN],
      DOUBLE,
      (end: Long, start: Long, rounds = true) => monthsBetween(end, start, rounds, sessionZone()),
      { optional: 1 },
    ),
  ),
  last_day: entry('column', 'The last day of the month.', ofDate(lastDay, DATE)),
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
    fixed([STRING, TIMESTAMP], TIMESTAMP, (unit: string, instant: Long) =>
      truncateTimestamp(unit, instant, sessionZone()),
    ),
  ),
  'timestampadd timestamp_add': entry(
    'unit: string, amount, start',
    'The timestamp that many units later.',
    addingUnits,
  ),
  'timestampdiff timestamp_diff': entry(
    'unit: string, start, end',
    'The whole units from the first timestamp to the second.',
    fixed([STRING, TIMESTAMP, TIMESTAMP], LONG, countUnits, MAY_FAIL),
  ),
};
