import { KindlingError } from '../../core/common/errors.ts';
import type { Long } from '../../data/columns/values.ts';
import { civilDate, dayOfTimestamp, dayOfYear, timestampOf, validDays, weekdayOf } from '../values/calendar.ts';
import { clockOf, padded, parseZone, validTime } from '../values/date-text.ts';
import { escapeForRegex } from './java-regex.ts';

// Spark's datetime patterns, such as `dd MMM yyyy HH:mm`, in English and UTC.

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');

/** A run of one letter, or else literal text. */
type Part = { letter: string; width: number } | string;

function partsOf(pattern: string, letters: string): Part[] {
  return Array.from(pattern.matchAll(/([a-zA-Z])\1*|'(?:[^']|'')*'|[^]/gu), ([text, letter]): Part => {
    if (
      letter ? !letters.includes(letter) || (text.length > 4 && letter !== 'S' && letter !== 'Z') : "'[]".includes(text)
    ) {
      const advice = /^[YD]/.test(text)
        ? 'The year is yyyy, and the day of the month is dd.'
        : `Use the letters ${letters.split('').join(' ')}, and put other text in 'quotes'.`;
      throw new KindlingError(`"${text}" is not supported in the date pattern "${pattern}". ${advice}`);
    }
    if (letter) return { letter, width: text.length };
    return text.startsWith("'") ? text.slice(1, -1).replaceAll("''", "'") || "'" : text;
  });
}

function nameOf(names: string[], index: number, width: number): string {
  return width >= 4 ? names[index] : names[index].slice(0, 3);
}

export function monthName(days: number): string {
  return nameOf(MONTHS, civilDate(days).month - 1, 3);
}

export function dayName(days: number): string {
  return nameOf(WEEKDAYS, weekdayOf(days), 3);
}

/** Monday is 0, and an unknown name is -1. */
export function weekdayNamed(name: string): number {
  return WEEKDAYS.findIndex((full) =>
    [full, full.slice(0, 2), full.slice(0, 3)].some((form) => form.toLowerCase() === name.toLowerCase()),
  );
}

type Moment = ReturnType<typeof civilDate> & ReturnType<typeof clockOf> & { days: number };

const FORMATS: Record<string, (moment: Moment, width: number) => string> = {
  y: ({ year }, width) => padded(width === 2 ? year % 100 : year, width),
  M: ({ month }, width) => (width >= 3 ? nameOf(MONTHS, month - 1, width) : padded(month, width)),
  L: (moment, width) => FORMATS.M(moment, width),
  d: ({ day }, width) => padded(day, width),
  D: ({ days }, width) => padded(dayOfYear(days), width),
  E: ({ days }, width) => nameOf(WEEKDAYS, weekdayOf(days), width),
  Q: ({ month }, width) => {
    const quarter = Math.ceil(month / 3);
    return [`${quarter}`, `0${quarter}`, `Q${quarter}`, `${['1st', '2nd', '3rd', '4th'][quarter - 1]} quarter`][
      width - 1
    ];
  },
  H: ({ hour }, width) => padded(hour, width),
  h: ({ hour }, width) => padded(hour % 12 || 12, width),
  a: ({ hour }) => (hour < 12 ? 'AM' : 'PM'),
  m: ({ minute }, width) => padded(minute, width),
  s: ({ second }, width) => padded(second, width),
  S: ({ fraction }, width) => padded(fraction, 6).padEnd(width, '0').slice(0, width),
  X: () => 'Z',
  Z: (_, width) => (width <= 3 ? '+0000' : width === 4 ? 'GMT' : 'Z'),
};

export function timestampFormatter(pattern: string): (micros: Long) => string {
  const parts = partsOf(pattern, Object.keys(FORMATS).join(''));
  return (micros) => {
    const days = dayOfTimestamp(micros);
    const { year, month, day } = civilDate(days);
    const { hour, minute, second, fraction } = clockOf(micros);
    const moment = { days, year, month, day, hour, minute, second, fraction };
    let text = '';
    for (const part of parts) text += typeof part === 'string' ? part : FORMATS[part.letter](moment, part.width);
    return text;
  };
}

function fieldPattern(letter: string, width: number): string {
  if (letter === 'M' && width >= 3) return MONTHS.map((_, i) => nameOf(MONTHS, i, width)).join('|');
  if (letter === 'a') return 'AM|PM';
  if (letter === 'X' || letter === 'Z') return 'Z|[+-]\\d\\d(?::?\\d\\d)?';
  if (letter === 'S') return `\\d{1,${width}}`;
  return width === 1 ? `\\d{1,${letter === 'y' ? 6 : 2}}` : `\\d{${width}}`;
}

/** The parser gives undefined for text that does not match, or for a date or time that does not exist. */
export function timestampParser(pattern: string): (text: string) => Long | undefined {
  const parts = partsOf(pattern, 'yMdHhamsSXZ');
  const fields = parts.filter((part) => typeof part !== 'string');
  const source = parts.map((part) =>
    typeof part === 'string' ? escapeForRegex(part) : `(${fieldPattern(part.letter, part.width)})`,
  );
  const regex = new RegExp(`^${source.join('')}$`, 'iu');
  const century = fields.some(({ letter, width }) => letter === 'y' && width === 2) ? 2000 : 0;
  return (text) => {
    const match = regex.exec(text);
    if (!match) return undefined;
    const found = Object.fromEntries(fields.map(({ letter }, i) => [letter, match[i + 1].toUpperCase()]));
    const { y = '1970', M = '1', d = '1', H, h, a, m = '0', s = '0', S = '', X, Z } = found;
    const month = /\d/.test(M) ? Number(M) : MONTHS.findIndex((name) => name.toUpperCase().startsWith(M)) + 1;
    if (h !== undefined && (Number(h) < 1 || Number(h) > 12)) return undefined;
    const hour = H === undefined ? (Number(h ?? 0) % 12) + (a === 'PM' ? 12 : 0) : Number(H);
    const days = validDays(Number(y) + century, month, Number(d));
    const time = validTime(hour, Number(m), Number(s), S);
    const zone = parseZone(X ?? Z ?? '');
    return days === undefined || time === undefined || zone === undefined ? undefined : timestampOf(days, time - zone);
  };
}
