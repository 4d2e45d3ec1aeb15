import type { DataType, DayTimeField, YearMonthField } from '../../data/columns/types.ts';
import { fitsBits, MICROS_PER_DAY, type Long } from '../../data/columns/values.ts';
import {
  addMonths,
  dayOfTimestamp,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  timeOfDay,
  timestampOf,
} from './calendar.ts';
import { addLongs, divideLongs, multiplyLongs, remainderOfLongs, subtractLongs, ValueError } from './longs.ts';
import { changeLocal, UTC, type Zone } from './zones.ts';

/** The two intervals of the SQL standard: a count of months, or one of microseconds. */
export type AnsiInterval = Extract<DataType, { start: unknown }>;

export type CalendarInterval = [months: number, days: number, micros: Long];

/** In months or in microseconds, from the longest field of each kind. */
export const FIELD_LENGTHS: Record<YearMonthField | DayTimeField, number> = {
  year: 12,
  month: 1,
  day: MICROS_PER_DAY,
  hour: MICROS_PER_HOUR,
  minute: MICROS_PER_MINUTE,
  second: MICROS_PER_SECOND,
};

const FIELDS = Object.keys(FIELD_LENGTHS) as (YearMonthField | DayTimeField)[];

export function isAnsiInterval(type: DataType): type is AnsiInterval {
  return type.kind === 'year_month_interval' || type.kind === 'day_time_interval';
}

/** Gives undefined unless these are fields of one kind of interval, in order. */
export function intervalType(start: string, end: string): AnsiInterval | undefined {
  const [first, last] = [start, end].map((field) => (FIELDS as string[]).indexOf(field));
  if (first < 0 || first > last || first < 2 !== last < 2) return undefined;
  return { kind: first < 2 ? 'year_month_interval' : 'day_time_interval', start, end } as AnsiInterval;
}

export function fieldsIn({ start, end }: AnsiInterval): (YearMonthField | DayTimeField)[] {
  return FIELDS.slice(FIELDS.indexOf(start), FIELDS.indexOf(end) + 1);
}

/** The type with the fields of both, if they are of one kind. */
export function widerInterval(a: DataType, b: DataType): AnsiInterval | undefined {
  if (!isAnsiInterval(a) || !isAnsiInterval(b)) return undefined;
  const fields = FIELDS.filter((field) => [a.start, a.end, b.start, b.end].includes(field));
  return intervalType(fields[0], fields.at(-1)!);
}

export function bitsOf({ kind }: AnsiInterval): number {
  return kind === 'year_month_interval' ? 32 : 64;
}

/** A count of months or days has 32 bits, and one of microseconds 64. */
export function checkedInterval<T extends Long>(count: T | undefined, bits: number): T {
  if (count !== undefined && fitsBits(count, bits)) return count;
  throw new ValueError('The result overflows an interval. Use a try_ function, such as try_add, to get null instead.', {
    condition: 'INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION',
  });
}

/** Drops what is shorter than the type's last field. */
export function truncateInterval(value: Long, { end }: AnsiInterval): Long {
  return end === 'second' ? value : subtractLongs(value, remainderOfLongs(value, FIELD_LENGTHS[end]));
}

/** Months and days move the zone's calendar, so a day may last 23 hours. Microseconds are time that passes. */
export function addToTimestamp(instant: Long, zone: Zone, months: number, days: number, micros: Long): Long {
  let result = instant;
  if (months !== 0)
    result = changeLocal(result, zone, (local) =>
      timestampOf(addMonths(dayOfTimestamp(local), months), timeOfDay(local)),
    );
  if (days !== 0) result = changeLocal(result, zone, (local) => addLongs(local, multiplyLongs(days, MICROS_PER_DAY)));
  return addLongs(result, micros);
}

/** Adds a day-time interval, whose whole days are days of the calendar. */
export function addDayTime(instant: Long, zone: Zone, micros: Long): Long {
  if (zone === UTC) return addLongs(instant, micros);
  const days = Number(divideLongs(micros, MICROS_PER_DAY));
  return addToTimestamp(instant, zone, 0, days, remainderOfLongs(micros, MICROS_PER_DAY));
}

/** The length of an interval that has no months, with days of 24 hours. */
export function microsIn([, days, micros]: CalendarInterval): Long {
  return addLongs(multiplyLongs(days, MICROS_PER_DAY), micros);
}
