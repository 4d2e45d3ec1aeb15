import type { Document } from '../backend.ts';
import {
  dateAt,
  DAY_MS,
  dayOfYear,
  fromWallClock,
  isoDayOfWeek,
  isoThursday,
  parseDate,
  startOfDay,
  toIsoText,
  toWallClock,
  UTC,
  zoneOf,
  type Zone,
} from './calendar.ts';
import { mapFields } from '../documents.ts';
import { lookUp, wrongValue } from './errors.ts';
import { asInteger, asText, hasOperator } from './operands.ts';
import type { ExpressionOperator } from './scope.ts';
import { argumentList, named } from './signatures.ts';
import { isNullish, isObject, typeOf } from './values.ts';

function asDate(name: string, value: unknown): Date {
  if (typeOf(value) === 'objectId') return new Date(parseInt((value as { $oid: string }).$oid.slice(0, 8), 16) * 1000);
  return value instanceof Date ? value : wrongValue(name, 'a date', value);
}

interface NullHandling {
  /** The values that do not make the result null. */
  mayBeNull?: string[];
  /** Refuses what the server refuses before it looks for nulls. */
  check?: (values: Document, name: string) => unknown;
}

/** A function of named values and a `timezone`, which is null if any of them is. */
function zoned(
  fields: string,
  apply: (values: Document, zone: Zone, name: string) => unknown,
  { mayBeNull = [], check }: NullHandling = {},
): ExpressionOperator {
  return named(`${fields} timezone?`, (values, name) => {
    check?.(values, name);
    if (Object.entries(values).some(([field, value]) => isNullish(value) && !mayBeNull.includes(field))) return null;
    return apply(values, 'timezone' in values ? zoneOf(asText(`The timezone of ${name}`, values.timezone)) : UTC, name);
  });
}

const PARTS = {
  $year: (wall) => wall.getUTCFullYear(),
  $month: (wall) => wall.getUTCMonth() + 1,
  $dayOfMonth: (wall) => wall.getUTCDate(),
  $hour: (wall) => wall.getUTCHours(),
  $minute: (wall) => wall.getUTCMinutes(),
  $second: (wall) => wall.getUTCSeconds(),
  $millisecond: (wall) => wall.getUTCMilliseconds(),
  $dayOfYear: dayOfYear,
  $dayOfWeek: (wall) => wall.getUTCDay() + 1,
  $week: (wall) => Math.floor((dayOfYear(wall) + 6 - wall.getUTCDay()) / 7),
  $isoDayOfWeek: isoDayOfWeek,
  $isoWeek: (wall) => Math.ceil(dayOfYear(isoThursday(wall)) / 7),
  $isoWeekYear: (wall) => isoThursday(wall).getUTCFullYear(),
} satisfies Record<string, (wall: Date) => number>;

function extracting(part: (wall: Date) => unknown): ExpressionOperator {
  const operator = zoned('date', ({ date }, zone, name) => part(toWallClock(asDate(name, date), zone)), {
    check: ({ date }, name) => isNullish(date) || asDate(name, date),
  });
  return (operand, compile, name) =>
    operator(
      isObject(operand) && !hasOperator(operand) ? operand : { date: argumentList(name, operand, 1)[0] },
      compile,
      name,
    );
}

function padded(value: number, width: number): string {
  return String(value).padStart(width, '0');
}

function digits(part: (wall: Date) => number, width: number): (wall: Date) => string {
  return (wall) => padded(part(wall), width);
}

/** `minutes` is the zone's offset. */
const SPECIFIERS: Record<string, (wall: Date, minutes: number) => string> = {
  '%Y': (wall) => padded(asInteger('The year in $dateToString', PARTS.$year(wall), 0, 9999), 4),
  '%m': digits(PARTS.$month, 2),
  '%d': digits(PARTS.$dayOfMonth, 2),
  '%H': digits(PARTS.$hour, 2),
  '%M': digits(PARTS.$minute, 2),
  '%S': digits(PARTS.$second, 2),
  '%L': digits(PARTS.$millisecond, 3),
  '%j': digits(PARTS.$dayOfYear, 3),
  '%w': digits(PARTS.$dayOfWeek, 1),
  '%U': digits(PARTS.$week, 2),
  '%u': digits(PARTS.$isoDayOfWeek, 1),
  '%V': digits(PARTS.$isoWeek, 2),
  '%G': digits(PARTS.$isoWeekYear, 4),
  '%z': (_wall, minutes) =>
    `${minutes < 0 ? '-' : '+'}${padded(Math.floor(Math.abs(minutes) / 60), 2)}${padded(Math.abs(minutes) % 60, 2)}`,
  '%Z': (_wall, minutes) => String(minutes),
  '%%': () => '%',
};

type Unit = { ms: number; months?: undefined } | { months: number; ms?: undefined };

const UNITS: Record<string, Unit> = {
  millisecond: { ms: 1 },
  second: { ms: 1000 },
  minute: { ms: 60_000 },
  hour: { ms: 3_600_000 },
  day: { ms: DAY_MS },
  week: { ms: 7 * DAY_MS },
  month: { months: 1 },
  quarter: { months: 3 },
  year: { months: 12 },
};

const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

export function unitOf(name: string, value: unknown): Unit {
  return lookUp(`unit of ${name}`, UNITS, asText(`The unit of ${name}`, value));
}

/** Numbers the bins of `size` units, from the first that starts in 2000. Units under a day ignore changes of the clocks. */
function binsOf(
  name: string,
  { unit: given, startOfWeek = 'sunday' }: Document,
  size: number,
  zone: Zone,
): { indexOf(date: Date): number; startOf(index: number): Date } {
  const { ms, months } = unitOf(name, given);
  if (months !== undefined) {
    const monthsSince2000 = (wall: Date): number => (wall.getUTCFullYear() - 2000) * 12 + wall.getUTCMonth();
    return {
      indexOf: (date) => Math.floor(monthsSince2000(toWallClock(date, zone)) / (months * size)),
      startOf: (index) => fromWallClock(startOfDay(2000, index * months * size, 1), zone),
    };
  }
  let origin = startOfDay(2000, 0, 1);
  if (given === 'week') {
    const text = asText(`The startOfWeek of ${name}`, startOfWeek).toLowerCase();
    const weekday = WEEKDAYS.findIndex((day) => text === day || text === day.slice(0, 3));
    if (weekday < 0) wrongValue(`The startOfWeek of ${name}`, 'a day of the week', startOfWeek);
    origin += ((weekday + 1) % 7) * DAY_MS;
  }
  const clock = ms < DAY_MS ? (): number => zone(origin) : zone;
  return {
    indexOf: (date) => Math.floor((toWallClock(date, clock).getTime() - origin) / (ms * size)),
    startOf: (index) => fromWallClock(origin + index * ms * size, clock),
  };
}

export function addToDate(name: string, date: Date, unit: unknown, amount: number, zone = UTC): Date {
  const { ms, months } = unitOf(name, unit);
  if (amount === 0 || (ms !== undefined && ms < DAY_MS)) return dateAt(date.getTime() + amount * (ms ?? 0));
  const wall = toWallClock(date, zone);
  if (ms !== undefined) return fromWallClock(wall.getTime() + amount * ms, zone);
  const [year, month] = [wall.getUTCFullYear(), wall.getUTCMonth() + amount * months];
  const lastDay = new Date(startOfDay(year, month + 1, 0)).getUTCDate();
  return fromWallClock(wall.setUTCFullYear(year, month, Math.min(wall.getUTCDate(), lastDay)), zone);
}

function shifting(direction: number): ExpressionOperator {
  return zoned('startDate unit amount', ({ startDate, unit, amount }, zone, name) =>
    addToDate(name, asDate(name, startDate), unit, direction * asInteger(`The amount of ${name}`, amount), zone),
  );
}

const INT16 = [-(2 ** 15), 2 ** 15 - 1];

/** In the order in which the server checks them, which it does until it meets a null. */
const PART_RANGES = {
  hour: INT16,
  minute: INT16,
  second: [],
  millisecond: [],
  timezone: undefined,
  year: [1, 9999],
  month: INT16,
  day: INT16,
};

function checkParts(values: Document, name: string): void {
  for (const [field, range] of Object.entries(PART_RANGES).filter(([part]) => part in values)) {
    if (isNullish(values[field])) return;
    if (range) asInteger(`The ${field} of ${name}`, values[field], ...range);
  }
}

export const DATE_OPERATORS: Record<string, ExpressionOperator> = {
  ...Object.fromEntries(Object.entries(PARTS).map(([name, part]) => [name, extracting(part)])),
  $isoWeekYear: extracting((wall) => BigInt(PARTS.$isoWeekYear(wall))),
  $dateToString: zoned(
    'date format? onNull?',
    (values, zone, name) => {
      const format = asText(`The format of ${name}`, values.format ?? '%Y-%m-%dT%H:%M:%S.%LZ');
      for (const specifier of format.match(/%.?/gs) ?? []) lookUp(`format of ${name}`, SPECIFIERS, specifier);
      if (isNullish(values.date)) return 'onNull' in values ? values.onNull : null;
      const date = asDate(name, values.date);
      const [wall, minutes] = [toWallClock(date, zone), Math.trunc(zone(date.getTime()) / 60_000)];
      return format.replace(/%./g, (specifier) => SPECIFIERS[specifier](wall, minutes));
    },
    { mayBeNull: ['date', 'onNull'] },
  ),
  $dateFromString: named('dateString format? timezone? onNull? onError?', (values, name) => {
    const { dateString, format, timezone } = values;
    if (isNullish(dateString)) return 'onNull' in values ? values.onNull : null;
    if (['format', 'timezone'].some((field) => field in values && isNullish(values[field]))) return null;
    if (typeof dateString !== 'string' && 'onError' in values) return values.onError;
    const text = asText(name, dateString);
    const iso = 'format' in values ? toIsoText(text, asText(`The format of ${name}`, format)) : text;
    const date = parseDate(iso, 'timezone' in values ? zoneOf(asText(`The timezone of ${name}`, timezone)) : UTC);
    return date ?? ('onError' in values ? values.onError : wrongValue(name, 'a valid date', text));
  }),
  $dateToParts: zoned('date iso8601?', ({ date, iso8601 = false }, zone, name) => {
    if (typeof iso8601 !== 'boolean') wrongValue('iso8601', 'true or false', iso8601);
    const wall = toWallClock(asDate(name, date), zone);
    const day = iso8601
      ? { isoWeekYear: PARTS.$isoWeekYear, isoWeek: PARTS.$isoWeek, isoDayOfWeek }
      : { year: PARTS.$year, month: PARTS.$month, day: PARTS.$dayOfMonth };
    const time = { hour: PARTS.$hour, minute: PARTS.$minute, second: PARTS.$second, millisecond: PARTS.$millisecond };
    return Object.fromEntries(Object.entries({ ...day, ...time }).map(([field, part]) => [field, part(wall)]));
  }),
  $dateFromParts: zoned(
    'year month? day? hour? minute? second? millisecond?',
    (values, zone) => {
      const {
        year,
        month = 1,
        day = 1,
        hour = 0,
        minute = 0,
        second = 0,
        millisecond = 0,
      } = mapFields(values, Number) as Record<string, number>;
      return fromWallClock(
        startOfDay(year, month - 1, day) + ((hour * 60 + minute) * 60 + second) * 1000 + millisecond,
        zone,
      );
    },
    { check: checkParts },
  ),
  $dateAdd: shifting(1),
  $dateSubtract: shifting(-1),
  $dateDiff: zoned('startDate endDate unit startOfWeek?', (values, zone, name) => {
    const bins = binsOf(name, values, 1, zone);
    return BigInt(bins.indexOf(asDate(name, values.endDate)) - bins.indexOf(asDate(name, values.startDate)));
  }),
  $dateTrunc: zoned('date unit binSize? startOfWeek?', (values, zone, name) => {
    const bins = binsOf(name, values, asInteger(`The binSize of ${name}`, values.binSize ?? 1, 1), zone);
    return bins.startOf(bins.indexOf(asDate(name, values.date)));
  }),
};
