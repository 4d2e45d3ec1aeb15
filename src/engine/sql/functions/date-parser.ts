import type { Long } from '../../data/columns/values.ts';
import { civilDate, timestampOf, validDays } from '../values/calendar.ts';
import { validTime, type WrittenTime } from '../values/date-text.ts';
import { sessionZone } from '../values/session-zone.ts';
import { zoneAtStart } from '../values/zone-names.ts';
import { findZone, fixedZone, parseOffset, toInstant, type Zone } from '../values/zones.ts';
import { ERAS, MONTHS, nameOf, parsePattern, type PatternField, type PatternPart } from './date-patterns.ts';

// Reads text by a pattern as Java does: from left to right, without going back, and ignoring case.

/** What has been read, by the letter of each field. */
type Found = Partial<Record<string, number>>;

interface State {
  text: string;
  at: number;
  fields: Found;
  zone: Zone | undefined;
}

/** Gives whether its part matched. */
type Step = (state: State) => boolean;

const MAX_DIGITS = 19;

function store({ fields }: State, letter: string, value: number): boolean {
  return (fields[letter] ??= value) === value;
}

function countDigits(text: string, start: number, max: number): number {
  let count = 0;
  while (count < max && text.charCodeAt(start + count) >= 48 && text.charCodeAt(start + count) <= 57) count++;
  return count;
}

function digitRange(part: PatternPart | undefined): [min: number, max: number] | undefined {
  if (typeof part !== 'object' || Array.isArray(part)) return undefined;
  const { letter, width } = part;
  if (letter === 'y') return [width, width === 2 ? 2 : MAX_DIGITS];
  if (letter === 'D') return [width, width === 1 ? MAX_DIGITS : 3];
  return 'MLdHkKhms'.includes(letter) && width <= 2 ? [width, width === 1 ? MAX_DIGITS : 2] : undefined;
}

/** The digits that a number leaves for the numbers of fixed width that follow it directly, as in `yyyyMMdd`. */
function reservedDigits(parts: PatternPart[], start: number): number {
  let total = 0;
  for (let at = start, range; (range = digitRange(parts[at])) && range[0] === range[1]; at++) total += range[0];
  return total;
}

function numberStep(field: PatternField, reserved: number): Step {
  const [min, max] = digitRange(field)!;
  const letter = field.letter === 'L' ? 'M' : field.letter;
  const isYear = letter === 'y';
  return (state) => {
    const { text } = state;
    const sign = isYear && min !== 2 && (text[state.at] === '-' || text[state.at] === '+') ? text[state.at++] : '';
    const available = countDigits(text, state.at, max + reserved);
    const length = Math.max(min, available - reserved);
    // A year that outgrows four or more letters has a plus sign, and no other does.
    if (available < min || (sign !== '-' && (sign === '+') !== (isYear && min >= 4 && length > min))) return false;
    const value = Number(text.slice(state.at, (state.at += length)));
    return store(state, letter, sign === '-' ? -value : isYear && min === 2 ? 2000 + value : value);
  };
}

function fractionStep(width: number): Step {
  return (state) => {
    const digits = state.text.slice(state.at, (state.at += countDigits(state.text, state.at, width)));
    return digits !== '' && store(state, 'S', Number(digits.padEnd(6, '0').slice(0, 6)));
  };
}

function textStep(wanted: string): Step {
  const lower = wanted.toLowerCase();
  return (state) => {
    const { text, at } = state;
    if (!text.startsWith(wanted, at) && text.slice(at, at + wanted.length).toLowerCase() !== lower) return false;
    state.at += wanted.length;
    return true;
  };
}

function nameStep(letter: string, names: string[], first: number): Step {
  const steps = names.map(textStep);
  return (state) => {
    const index = steps.findIndex((step) => step(state));
    return index >= 0 && store(state, letter, first + index);
  };
}

const OFFSETS = [/\d\d(?:\d\d)?/, /\d{4}/, /\d\d:\d\d/, /\d{4}(?:\d\d)?/, /\d\d:\d\d(?::\d\d)?/];

/** The regular expression's group is the offset, which may be missing. */
function offsetStep(source: string): Step {
  const regex = new RegExp(source, 'iy');
  return (state) => {
    regex.lastIndex = state.at;
    const match = regex.exec(state.text);
    const seconds = match ? parseOffset(match[1] ?? '+0') : undefined;
    if (seconds === undefined) return false;
    state.at = regex.lastIndex;
    state.zone = fixedZone(seconds);
    return true;
  };
}

function numericOffsetStep(width: number, allowsZ: boolean): Step {
  return offsetStep(`([+-]${OFFSETS[width - 1].source})${allowsZ ? '|Z' : ''}`);
}

function gmtOffsetStep(width: number): Step {
  return offsetStep(String.raw`GMT([+-]${width === 4 ? OFFSETS[4].source : String.raw`\d\d?(?::\d\d){0,2}`})?`);
}

const OFFSET_WITH_PREFIX = offsetStep(`(?:UTC|GMT|UT|)([+-]${OFFSETS[4].source})|Z(?![a-z])`);

/** With a style, it also reads names such as PST. */
function zoneStep(style?: 'short' | 'long'): Step {
  return (state) => {
    if (OFFSET_WITH_PREFIX(state)) return true;
    const rest = state.text.slice(state.at);
    const id = /^[\w/+-]*/.exec(rest)![0];
    const isAbbreviation =
      /^[A-Z]{3}$/.test(id) && !['UTC', 'GMT', 'CET', 'EET', 'MET', 'WET', 'PRC', 'ROK'].includes(id);
    const byId = isAbbreviation ? undefined : findZone(id);
    const [zone, length] =
      byId && !(style === 'long' && rest[id.length] === ' ')
        ? [byId, id.length]
        : ((style && zoneAtStart(rest, style)) ?? [byId, id.length]);
    state.at += length;
    state.zone = zone;
    return zone !== undefined;
  };
}

function fieldStep({ letter, width }: PatternField): Step {
  switch (letter) {
    case 'G':
      return nameStep('G', ERAS[width === 4 ? 'long' : 'short'], 0);
    case 'a':
      return nameStep('a', ['AM', 'PM'], 0);
    case 'S':
      return fractionStep(width);
    case 'V':
      return zoneStep();
    case 'z':
      return zoneStep(width === 4 ? 'long' : 'short');
    case 'O':
      return gmtOffsetStep(width);
    case 'X':
    case 'x':
      return numericOffsetStep(width, letter === 'X');
    case 'Z':
      return width === 4 ? gmtOffsetStep(4) : numericOffsetStep(width === 5 ? 5 : 2, width === 5);
    default:
      return nameStep(
        'M',
        MONTHS.map((_, i) => nameOf(MONTHS, i, width)),
        1,
      );
  }
}

function optionalStep(step: Step): Step {
  return (state) => {
    const trial = { ...state, fields: { ...state.fields } };
    if (step(trial)) Object.assign(state, trial);
    return true;
  };
}

function sequenceStep(parts: PatternPart[]): Step {
  const steps = parts.map((part, i) => {
    if (typeof part === 'string') return textStep(part);
    if (Array.isArray(part)) return optionalStep(sequenceStep(part));
    const range = digitRange(part);
    return range ? numberStep(part, range[0] === range[1] ? 0 : reservedDigits(parts, i + 1)) : fieldStep(part);
  });
  return (state) => steps.every((step) => step(state));
}

function daysFrom({ G, y, M, d, D }: Found): number | undefined {
  if (G !== undefined && y !== undefined && y < 1) return undefined;
  const year = y === undefined ? 1970 : G === 0 ? 1 - y : y;
  if (D === undefined) return validDays(year, M ?? 1, d ?? 1);
  const days = (validDays(year, 1, 1) ?? NaN) + D - 1;
  const date = civilDate(days);
  return date.year === year && date.month === (M ?? date.month) && date.day === (d ?? date.day) ? days : undefined;
}

function hourFrom({ H, k, K, h, a }: Found): number | undefined {
  if (k === 0 || h === 0 || (k ?? 0) > 24 || (h ?? 0) > 12 || (K ?? 0) > 11) return undefined;
  const ofHalf = h === undefined ? K : h % 12;
  const hour = H ?? (k === undefined ? (ofHalf ?? 0) + 12 * (a ?? 0) : k % 24);
  const agrees = (a ?? Number(hour >= 12)) === Number(hour >= 12) && (ofHalf ?? hour % 12) === hour % 12;
  return agrees ? hour : undefined;
}

/** The parser gives undefined for text that does not match, or for a date or time that does not exist. */
export function writtenTimeParser(pattern: string): (text: string) => WrittenTime | undefined {
  const step = sequenceStep(parsePattern(pattern, 'reading'));
  return (text) => {
    const state: State = { text, at: 0, fields: {}, zone: undefined };
    if (!step(state) || state.at < text.length) return undefined;
    const { fields, zone } = state;
    const [days, hour] = [daysFrom(fields), hourFrom(fields)];
    const time = hour === undefined ? undefined : validTime(hour, fields.m ?? 0, fields.s ?? 0, '');
    return days === undefined || time === undefined
      ? undefined
      : { local: timestampOf(days, time + (fields.S ?? 0)), zone };
  };
}

/** `zone` is for text that names none. */
export function timestampParser(pattern: string): (text: string, zone?: Zone) => Long | undefined {
  const parse = writtenTimeParser(pattern);
  return (text, zone = sessionZone()) => {
    const written = parse(text);
    return written && toInstant(written.local, written.zone ?? zone);
  };
}
