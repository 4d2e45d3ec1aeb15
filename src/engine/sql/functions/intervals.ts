// Making intervals, and taking them apart.
import { BYTE, CALENDAR_INTERVAL, DAY_TIME_INTERVAL, INT, YEAR_MONTH_INTERVAL } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { checkedInterval, FIELD_LENGTHS, fieldsIn, isAnsiInterval, microsIn } from '../values/intervals.ts';
import type { CalendarInterval } from '../values/intervals.ts';
import { addLongs, divideLongs, multiplyLongs, remainderOfLongs } from '../values/longs.ts';
import { orNull } from './arithmetic.ts';
import { SECONDS } from './date-conversions.ts';
import { EXACT_SECONDS } from './dates.ts';
import { fixed, MAY_FAIL, type Definition, type Definitions } from './definition.ts';
import { entry, unlisted } from './entry.ts';

type Field = keyof typeof FIELD_LENGTHS;

function monthsOf(years = 0, months = 0): number {
  return checkedInterval(checkedInterval(years * 12, 32) + months, 32);
}

function microsOf(hours = 0, minutes = 0, micros: Long = 0): Long {
  return addLongs(multiplyLongs(hours * 60 + minutes, FIELD_LENGTHS.minute), micros);
}

function makeInterval(years = 0, months = 0, weeks = 0, days = 0, hours = 0, minutes = 0, micros: Long = 0): Value {
  return [monthsOf(years, months), checkedInterval(weeks * 7 + days, 32), microsOf(hours, minutes, micros)];
}

function makeDayTime(days = 0, hours = 0, minutes = 0, micros: Long = 0): Long {
  return microsIn([0, days, microsOf(hours, minutes, micros)]);
}

/** Each field's type, and how it comes from a count of months or microseconds. */
const PARTS: Record<Field, [DataType, (count: Long) => Long]> = {
  year: [INT, (months) => divideLongs(months, 12)],
  month: [BYTE, (months) => remainderOfLongs(months, 12)],
  day: [INT, (micros) => divideLongs(micros, FIELD_LENGTHS.day)],
  hour: [BYTE, (micros) => remainderOfLongs(divideLongs(micros, FIELD_LENGTHS.hour), 24)],
  minute: [BYTE, (micros) => remainderOfLongs(divideLongs(micros, FIELD_LENGTHS.minute), 60)],
  second: [EXACT_SECONDS, (micros) => remainderOfLongs(micros, FIELD_LENGTHS.minute)],
};

function partOfInterval(field: Field): Definition {
  const [returns, partOf] = PARTS[field];
  const ofCalendar = ([months, days, micros]: CalendarInterval): Long =>
    field === 'day' ? days + Number(partOf(micros)) : partOf(field === 'year' || field === 'month' ? months : micros);
  return (types) => {
    if (!isAnsiInterval(types[0])) return { params: types, returns, run: ofCalendar };
    return fieldsIn(types[0]).includes(field) ? { params: types, returns, run: partOf } : undefined;
  };
}

const making = (params: DataType[], returns: DataType, run: (...parts: never[]) => Value): Definition =>
  fixed(params, returns, run, { ...MAY_FAIL, optional: params.length });

const makeCalendar = making([INT, INT, INT, INT, INT, INT, SECONDS], CALENDAR_INTERVAL, makeInterval);
const CALENDAR_PARTS = 'years = 0, months = 0, weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0';

export const INTERVAL_FUNCTIONS: Definitions = {
  make_ym_interval: entry(
    'years = 0, months = 0',
    'An interval of years and months.',
    making([INT, INT], YEAR_MONTH_INTERVAL, monthsOf),
  ),
  make_dt_interval: entry(
    'days = 0, hours = 0, minutes = 0, seconds = 0',
    'An interval of days and a time.',
    making([INT, INT, INT, SECONDS], DAY_TIME_INTERVAL, makeDayTime),
  ),
  make_interval: entry(
    CALENDAR_PARTS,
    'An interval of months, days and a time, which can be added but has no order.',
    makeCalendar,
  ),
  try_make_interval: entry(CALENDAR_PARTS, 'As `make_interval`, but null if it overflows.', orNull(makeCalendar)),
  ...Object.fromEntries(
    (Object.keys(PARTS) as Field[]).map((field) => [`$interval_${field}`, unlisted(partOfInterval(field))]),
  ),
  /** An interval as its count of months or microseconds, or the reverse. The second argument only gives the type. */
  $retype: unlisted((types) => ({
    params: types,
    returns: types[1],
    run: (count: Long | null) =>
      count === null || types[1].kind !== 'year_month_interval' ? count : checkedInterval(count, 32),
    takesNulls: true,
    ...MAY_FAIL,
  })),
};
