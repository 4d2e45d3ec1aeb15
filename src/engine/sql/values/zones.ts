import { KindlingError } from '../../core/common/errors.ts';
import { MICROS_PER_DAY, type Long } from '../../data/columns/values.ts';
import { daysOf, MICROS_PER_SECOND } from './calendar.ts';
import { addLongs, floorDivide, subtractLongs } from './longs.ts';

// Time zones, named as Java names them, with the rules that the platform's Intl has. An instant is microseconds since
// 1970 in UTC, and a local time is what that count would be if the zone's clock showed UTC.

export interface Zone {
  /** The name as Java normalises it. */
  readonly id: string;
  /** The name by which Intl knows it. Absent for a fixed offset. */
  readonly region?: string;
  /** How far the clocks are ahead of UTC, in microseconds. */
  offsetAt(instant: Long): number;
}

export const UTC: Zone = { id: 'UTC', offsetAt: () => 0 };

const SECONDS_PER_DAY = 86_400;
/** No zone changes its clocks twice within this time, so the offsets at a span's ends tell whether it has a change. */
const SPAN_SECONDS = 4 * SECONDS_PER_DAY;
/** No zone changed before 1800, and from 2100 all follow yearly rules, which repeat with the calendar's 400 years. */
const [FIRST_SECOND, CYCLE_START, CYCLE_END] = [1800, 2100, 2500].map((year) => daysOf(year, 1, 1) * SECONDS_PER_DAY);
const UNKNOWN = 2 ** 31 - 1;

/** Asks Intl once for each span of days that it meets, and finds the second of a change by bisection. */
class Region implements Zone {
  private readonly offsets = new Int32Array(Math.ceil((CYCLE_END - FIRST_SECOND) / SPAN_SECONDS) + 1).fill(UNKNOWN);
  private readonly changes = new Map<number, number>();

  constructor(
    readonly id: string,
    readonly region: string,
    private readonly format: Intl.DateTimeFormat,
  ) {}

  offsetAt(instant: Long): number {
    let second =
      typeof instant === 'number' ? Math.floor(instant / MICROS_PER_SECOND) : floorDivide(instant, MICROS_PER_SECOND);
    if (second < FIRST_SECOND) second = FIRST_SECOND;
    else if (second >= CYCLE_END) second = CYCLE_START + ((second - CYCLE_START) % (CYCLE_END - CYCLE_START));
    const span = Math.floor((second - FIRST_SECOND) / SPAN_SECONDS);
    const [before, after] = [this.offsetAtStart(span), this.offsetAtStart(span + 1)];
    return (before === after || second < this.changeIn(span) ? before : after) * MICROS_PER_SECOND;
  }

  private ask(second: number): number {
    const text = this.format.format(second * 1000);
    return parseOffset(text.slice(text.indexOf('GMT') + 3).replace('\u2212', '-')) ?? 0;
  }

  private offsetAtStart(span: number): number {
    if (this.offsets[span] === UNKNOWN) this.offsets[span] = this.ask(FIRST_SECOND + span * SPAN_SECONDS);
    return this.offsets[span];
  }

  private changeIn(span: number): number {
    if (!this.changes.has(span)) {
      let before = FIRST_SECOND + span * SPAN_SECONDS;
      let after = before + SPAN_SECONDS;
      while (after - before > 1) {
        const middle = Math.floor((before + after) / 2);
        if (this.ask(middle) === this.offsets[span]) before = middle;
        else after = middle;
      }
      this.changes.set(span, after);
    }
    return this.changes.get(span)!;
  }
}

const OFFSET_TEXT = /^([+-])(?:(\d\d?)(?::(\d\d?)|:(\d\d):(\d\d))?|(\d\d)(\d\d)(\d\d)?)$/;

/** In seconds, of text such as `+1`, `-05:30` or `+0530`. */
export function parseOffset(text: string): number | undefined {
  const match = OFFSET_TEXT.exec(text);
  if (!match) return undefined;
  const [hours, minutes = 0, seconds = 0] = match.slice(2).filter(Boolean).map(Number);
  const total = hours * 3600 + minutes * 60 + seconds;
  if (minutes > 59 || seconds > 59 || total > 18 * 3600) return undefined;
  return match[1] === '-' ? 0 - total : total;
}

/** The sign, and two digits each for the hours, minutes and seconds. */
export function offsetParts(seconds: number): [sign: string, hours: string, minutes: string, seconds: string] {
  const twoDigits = (unit: number): string => String(Math.floor(Math.abs(seconds) / unit) % 60).padStart(2, '0');
  return [seconds < 0 ? '-' : '+', twoDigits(3600), twoDigits(60), twoDigits(1)];
}

/** `+05:30`, with seconds only if there are any. */
export function offsetText(total: number): string {
  const [sign, hours, minutes, seconds] = offsetParts(total);
  return `${sign}${hours}:${minutes}${seconds === '00' ? '' : `:${seconds}`}`;
}

export function fixedZone(seconds: number, prefix = ''): Zone {
  const offset = seconds * MICROS_PER_SECOND;
  return { id: seconds === 0 ? prefix || 'Z' : prefix + offsetText(seconds), offsetAt: () => offset };
}

/** The three-letter names that Java accepts for a zone. */
const SHORT_IDS = new Map(
  `ACT Australia/Darwin, AET Australia/Sydney, AGT America/Argentina/Buenos_Aires, ART Africa/Cairo,
  AST America/Anchorage, BET America/Sao_Paulo, BST Asia/Dhaka, CAT Africa/Harare, CNT America/St_Johns,
  CST America/Chicago, CTT Asia/Shanghai, EAT Africa/Addis_Ababa, ECT Europe/Paris, EST -05:00, HST -10:00,
  IET America/Indiana/Indianapolis, IST Asia/Kolkata, JST Asia/Tokyo, MIT Pacific/Apia, MST -07:00, NET Asia/Yerevan,
  NST Pacific/Auckland, PLT Asia/Karachi, PNT America/Phoenix, PRT America/Puerto_Rico, PST America/Los_Angeles,
  SST Pacific/Guadalcanal, VST Asia/Ho_Chi_Minh`
    .split(/,\s+/)
    .map((pair) => pair.split(' ') as [string, string]),
);

function regionNamed(name: string): Zone | undefined {
  if (!/^[A-Z][\w+-]+(\/[A-Z][\w+-]*)*$/.test(name)) return undefined;
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
    // Intl ignores case, and Java does not.
    const { timeZone } = format.resolvedOptions();
    const isMiscased = timeZone !== name && timeZone.toLowerCase() === name.toLowerCase();
    return isMiscased ? undefined : new Region(name, name, format);
  } catch {
    return undefined;
  }
}

function newZone(name: string): Zone | undefined {
  if (name === 'UTC') return UTC;
  if (name === 'Z') return fixedZone(0);
  if (SHORT_IDS.has(name)) return findZone(SHORT_IDS.get(name)!);
  const [, prefix, offset] = /^(UTC|GMT|UT|)([+-].*|)$/s.exec(name) ?? [];
  if (prefix === undefined || name === '') return regionNamed(name);
  const seconds = offset === '' ? 0 : parseOffset(offset);
  return seconds === undefined ? undefined : fixedZone(seconds, prefix);
}

/** A column of text may hold any number of names that are no zones. */
const MAX_CACHED_NAMES = 2000;
const zones = new Map<string, Zone | undefined>();

export function findZone(name: string): Zone | undefined {
  const known = zones.get(name);
  if (known || zones.has(name)) return known;
  if (zones.size >= MAX_CACHED_NAMES) zones.clear();
  return zones.set(name, newZone(name)).get(name);
}

export function unknownZone(name: string): string {
  return `'${name}' is not a time zone. Use a name such as 'Europe/Paris', or an offset such as '+02:00'.`;
}

export function zoneNamed(name = UTC.id): Zone {
  const zone = findZone(name);
  if (zone) return zone;
  throw new KindlingError(unknownZone(name));
}

export function toLocal(instant: Long, zone: Zone): Long {
  return zone === UTC ? instant : addLongs(instant, zone.offsetAt(instant));
}

/** For reading fields or writing text, not for storing: at the ends of the range, the result passes 64 bits. */
export function toClock(instant: Long, zone: Zone): Long {
  return typeof instant === 'bigint' ? instant + BigInt(zone.offsetAt(instant)) : toLocal(instant, zone);
}

/**
 * A time that the clocks skip is moved on by the length of the gap. Of a time that they show twice, the first is taken,
 * unless the second has the `preferred` offset.
 */
export function toInstant(local: Long, zone: Zone, preferred?: number): Long {
  if (zone === UTC) return local;
  const before = zone.offsetAt(subtractLongs(local, MICROS_PER_DAY));
  const after = zone.offsetAt(addLongs(local, MICROS_PER_DAY));
  const first = subtractLongs(local, before);
  if (before === after) return first;
  const second = subtractLongs(local, after);
  const isSecond = zone.offsetAt(second) === after && (preferred === after || zone.offsetAt(first) !== before);
  return isSecond ? second : first;
}

/** Changes what the zone's clock shows at an instant, and keeps the offset if the new time can have it. */
export function changeLocal(instant: Long, zone: Zone, change: (local: Long) => Long): Long {
  const offset = zone.offsetAt(instant);
  return toInstant(change(addLongs(instant, offset)), zone, offset);
}
