import { KindlingError, suggest } from '../../core/common/errors.ts';
import type { DataType } from '../../data/columns/types.ts';
import { MICROS_PER_DAY, type Long } from '../../data/columns/values.ts';
import { civilDate, dayOfTimestamp, daysOf, MICROS_PER_SECOND, timeOfDay, timestampOf, weekdayOf } from './calendar.ts';
import { addDayTime, addToTimestamp, type AnsiInterval } from './intervals.ts';
import { divideLongs, floorRemainder, multiplyLongs, subtractLongs } from './longs.ts';
import { roundDouble } from './rounding.ts';
import { sessionZone } from './session-zone.ts';
import { changeLocal, toClock, toInstant, UTC, type Zone } from './zones.ts';
import * as calendar from './calendar.ts';

// Truncating, adding and counting by named units of time.

const MONTHS_IN = new Map(Object.entries({ year: 12, yyyy: 12, yy: 12, quarter: 3, month: 1, mon: 1, mm: 1 }));

const MICROS_IN = new Map(
  Object.entries({
    week: 7 * MICROS_PER_DAY,
    day: MICROS_PER_DAY,
    dd: MICROS_PER_DAY,
    hour: calendar.MICROS_PER_HOUR,
    minute: calendar.MICROS_PER_MINUTE,
    second: MICROS_PER_SECOND,
    millisecond: 1000,
    microsecond: 1,
  }),
);

export function dayIn(instant: Long, zone: Zone): number {
  return dayOfTimestamp(toClock(instant, zone));
}

export function startOfDay(days: number, zone: Zone): Long {
  return toInstant(timestampOf(days), zone);
}

export function truncateDate(days: number, unit: string): number | null {
  if (unit.toLowerCase() === 'week') return days - weekdayOf(days);
  const months = MONTHS_IN.get(unit.toLowerCase());
  if (!months) return null;
  const { year, month } = civilDate(days);
  return daysOf(year, month - ((month - 1) % months), 1);
}

export function truncateTimestamp(unit: string, instant: Long, zone: Zone): Long | null {
  const days = truncateDate(dayIn(instant, zone), unit);
  if (days !== null) return startOfDay(days, zone);
  const length = MICROS_IN.get(unit.toLowerCase());
  return length ? changeLocal(instant, zone, (local) => subtractLongs(local, floorRemainder(local, length))) : null;
}

/** The Thursday of a week decides its ISO year and number. */
export function thursdayOf(days: number): number {
  return days - weekdayOf(days) + 3;
}

export function lastDay(days: number): number {
  const { year, month } = civilDate(days);
  return daysOf(year, month + 1, 0);
}

export function monthsBetween(end: Long, start: Long, rounds: boolean, zone: Zone): number {
  const [endDays, startDays] = [dayIn(end, zone), dayIn(start, zone)];
  const [to, from] = [civilDate(endDays), civilDate(startDays)];
  const months = (to.year - from.year) * 12 + to.month - from.month;
  if (to.day === from.day || (endDays === lastDay(endDays) && startDays === lastDay(startDays))) return months;
  const seconds = (instant: Long, days: number): number =>
    Math.floor(Number(subtractLongs(instant, startOfDay(days, zone))) / MICROS_PER_SECOND);
  const exact =
    months + ((to.day - from.day) * 86_400 + seconds(end, endDays) - seconds(start, startDays)) / (31 * 86_400);
  return rounds ? roundDouble(exact, 8, 'half up') : exact;
}

function lengthOfUnit(unit: string): number {
  const length = MICROS_IN.get(unit.toLowerCase());
  if (length) return length;
  throw new KindlingError(
    `There is no unit of time "${unit}". ${suggest(unit, ['year', 'quarter', 'month', ...MICROS_IN.keys()])}`,
  );
}

export function timestampAdd(unit: string, amount: Long, instant: Long, zone: Zone): Long {
  const months = MONTHS_IN.get(unit.toLowerCase());
  if (months) return addToTimestamp(instant, zone, months * Number(amount), 0, 0);
  const length = unit.toLowerCase() === 'dayofyear' ? MICROS_PER_DAY : lengthOfUnit(unit);
  return length >= MICROS_PER_DAY
    ? addToTimestamp(instant, zone, 0, Number(amount) * (length / MICROS_PER_DAY), 0)
    : addToTimestamp(instant, zone, 0, 0, multiplyLongs(amount, length));
}

/** Counts the complete units between two local times. */
export function timestampDiff(unit: string, start: Long, end: Long): Long {
  const months = MONTHS_IN.get(unit.toLowerCase());
  if (!months) return divideLongs(subtractLongs(end, start), lengthOfUnit(unit));
  const endDays = dayOfTimestamp(end);
  const startDays = dayOfTimestamp(start);
  // A last day that is not complete does not count.
  const lastWhole =
    endDays > startDays && timeOfDay(end) < timeOfDay(start)
      ? endDays - 1
      : endDays < startDays && timeOfDay(end) > timeOfDay(start)
        ? endDays + 1
        : endDays;
  const position = (days: number): number => {
    const { year, month, day } = civilDate(days);
    return (year * 12 + month) * 32 + day;
  };
  return Math.trunc((position(lastWhole) - position(startDays)) / 32 / months) + 0;
}

/** Moves values of a type by `count` months or microseconds. Dates move only by months. */
export function timeMover({ kind }: DataType, interval: AnsiInterval, count: number): (time: Long) => Long {
  const zone = kind === 'timestamp' ? sessionZone() : UTC;
  if (interval.kind === 'day_time_interval') return (time) => addDayTime(time, zone, count);
  return kind === 'date'
    ? (days) => calendar.addMonths(days as number, count)
    : (time) => addToTimestamp(time, zone, count, 0, 0);
}
