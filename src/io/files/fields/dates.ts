import { daysSince1970, type Long } from '../../../engine/data/columns/values.ts';
import { timestampOf } from '../../../engine/sql/values/calendar.ts';
import { toInstant, zoneNamed } from '../../../engine/sql/values/zones.ts';

/** The order of a date's numbers, where its spelling leaves that open. */
export type DateOrder = 'dmy' | 'mdy' | 'ymd';

export interface DateTime {
  /** Days since 1970. */
  days: number;
  /** Microseconds since that day's midnight. Absent for a date. */
  micros?: number;
  /** How many microseconds the time is ahead of UTC, if the text says. */
  offset?: number;
  hasShortYear?: boolean;
}

/** What the options say about dates. */
export interface DateOptions {
  dateOrder?: DateOrder;
  twoDigitYearStart?: number;
}

/** As POSIX reads two digits: 69 is 1969, and 68 is 2068. */
export const USUAL_YEAR_START = 1969;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const MAX_DATE_CHARACTERS = 64;

const NUMERIC_DATE = /^(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})(?!\d)/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const DAY_THEN_MONTH = /^(?<day>\d{1,2})(?:st|nd|rd|th|\.)?[ -](?<month>[a-z]{3,9})[.,]?[ -](?<year>\d{4}|\d\d)(?!\d)/i;
const MONTH_THEN_DAY = /^(?<month>[a-z]{3,9})\.? (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?<year>\d{4})(?!\d)/i;
const TIME =
  /^(?:T|,? +)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s?([ap]m)? ?(Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?$/i;

/** The order that a pattern such as `dd/MM/yyyy` gives. */
export function orderOfPattern(pattern: string): DateOrder | undefined {
  const order = [...new Set(pattern.match(/[dMy]/g))].join('').toLowerCase();
  return order === 'dmy' || order === 'mdy' || order === 'ymd' ? order : undefined;
}

type Parts = [year: string, month: number, day: string];

function numericParts(
  [, first, mark, second, third]: string[],
  order: DateOrder,
  isStated: boolean,
): Parts | undefined {
  if (first.length === 4) return [first, Number(second), third];
  // Unless dates are expected, 1.2.10 is a version and 10-11-12 a code. Nobody writes the month first with points.
  if (!isStated && ((third.length < 4 && mark !== '/') || (mark === '.' && order === 'mdy'))) return undefined;
  if (order === 'ymd') return [first, Number(second), third];
  return order === 'dmy' ? [third, Number(second), first] : [third, Number(first), second];
}

function namedParts({ day, month, year }: Record<string, string>, order: DateOrder): Parts {
  const number = MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
  return order === 'ymd' && year.length === 2 ? [day, number, year] : [year, number, day];
}

function dateOf([yearText, month, day]: Parts, yearStart: number): DateTime | undefined {
  if (yearText.length !== 2 && yearText.length !== 4) return undefined;
  const hasShortYear = yearText.length === 2;
  const year = hasShortYear ? yearStart + ((Number(yearText) + 100 - (yearStart % 100)) % 100) : Number(yearText);
  const days = daysSince1970(year, month, Number(day));
  return days === undefined ? undefined : hasShortYear ? { days, hasShortYear } : { days };
}

function timeOfDay(text: string): Omit<DateTime, 'days'> | undefined {
  const match = TIME.exec(text);
  if (!match) return undefined;
  const [, hourText, minute, second = '0', fraction = '', half, utc, sign, zoneHours = '0', zoneMinutes = '0'] = match;
  if (Number(hourText) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59) return undefined;
  const hour = half ? (Number(hourText) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hourText);
  const zone = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const micros =
    ((hour * 60 + Number(minute)) * 60 + Number(second)) * 1e6 + Number(fraction.padEnd(6, '0').slice(0, 6));
  return utc || sign ? { micros, offset: zone * 60e6 } : { micros };
}

/** Puts hyphens into a date such as `20240213`. It is for columns in which dates are expected. */
function separateParts(text: string, order: DateOrder): string {
  return text.replace(order === 'ymd' ? /^(\d{4})(\d\d)(\d\d)$/ : /^(\d\d)(\d\d)(\d{4})$/, '$1-$2-$3');
}

/** Parses a date, with or without a time. If the options give the order, more spellings are allowed. */
export function parseDateTime(text: string, order: DateOrder, options: DateOptions = {}): DateTime | undefined {
  if (text.length > MAX_DATE_CHARACTERS) return undefined;
  const isStated = options.dateOrder !== undefined;
  const written = (isStated ? separateParts(text, order) : text).replace(WEEKDAY, '');
  const match = NUMERIC_DATE.exec(written) ?? DAY_THEN_MONTH.exec(written) ?? MONTH_THEN_DAY.exec(written);
  if (!match) return undefined;
  const parts = match.groups ? namedParts(match.groups, order) : numericParts(match, order, isStated);
  const date = parts && dateOf(parts, options.twoDigitYearStart ?? USUAL_YEAR_START);
  if (!date || match[0].length === written.length) return date;
  const time = timeOfDay(written.slice(match[0].length));
  return time && { ...date, ...time };
}

/** The pattern for the option `dateFormat` that reads a date with two digits for its year in this order. */
export function shortPattern(text: string, order: DateOrder): string {
  const month = /^\d+[-/.]\d/.test(text) ? 'MM' : 'MMM';
  const parts = { dmy: ['dd', month, 'yy'], mdy: [month, 'dd', 'yy'], ymd: ['yy', month, 'dd'] }[order];
  return parts.join(/[-/. ]/.exec(text)?.[0] ?? '/');
}

/** Microseconds since 1970. `timeZone` is for a time that has no offset, and is UTC by default. */
export function microsOf({ days, micros = 0, offset }: DateTime, timeZone: string | undefined): Long {
  return offset === undefined
    ? toInstant(timestampOf(days, micros), zoneNamed(timeZone))
    : timestampOf(days, micros - offset);
}
