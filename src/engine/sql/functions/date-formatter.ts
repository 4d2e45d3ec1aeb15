import type { Long } from '../../data/columns/values.ts';
import { civilDate, dayOfTimestamp, dayOfYear, MICROS_PER_SECOND, weekdayOf } from '../values/calendar.ts';
import { clockOf, padded } from '../values/date-text.ts';
import { sessionZone } from '../values/session-zone.ts';
import { zoneName } from '../values/zone-names.ts';
import { offsetParts, offsetText, toClock, type Zone } from '../values/zones.ts';
import { ERAS, flatParts, hasEra, MONTHS, nameOf, parsePattern, WEEKDAYS } from './date-patterns.ts';

type Moment = ReturnType<typeof civilDate> & ReturnType<typeof clockOf> & { days: number; instant: Long; zone: Zone };
type Format = (moment: Moment, width: number) => string;

function offsetOf({ zone, instant }: Moment): number {
  return zone.offsetAt(instant) / MICROS_PER_SECOND;
}

/** By width: `+01`, `+0100`, `+01:00`, and the last two again with any seconds. */
function numericOffset(offset: number, width: number): string {
  const [sign, hours, minutes, seconds] = offsetParts(offset);
  const parts = [hours];
  if (width > 1 || minutes !== '00') parts.push(minutes);
  if (width > 3 && seconds !== '00') parts.push(seconds);
  return sign + parts.join(width === 3 || width === 5 ? ':' : '');
}

function gmtOffset(offset: number, width: number): string {
  if (offset === 0) return 'GMT';
  return `GMT${width === 4 ? offsetText(offset) : offsetText(offset).replace(/^(.)0/, '$1').replace(/:00$/, '')}`;
}

function yearText(year: number, width: number): string {
  if (width === 2) return padded(Math.abs(year) % 100, 2);
  return (width >= 4 && year >= 10 ** width ? '+' : '') + padded(year, width);
}

const formatMonth: Format = ({ month }, width) =>
  width >= 3 ? nameOf(MONTHS, month - 1, width) : padded(month, width);

const formatQuarter: Format = ({ month }, width) => {
  const quarter = Math.ceil(month / 3);
  if (width < 3) return padded(quarter, width);
  return width === 3 ? `Q${quarter}` : `${['1st', '2nd', '3rd', '4th'][quarter - 1]} quarter`;
};

const FORMATS: Record<string, Format> = {
  G: ({ year }, width) => ERAS[width === 4 ? 'long' : 'short'][Number(year > 0)],
  y: ({ year }, width) => yearText(year, width),
  M: formatMonth,
  L: formatMonth,
  Q: formatQuarter,
  q: formatQuarter,
  d: ({ day }, width) => padded(day, width),
  D: ({ days }, width) => padded(dayOfYear(days), width),
  E: ({ days }, width) => nameOf(WEEKDAYS, weekdayOf(days), width),
  F: ({ day }) => String(((day - 1) % 7) + 1),
  H: ({ hour }, width) => padded(hour, width),
  k: ({ hour }, width) => padded(hour || 24, width),
  K: ({ hour }, width) => padded(hour % 12, width),
  h: ({ hour }, width) => padded(hour % 12 || 12, width),
  a: ({ hour }) => (hour < 12 ? 'AM' : 'PM'),
  m: ({ minute }, width) => padded(minute, width),
  s: ({ second }, width) => padded(second, width),
  S: ({ fraction }, width) => padded(fraction, 6).padEnd(width, '0').slice(0, width),
  V: ({ zone }) => zone.id,
  z: ({ zone, instant }, width) => zoneName(zone, instant, width === 4 ? 'long' : 'short'),
  O: (moment, width) => gmtOffset(offsetOf(moment), width),
  X: (moment, width) => (offsetOf(moment) === 0 ? 'Z' : numericOffset(offsetOf(moment), width)),
  x: (moment, width) => numericOffset(offsetOf(moment), width),
  Z: (moment, width) => (width < 4 ? FORMATS.x(moment, 2) : FORMATS[width === 4 ? 'O' : 'X'](moment, width)),
};

const formatYearOfEra: Format = ({ year }, width) => yearText(year > 0 ? year : 1 - year, width);

export function timestampFormatter(pattern: string): (instant: Long, zone?: Zone) => string {
  const parts = parsePattern(pattern, 'writing');
  const formats = hasEra(parts) ? { ...FORMATS, y: formatYearOfEra } : FORMATS;
  const writers = flatParts(parts).map((part): ((moment: Moment) => string) => {
    if (typeof part === 'string') return () => part;
    const format = formats[part.letter];
    return (moment) => format(moment, part.width);
  });
  return (instant, zone = sessionZone()) => {
    const local = toClock(instant, zone);
    const days = dayOfTimestamp(local);
    const { year, month, day } = civilDate(days);
    const { hour, minute, second, fraction } = clockOf(local);
    const moment = { instant, zone, days, year, month, day, hour, minute, second, fraction };
    let text = '';
    for (const write of writers) text += write(moment);
    return text;
  };
}
