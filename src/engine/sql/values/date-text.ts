import { KindlingError } from '../../core/common/errors.ts';
import type { Long } from '../../data/columns/values.ts';
import {
  civilDate,
  dayOfTimestamp,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  timeOfDay,
  timestampOf,
  validDays,
} from './calendar.ts';
import { findZone, toInstant, type Zone } from './zones.ts';

const DATE_TEXT = /^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[T ](.*))?)?)?$/s;
const TIME_TEXT = /^(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*)|(?!\d))(.*))?)?$/s;
const ONLY_TIME = /^(?:T|(?=\d\d?:))(.*)$/s;

export function padded(value: number, digits: number): string {
  return (value < 0 ? '-' : '') + String(Math.abs(value)).padStart(digits, '0');
}

export function dateText(days: number): string {
  const { year, month, day } = civilDate(days);
  return `${year > 9999 ? '+' : ''}${padded(year, 4)}-${padded(month, 2)}-${padded(day, 2)}`;
}

export function clockOf(micros: Long): { hour: number; minute: number; second: number; fraction: number } {
  const time = timeOfDay(micros);
  return {
    hour: Math.floor(time / MICROS_PER_HOUR),
    minute: Math.floor(time / MICROS_PER_MINUTE) % 60,
    second: Math.floor(time / MICROS_PER_SECOND) % 60,
    fraction: time % MICROS_PER_SECOND,
  };
}

/** Of a local time. */
export function timestampText(micros: Long): string {
  const { hour, minute, second, fraction } = clockOf(micros);
  const fractionText = `.${padded(fraction, 6)}`.replace(/\.?0*$/, '');
  return `${dateText(dayOfTimestamp(micros))} ${[hour, minute, second].map((part) => padded(part, 2)).join(':')}${fractionText}`;
}

/** Microseconds since midnight, or undefined for a time that does not exist. */
export function validTime(hour: number, minute: number, second: number, fraction: string): number | undefined {
  if (hour > 23 || minute > 59 || second > 59) return undefined;
  return ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND + Number(fraction.padEnd(6, '0').slice(0, 6));
}

/** As a cast reads it: `yyyy`, `yyyy-MM` or `yyyy-MM-dd`, after which anything may follow a space or a T. */
export function parseDate(text: string): number | undefined {
  const match = DATE_TEXT.exec(text.trim());
  return match ? validDays(Number(match[1]), Number(match[2] ?? 1), Number(match[3] ?? 1)) : undefined;
}

/** What a clock shows, and the zone if the text names one. */
export interface WrittenTime {
  local: Long;
  zone: Zone | undefined;
}

function parseTime(days: number, text: string): WrittenTime | undefined {
  const match = TIME_TEXT.exec(text);
  if (!match) return undefined;
  const [, hour, minute = '0', second = '0', fraction = '', zoneText] = match;
  const time = validTime(Number(hour), Number(minute), Number(second), fraction);
  const zone = zoneText ? findZone(zoneText.trim()) : undefined;
  return time === undefined || (zoneText && !zone) ? undefined : { local: timestampOf(days, time), zone };
}

/** As a cast reads it: a date, perhaps with a time, which may be followed by a zone if it has seconds. */
export function parseWrittenTime(text: string): WrittenTime | undefined {
  const match = DATE_TEXT.exec(text.trim());
  const days = match ? validDays(Number(match[1]), Number(match[2] ?? 1), Number(match[3] ?? 1)) : undefined;
  return days === undefined ? undefined : parseTime(days, match![4] ?? '0');
}

/** `zone` is for text that names none. */
export function parseTimestamp(text: string, zone: Zone): Long | undefined {
  const written = parseWrittenTime(text);
  if (written) return toInstant(written.local, written.zone ?? zone);
  if (!parseTime(0, ONLY_TIME.exec(text.trim())?.[1] ?? '')) return undefined;
  // Spark takes the day on which the task runs, so the same task would not always give the same rows.
  throw new KindlingError(
    `A time with no date, such as '${text}', is not supported as a timestamp. Join it to a date, as in concat(current_date(), ' ', time).`,
  );
}
