// Time zones and calendar arithmetic. A wall-clock time is held as the Date whose UTC fields show it.
import { fail, lookUp, UnsupportedError } from './errors.ts';

export const DAY_MS = 86_400_000;

/** How far the zone's clocks are ahead of UTC at an instant, in milliseconds. */
export type Zone = (time: number) => number;

export const UTC: Zone = () => 0;

export function dateAt(time: number): Date {
  const date = new Date(time);
  return Number.isNaN(date.getTime())
    ? fail(`${time} milliseconds from 1970 is not a date that JavaScript can hold.`)
    : date;
}

function parseOffset(text: string): number | undefined {
  const [, sign, hours, minutes = 0, seconds = 0] = /^([+-])(\d\d)(?::?(\d\d)(?::(\d\d))?)?$/.exec(text) ?? [];
  return sign ? Number(`${sign}1000`) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) : undefined;
}

const namedZones = new Map<string, Zone>();

function namedZone(timeZone: string): Zone {
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    return (time) => parseOffset(format.format(time).split('GMT')[1]) ?? 0;
  } catch {
    return fail(`"${timeZone}" is not a time zone. Use a name such as "Europe/Paris", or an offset such as "+02:00".`);
  }
}

export function zoneOf(name: string): Zone {
  const offset = parseOffset(name);
  if (offset !== undefined) return () => offset;
  if (!namedZones.has(name)) namedZones.set(name, namedZone(name));
  return namedZones.get(name)!;
}

export function toWallClock(date: Date, zone: Zone): Date {
  return new Date(date.getTime() + zone(date.getTime()));
}

/** A time that the clocks show twice is the first of the two, and one that they skip is as late as it would have been. */
export function fromWallClock(wall: number, zone: Zone): Date {
  const [before, after] = [zone(dateAt(wall - DAY_MS).getTime()), zone(dateAt(wall + DAY_MS).getTime())];
  return dateAt(wall - (zone(wall - before) !== before && zone(wall - after) === after ? after : before));
}

/** Unlike `Date.UTC`, takes the years 0 to 99 as they are. Months count from 0, and both they and days carry over. */
export function startOfDay(year: number, month: number, day: number): number {
  return new Date(0).setUTCFullYear(year, month, day);
}

export function dayOfYear(wall: Date): number {
  return Math.floor((wall.getTime() - startOfDay(wall.getUTCFullYear(), 0, 1)) / DAY_MS) + 1;
}

export function isoDayOfWeek(wall: Date): number {
  return wall.getUTCDay() || 7;
}

/** The Thursday of a date's week, which decides its year and number under ISO 8601. */
export function isoThursday(wall: Date): Date {
  return new Date(wall.getTime() + (4 - isoDayOfWeek(wall)) * DAY_MS);
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const TIME = String.raw`(?:[T ](?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.(?<fraction>\d+))?)?(?: ?(?<offset>Z|[+-]\d\d(?::?\d\d)?))?)?`;
const DATE_FORMS = [
  /(?<year>\d{4})-(?<month>\d\d?)-(?<day>\d\d?)/,
  /(?<year>\d{4})\/(?<month>\d\d?)\/(?<day>\d\d?)/,
  /(?<month>\d\d?)\/(?<day>\d\d?)\/(?<year>\d{4})/,
  /(?<month>[A-Za-z]+) (?<day>\d\d?),? (?<year>\d{4})/,
  /(?<day>\d\d?) (?<month>[A-Za-z]+) (?<year>\d{4})/,
].map(({ source }) => new RegExp(`^${source}${TIME}$`));

/** From 1, or 0 for a word that is no month. */
function monthOf(text: string): number {
  return Number(text) || MONTHS.findIndex((name) => [name, name.slice(0, 3)].includes(text.toLowerCase())) + 1;
}

/**
 * Undefined for text that the server cannot read either: a day that the calendar lacks, or no digits at all. The server
 * knows many more forms than these, so any other text is refused, and not called invalid.
 */
export function parseDate(text: string, zone: Zone): Date | undefined {
  if (!/\d/.test(text)) return undefined;
  const parts: Record<string, string | undefined> =
    DATE_FORMS.map((form) => form.exec(text)?.groups).find(Boolean) ?? {};
  const { year, month = '', day, hour = '0', minute = '00', second = '00', fraction = '', offset } = parts;
  const [mm, dd, hh] = [monthOf(month), day, hour].map((part) => String(part).padStart(2, '0'));
  const date = `${year}-${mm}-${dd}`;
  if (/^\d+$/.test(month) && !new Date(date).toJSON()?.startsWith(date)) return undefined;
  const plain = `${date}T${hh}:${minute}:${second}.${fraction.padEnd(3, '0').slice(0, 3)}Z`;
  const wall = new Date(plain);
  if (wall.toJSON() !== plain)
    throw new UnsupportedError(`reading "${text}" as a date`, 'Write it as 2024-12-31T23:59:00Z.');
  if (offset && zone !== UTC) fail(`"${text}" has its own time zone, so it cannot be given another.`);
  return fromWallClock(wall.getTime(), offset && offset !== 'Z' ? zoneOf(offset) : zone);
}

const SPECIFIER_DIGITS = { '%Y': '4', '%m': '1,2', '%d': '1,2', '%H': '1,2', '%M': '2', '%S': '2', '%L': '3' };

/** Rewrites a date that is in `format` as ISO 8601. */
export function toIsoText(text: string, format: string): string {
  if (!/\d/.test(text)) return text;
  const source = format.replace(/%.?|[$()*+.?[\\\]^{|}]/g, (token) =>
    token[0] === '%'
      ? `(?<${token[1]}>\\d{${lookUp('format of $dateFromString', SPECIFIER_DIGITS, token)}})`
      : `\\${token}`,
  );
  const found = new RegExp(`^${source}$`).exec(text)?.groups;
  const isWhole = found?.Y && found.m && found.d && (found.H ? found.M : !found.M && !found.S);
  if (!isWhole)
    throw new UnsupportedError(
      `reading "${text}" by the format "${format}"`,
      'The two must agree, and give a whole date.',
    );
  const [month, day, hour, minute, second] = ['m', 'd', 'H', 'M', 'S'].map((part) =>
    (found[part] ?? '').padStart(2, '0'),
  );
  return `${found.Y}-${month}-${day}T${hour}:${minute}:${second}.${found.L ?? 0}`;
}
