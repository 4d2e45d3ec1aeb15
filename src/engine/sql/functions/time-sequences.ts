// `sequence` of dates or timestamps.
import { KindlingError } from '../../core/common/errors.ts';
import { arrayOf, DOUBLE, isInterval, isTemporal } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { MICROS_PER_DAY, type Long, type Value } from '../../data/columns/values.ts';
import { dayIn, startOfDay } from '../values/date-arithmetic.ts';
import { addToTimestamp, type CalendarInterval } from '../values/intervals.ts';
import { divideLongs, multiplyLongs, remainderOfLongs } from '../values/longs.ts';
import { sessionZone } from '../values/session-zone.ts';
import { valueText } from '../values/value-text.ts';
import { UTC } from '../values/zones.ts';
import { makeArray } from './arrays.ts';
import { commonType } from './casts.ts';
import { MAY_FAIL, type Definition } from './definition.ts';

/** The mean length of a month. */
const MICROS_PER_MONTH = 30.436875 * MICROS_PER_DAY;

interface Sequence {
  length: number;
  at: (index: number) => Long;
}

function stepOf(value: Value, { kind }: DataType): CalendarInterval {
  if (kind === 'year_month_interval') return [value as number, 0, 0];
  if (kind === 'calendar_interval') return value as CalendarInterval;
  return [0, Number(divideLongs(value as Long, MICROS_PER_DAY)), remainderOfLongs(value as Long, MICROS_PER_DAY)];
}

/** Each element is a multiple of the step from the start, so that a short month does not shift those after it. */
function sequenceOf([type, , stepType]: DataType[], first: Long, last: Long, step: Value | undefined): Sequence {
  const zone = type.kind === 'timestamp_ntz' ? UTC : sessionZone();
  const isDate = type.kind === 'date';
  const [months, days, micros] = step === undefined ? [0, first <= last ? 1 : -1, 0] : stepOf(step, stepType);
  const [start, stop] = [first, last].map((time) => (isDate ? startOfDay(time as number, zone) : time));
  const roughStep = months * MICROS_PER_MONTH + days * MICROS_PER_DAY + Number(micros);
  const steps = start === stop ? 0 : (Number(stop) - Number(start)) / roughStep;
  if (!(steps >= 0 && steps < Infinity) || (isDate && months === 0 && days === 0)) {
    throw new KindlingError(
      `A sequence cannot go from ${valueText(first, type)} to ${valueText(last, type)} in steps of ${valueText(step!, stepType)}.`,
    );
  }
  const instantAt = (i: number): Long => addToTimestamp(start, zone, i * months, i * days, multiplyLongs(i, micros));
  const isWithin = (i: number): boolean => (roughStep > 0 ? instantAt(i) <= stop : instantAt(i) >= stop);
  let length = Math.floor(steps) + 1;
  if (steps > 0 && length < 2 ** 31) {
    while (isWithin(length)) length++;
    while (!isWithin(length - 1)) length--;
  }
  return { length, at: isDate ? (i) => dayIn(instantAt(i), zone) : instantAt };
}

function defineSequence(returns: (element: DataType) => DataType, finish: (sequence: Sequence) => Value): Definition {
  return (types) => {
    const type = commonType(types.slice(0, 2));
    if (!type || !isTemporal(type) || types.length < 2 || !types.slice(2).every(isInterval)) return undefined;
    const params = [type, type, ...types.slice(2)];
    const run = (first: Long, last: Long, step?: Value): Value => finish(sequenceOf(params, first, last, step));
    return { params, returns: returns(type), run, ...MAY_FAIL };
  };
}

export const timeSequence = defineSequence(arrayOf, ({ length, at }) => makeArray(length, at));
export const timeSequenceLength = defineSequence(
  () => DOUBLE,
  ({ length }) => length,
);
