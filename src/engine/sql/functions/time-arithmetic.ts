// What the operators, and the functions that are otherwise for numbers, do with dates, timestamps and intervals.
import {
  CALENDAR_INTERVAL,
  DATE,
  DAY_TIME_INTERVAL,
  DOUBLE,
  isIntegral,
  isInterval,
  isNumeric,
  isTemporal,
  LONG,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  YEAR_MONTH_INTERVAL,
} from '../../data/columns/data-types.ts';
import { divideRounding, powerOfTen } from '../../data/columns/decimals.ts';
import type { DataType } from '../../data/columns/types.ts';
import { MICROS_PER_DAY, type Long, type Value } from '../../data/columns/values.ts';
import { addMonths, checkedDays } from '../values/calendar.ts';
import { timestampText } from '../values/date-text.ts';
import {
  addDayTime,
  addToTimestamp,
  bitsOf,
  checkedInterval,
  isAnsiInterval,
  widerInterval,
  type AnsiInterval,
  type CalendarInterval,
} from '../values/intervals.ts';
import {
  addLongs,
  checkDivisor,
  divideLongs,
  multiplyLongs,
  subtractLongs,
  truncateToLong,
  ValueError,
} from '../values/longs.ts';
import { sessionZone } from '../values/session-zone.ts';
import { toLocal, UTC, type Zone } from '../values/zones.ts';
import { orNull } from './arithmetic.ts';
import { caster } from './casts.ts';
import { either, MAY_FAIL, type Definition, type Overload, type Run } from './definition.ts';
import { byName } from './entry.ts';
import { timeSequence, timeSequenceLength } from './time-sequences.ts';

const DAYS: DataType = { kind: 'day_time_interval', start: 'day', end: 'day' };

type Binary = (a: DataType, b: DataType) => Overload | undefined;

function overload(params: DataType[], returns: DataType, run: Run): Overload {
  return { params, returns, run, ...MAY_FAIL, neverNull: true };
}

function binary(resolve: Binary): Definition {
  return (types) => (types.length === 2 ? resolve(types[0], types[1]) : undefined);
}

function swapped(resolve: Binary): Definition {
  return binary((a, b) => {
    const found = resolve(b, a);
    return found && { ...found, params: found.params.toReversed(), run: (x, y) => found.run!(y, x) };
  });
}

function negate(interval: Value, type: DataType): Value {
  if (isAnsiInterval(type)) return checkedInterval(subtractLongs(0, interval as Long), bitsOf(type));
  return (interval as CalendarInterval).map((part, i) => checkedInterval(subtractLongs(0, part), i < 2 ? 32 : 64));
}

function addCalendarToDate(days: number, [months, count, micros]: CalendarInterval): number {
  if (micros === 0) return checkedDays(addMonths(days, months) + count);
  throw new ValueError('An interval with months and a time cannot be added to a date. Cast the date to a timestamp.');
}

function moveDate(by: DataType): Overload | undefined {
  const params = [DATE, by];
  if (isIntegral(by)) return overload(params, DATE, (days: number, count: Long) => checkedDays(days + Number(count)));
  if (by.kind === 'year_month_interval') return overload(params, DATE, addMonths);
  if (by.kind === 'calendar_interval') return overload(params, DATE, addCalendarToDate);
  if (by.kind !== 'day_time_interval' || by.end !== 'day') return undefined;
  return overload(params, DATE, (days: number, micros: Long) =>
    checkedDays(days + Number(divideLongs(micros, MICROS_PER_DAY))),
  );
}

function timestampMover({ kind }: DataType): (time: Long, zone: Zone, interval: never) => Long {
  if (kind === 'day_time_interval') return addDayTime;
  if (kind === 'year_month_interval') return (time, zone, months: number) => addToTimestamp(time, zone, months, 0, 0);
  return (time, zone, interval: CalendarInterval) => addToTimestamp(time, zone, ...interval);
}

/** A date stays a date unless the interval has a time of day, and text stays text. */
const moveTime: Binary = (time, interval) => {
  const ofDate = time.kind === 'date' ? moveDate(interval) : undefined;
  const by = interval.kind === 'null' && isTemporal(time) ? DAY_TIME_INTERVAL : interval;
  if (ofDate || !isInterval(by)) return ofDate;
  const move = timestampMover(by);
  if (time.kind === 'timestamp_ntz')
    return overload([time, by], time, (local: Long, step: never) => move(local, UTC, step));
  if (isTemporal(time))
    return overload([TIMESTAMP, by], TIMESTAMP, (instant: Long, step: never) => move(instant, sessionZone(), step));
  if (time.kind !== 'string' || by.kind === 'year_month_interval') return undefined;
  const read = caster(time, TIMESTAMP, false);
  return overload([time, by], time, (text: string, step: never) =>
    timestampText(toLocal(move(read(text) as Long, sessionZone(), step), sessionZone())),
  );
};

/** A null takes the other operand's type. */
function typed(a: DataType, b: DataType): DataType[] {
  return [a.kind === 'null' ? b : a, b.kind === 'null' ? a : b];
}

function combineIntervals(combine: (a: Long, b: Long) => Long): Binary {
  return (left, right) => {
    const [a, b] = typed(left, right);
    const type = widerInterval(a, b);
    if (type) return overload([type, type], type, (x: Long, y: Long) => checkedInterval(combine(x, y), bitsOf(type)));
    if (a.kind !== 'calendar_interval' || b.kind !== a.kind) return undefined;
    return overload([a, b], a, (x: CalendarInterval, y: CalendarInterval) =>
      x.map((part, i) => checkedInterval(combine(part, y[i]), i < 2 ? 32 : 64)),
    );
  };
}

const moveBack: Binary = (time, by) => {
  const found = moveTime(time, by);
  const back = (step: Value): Value => (isInterval(by) ? negate(step, by) : -Number(step));
  return found && { ...found, run: (start, step) => found.run!(start, back(step) as never) };
};

/** Timestamps differ by what the clocks show, so noon is a day after noon even when the clocks change. */
const timeBetween: Binary = (a, b) => {
  const kinds = [a.kind, b.kind];
  if (![a, b].every((type) => isTemporal(type) || type.kind === 'string' || type.kind === 'null')) return undefined;
  if (kinds.includes('timestamp'))
    return overload([TIMESTAMP, TIMESTAMP], DAY_TIME_INTERVAL, (end: Long, start: Long) =>
      subtractLongs(toLocal(end, sessionZone()), toLocal(start, sessionZone())),
    );
  if (kinds.includes('timestamp_ntz'))
    return overload([TIMESTAMP_NTZ, TIMESTAMP_NTZ], DAY_TIME_INTERVAL, subtractLongs);
  return overload([DATE, DATE], DAYS, (end: number, start: number) => multiplyLongs(end - start, MICROS_PER_DAY));
};

function roundHalfUp(value: number): Long | undefined {
  return truncateToLong(Math.sign(value) * Math.round(Math.abs(value)));
}

function scaleCount(by: DataType, divides: boolean): (count: Long, factor: Long) => Long | undefined {
  if (by.kind === 'double')
    return (count, factor) => roundHalfUp(divides ? Number(count) / Number(factor) : Number(count) * Number(factor));
  if (isIntegral(by)) return divides ? (count, divisor) => divideRounding(count, divisor, 'half up') : multiplyLongs;
  const one = BigInt(powerOfTen(by.kind === 'decimal' ? by.scale : 0));
  return (count, factor) =>
    divides
      ? divideRounding(BigInt(count) * one, factor, 'half up')
      : divideRounding(BigInt(count) * BigInt(factor), one, 'half up');
}

/** A fraction of a month is dropped, and one of a day becomes time. */
function scaleCalendar([months, days, micros]: CalendarInterval, scale: (part: number) => number): Value {
  const [wholeMonths, wholeDays] = [months, days].map((part) => checkedInterval(truncateToLong(scale(part)), 32));
  const rest = scale(Number(micros)) + MICROS_PER_DAY * (scale(days) - Number(wholeDays));
  return [wholeMonths, wholeDays, checkedInterval(truncateToLong(Math.round(rest)), 64)];
}

function scaleInterval(divides: boolean): Binary {
  return (interval, factor) => {
    if (!isInterval(interval) || !(isNumeric(factor) || factor.kind === 'string' || factor.kind === 'null'))
      return undefined;
    if (!isAnsiInterval(interval)) {
      return overload([interval, DOUBLE], CALENDAR_INTERVAL, (value: CalendarInterval, by: number) => {
        if (divides) checkDivisor(by);
        return scaleCalendar(value, (part) => (divides ? part / by : part * by));
      });
    }
    const by = isIntegral(factor) || factor.kind === 'decimal' ? factor : DOUBLE;
    const [scale, bits] = [scaleCount(by, divides), bitsOf(interval)];
    return overload([interval, by], widestOf(interval), (count: Long, amount: Long) => {
      if (divides) checkDivisor(amount);
      return checkedInterval(scale(count, amount), bits);
    });
  };
}

/** The type with all the fields of this one's kind. */
export function widestOf({ kind }: AnsiInterval): DataType {
  return kind === 'year_month_interval' ? YEAR_MONTH_INTERVAL : DAY_TIME_INTERVAL;
}

function ofInterval(change: (interval: Value, type: DataType) => Value, returns?: DataType): Definition {
  return (types) =>
    types.length === 1 && isInterval(types[0])
      ? overload(types, returns ?? types[0], (interval) => change(interval, types[0]))
      : undefined;
}

function onlyAnsi(definition: Definition): Definition {
  return (types, args) => (types.every(isAnsiInterval) ? definition(types, args) : undefined);
}

const wholeQuotient: Binary = (left, right) => {
  const [a, b] = typed(left, right);
  return widerInterval(a, b) && { ...overload([a, b], LONG, divideLongs), startsAtLast: true };
};

const add = either(binary(combineIntervals(addLongs)), binary(moveTime), swapped(moveTime));
const subtract = either(binary(combineIntervals(subtractLongs)), binary(timeBetween), binary(moveBack));
const multiply = either(binary(scaleInterval(false)), swapped(scaleInterval(false)));
const divide = binary(scaleInterval(true));

/** They apply before the definitions of the same names, if an argument is a date, a timestamp or an interval. */
export const TIME_OVERLOADS = byName<Definition>({
  '+': add,
  '-': subtract,
  '*': multiply,
  '/': divide,
  try_add: orNull(add),
  try_subtract: orNull(subtract),
  try_multiply: orNull(multiply),
  try_divide: orNull(divide),
  div: binary(wholeQuotient),
  negative: ofInterval(negate),
  positive: ofInterval((interval) => interval),
  abs: onlyAnsi(ofInterval((count, type) => ((count as Long) < 0 ? negate(count, type) : count))),
  'sign signum': onlyAnsi(ofInterval((count) => Math.sign(Number(count)), DOUBLE)),
  sequence: timeSequence,
  $length_of_sequence: timeSequenceLength,
});
