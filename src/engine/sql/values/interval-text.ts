import { CALENDAR_INTERVAL } from '../../data/columns/data-types.ts';
import type { DataType, DayTimeField, YearMonthField } from '../../data/columns/types.ts';
import { fitsBits, narrowLong, type Long } from '../../data/columns/values.ts';
import { padded } from './date-text.ts';
import { bitsOf, FIELD_LENGTHS, fieldsIn, intervalType } from './intervals.ts';
import type { AnsiInterval, CalendarInterval } from './intervals.ts';

type Field = YearMonthField | DayTimeField;

/** What is written before a field that is not the first, and the count that it must stay below. */
const LATER_FIELDS: Partial<Record<Field, [separator: string, limit: number]>> = {
  month: ['-', 12],
  hour: [' ', 24],
  minute: [':', 60],
  second: [':', 60],
};

function fractionText(micros: bigint): string {
  return `.${padded(Number(micros), 6)}`.replace(/\.?0*$/, '');
}

function qualifierOf({ start, end }: AnsiInterval): string {
  return (start === end ? start : `${start} to ${end}`).toUpperCase();
}

/** `INTERVAL '1 02:03' DAY TO MINUTE`. */
export function intervalText(value: Long, type: AnsiInterval): string {
  let rest = BigInt(value < 0 ? -value : value);
  let text = value < 0 ? '-' : '';
  for (const field of fieldsIn(type)) {
    const length = BigInt(FIELD_LENGTHS[field]);
    const digits = type.kind === 'day_time_interval' && field !== 'day' ? 2 : 1;
    text += (field === type.start ? '' : LATER_FIELDS[field]![0]) + String(rest / length).padStart(digits, '0');
    rest %= length;
  }
  return `INTERVAL '${text}${type.end === 'second' ? fractionText(rest) : ''}' ${qualifierOf(type)}`;
}

/** `1 years 2 months 3 days`. */
export function calendarIntervalText([months, days, micros]: CalendarInterval): string {
  const [time, hour, minute, second] = [micros, FIELD_LENGTHS.hour, FIELD_LENGTHS.minute, FIELD_LENGTHS.second].map(
    BigInt,
  );
  const withinMinute = (time < 0 ? -time : time) % minute;
  const parts = {
    years: Math.trunc(months / 12),
    months: months % 12,
    days,
    hours: time / hour,
    minutes: (time % hour) / minute,
    seconds: `${time < 0 ? '-' : ''}${withinMinute / second}${fractionText(withinMinute % second)}`,
  };
  const shown = Object.entries(parts).filter(([, count]) => Number(count) !== 0);
  return shown.map(([unit, count]) => `${count} ${unit}`).join(' ') || '0 seconds';
}

function microsOfFraction(digits = ''): bigint {
  return BigInt(digits.padEnd(6, '0').slice(0, 6));
}

/** Reads the fields of exactly this type, alone (`1 02:03`) or as `intervalText` writes them. */
export function intervalParser(type: AnsiInterval): (text: string) => Long | undefined {
  const fields = fieldsIn(type);
  const counts = fields.map((field, i) => (i === 0 ? '(\\d{1,13})' : `${LATER_FIELDS[field]![0]}(\\d{1,9})`));
  const body = new RegExp(`^([+-]?)${counts.join('')}${type.end === 'second' ? '(?:\\.(\\d{1,9}))?' : ''}$`);
  const whole = new RegExp(`^interval\\s+([+-]?)'(.*)'\\s+${qualifierOf(type).replaceAll(' ', '\\s+')}$`, 'i');
  return (text) => {
    const [, outerSign, inner = text.trim()] = whole.exec(text.trim()) ?? [];
    const [, sign, ...digits] = body.exec(inner) ?? [];
    if (sign === undefined || fields.some((field, i) => i > 0 && Number(digits[i]) >= LATER_FIELDS[field]![1]))
      return undefined;
    const size = fields.reduce(
      (total, field, i) => total + BigInt(digits[i]) * BigInt(FIELD_LENGTHS[field]),
      microsOfFraction(digits[fields.length]),
    );
    const value = (sign === '-') === (outerSign === '-') ? size : -size;
    return fitsBits(value, bitsOf(type)) ? narrowLong(value) : undefined;
  };
}

/** For each unit: the field that it counts as, the part of a calendar interval that it adds to, and how much. */
const UNITS = new Map<string, [field: Field, part: number, length: number]>([
  ['year', ['year', 0, 12]],
  ['month', ['month', 0, 1]],
  ['week', ['day', 1, 7]],
  ['day', ['day', 1, 1]],
  ['hour', ['hour', 2, FIELD_LENGTHS.hour]],
  ['minute', ['minute', 2, FIELD_LENGTHS.minute]],
  ['second', ['second', 2, FIELD_LENGTHS.second]],
  ['millisecond', ['second', 2, 1000]],
  ['microsecond', ['second', 2, 1]],
]);

export function isIntervalUnit(word: string): boolean {
  return UNITS.has(word.toLowerCase().replace(/s$/, ''));
}

/** Reads counts with their units, such as `1 day -2.5 seconds`. Gives the fields that they name too. */
export function parseUnits(text: string): { interval: CalendarInterval; fields: Field[] } | undefined {
  const body = text
    .trim()
    .toLowerCase()
    .replace(/^interval\s+/, '');
  const term = /([+-]?)\s*(?=\.?\d)(\d{0,19})(?:\.(\d{0,9}))?\s+([a-z]+?)s?(?:\s+|$)/y;
  const parts = [0n, 0n, 0n];
  const fields: Field[] = [];
  do {
    const [, sign, whole, fraction, unit] = term.exec(body) ?? [];
    if (!UNITS.has(unit) || (fraction !== undefined && unit !== 'second')) return undefined;
    const [field, part, length] = UNITS.get(unit)!;
    parts[part] += (sign === '-' ? -1n : 1n) * (BigInt(whole) * BigInt(length) + microsOfFraction(fraction));
    fields.push(field);
  } while (term.lastIndex < body.length);
  if (!parts.every((part, i) => fitsBits(part, i < 2 ? 32 : 64))) return undefined;
  return { interval: parts.map(narrowLong) as CalendarInterval, fields };
}

/** The type of a literal with these fields. Only a calendar interval holds both months and days. */
export function typeOfFields(fields: Field[]): DataType {
  const ordered = (Object.keys(FIELD_LENGTHS) as Field[]).filter((field) => fields.includes(field));
  return intervalType(ordered[0], ordered.at(-1)!) ?? CALENDAR_INTERVAL;
}
