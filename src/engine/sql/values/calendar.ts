import { daysSince1970, MICROS_PER_DAY, type Long } from '../../data/columns/values.ts';
import { addLongs, floorDivide, floorRemainder, multiplyLongs, ValueError } from './longs.ts';

// The Gregorian calendar in UTC, on days and microseconds since 1970. Internally a year starts in March, which puts
// the leap day last (the method is Howard Hinnant's).

interface CivilDate {
  year: number;
  month: number;
  day: number;
}

export const MICROS_PER_SECOND = 1_000_000;
export const MICROS_PER_MINUTE = 60 * MICROS_PER_SECOND;
export const MICROS_PER_HOUR = 60 * MICROS_PER_MINUTE;

/** Just within the range of a JavaScript Date. */
const MAX_YEAR = 270_000;
const DAYS_PER_400_YEARS = 146_097;
const DAYS_BEFORE_1970 = 719_468;

function daysBeforeYear(year: number): number {
  return 365 * year + Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);
}

/** `month` may lie outside 1 to 12, and `day` outside the month. */
export function daysOf(year: number, month: number, day: number): number {
  const months = year * 12 + month - 3;
  const marchYear = Math.floor(months / 12);
  const dayOfYear = Math.floor((153 * (months - marchYear * 12) + 2) / 5) + day - 1;
  return daysBeforeYear(marchYear) + dayOfYear - DAYS_BEFORE_1970;
}

export function civilDate(days: number): CivilDate {
  const sinceYearZero = days + DAYS_BEFORE_1970;
  let marchYear = Math.floor((sinceYearZero * 400) / DAYS_PER_400_YEARS) + 1;
  while (daysBeforeYear(marchYear) > sinceYearZero) marchYear--;
  const dayOfYear = sinceYearZero - daysBeforeYear(marchYear);
  const sinceMarch = Math.floor((5 * dayOfYear + 2) / 153);
  const day = dayOfYear - Math.floor((153 * sinceMarch + 2) / 5) + 1;
  return { year: sinceMarch < 10 ? marchYear : marchYear + 1, month: ((sinceMarch + 2) % 12) + 1, day };
}

function daysInMonth(year: number, month: number): number {
  return daysOf(year, month + 1, 1) - daysOf(year, month, 1);
}

/** Gives undefined for a date that does not exist. */
export function validDays(year: number, month: number, day: number): number | undefined {
  return Math.abs(year) <= MAX_YEAR ? daysSince1970(year, month, day) : undefined;
}

/** Monday is 0. */
export function weekdayOf(days: number): number {
  return floorRemainder(days + 3, 7);
}

export function dayOfYear(days: number): number {
  return days - daysOf(civilDate(days).year, 1, 0);
}

export function checkedDays(days: number): number {
  if ((days | 0) === days) return days;
  throw new ValueError(`The result, ${days} days from 1970, overflows a date.`);
}

export function addMonths(days: number, months: number): number {
  const { year, month, day } = civilDate(days);
  return checkedDays(daysOf(year, month + months, Math.min(day, daysInMonth(year, month + months))));
}

export function dayOfTimestamp(micros: Long): number {
  return floorDivide(micros, MICROS_PER_DAY);
}

/** In microseconds. */
export function timeOfDay(micros: Long): number {
  return floorRemainder(micros, MICROS_PER_DAY);
}

export function timestampOf(days: number, time = 0): Long {
  return addLongs(multiplyLongs(days, MICROS_PER_DAY), time);
}
