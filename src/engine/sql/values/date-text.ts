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

const DATE_TEXT = /^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[T ](.*))?)?)?$/s;
const TIME_TEXT = /^(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?\s*(\S+)?)?)?$/;
const ZONE_TEXT = /^(?:Z|UTC|GMT|UT)?(?:([+-])(\d\d?)(?::?(\d\d))?)?$/;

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

export function timestampText(micros: Long): string {
  const { hour, minute, second, fraction } = clockOf(micros);
  const fractionText = `.${padded(fraction, 6)}`.replace(/\.?0*$/, '');
  return `${dateText(dayOfTimestamp(micros))} ${[hour, minute, second].map((part) => padded(part, 2)).join(':')}${fractionText}`;
}

/** How far ahead of UTC a zone such as `Z` or `+05:30` is, in microseconds. */
export function parseZone(text: string): number | undefined {
  const match = ZONE_TEXT.exec(text);
  if (!match) return undefined;
  const [, sign, hours = '0', minutes = '0'] = match;
  if (Number(hours) > 18 || Number(minutes) > 59) return undefined;
  return (sign === '-' ? -1 : 1) * (Number(hours) * MICROS_PER_HOUR + Number(minutes) * MICROS_PER_MINUTE);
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

export function parseTimestamp(text: string): Long | undefined {
  const days = parseDate(text);
  if (days === undefined) return undefined;
  const match = TIME_TEXT.exec(DATE_TEXT.exec(text.trim())![4] ?? '0');
  if (!match) return undefined;
  const [, hour, minute = '0', second = '0', fraction = '', zoneText = ''] = match;
  const time = validTime(Number(hour), Number(minute), Number(second), fraction);
  const zone = parseZone(zoneText);
  return time === undefined || zone === undefined ? undefined : timestampOf(days, time - zone);
}
