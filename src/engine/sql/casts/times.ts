// Casts to and from dates and timestamps.
import {
  decimalOf,
  DOUBLE,
  holdsKind,
  isFloating,
  isIntegral,
  isNumeric,
  LONG,
} from '../../data/columns/data-types.ts';
import { shiftDigits } from '../../data/columns/decimals.ts';
import type { DataType } from '../../data/columns/types.ts';
import { fitsBits, type Long } from '../../data/columns/values.ts';
import { dayOfTimestamp, MICROS_PER_SECOND, timestampOf } from '../values/calendar.ts';
import { dayIn, startOfDay } from '../values/date-arithmetic.ts';
import { parseDate, parseTimestamp, parseWrittenTime } from '../values/date-text.ts';
import { floorDivide, saturate, truncateToLong } from '../values/longs.ts';
import { sessionZone } from '../values/session-zone.ts';
import { toInstant, toLocal } from '../values/zones.ts';
import { checked, safe, type CastRule, type Conversion, type Convert } from './conversion.ts';
import { asDecimalType, numberCast } from './numbers.ts';

/** As in Spark, whole seconds past the range of timestamps give its first or last. */
function clampedMicros(seconds: Long): Long {
  const micros = shiftDigits(seconds, 6);
  return fitsBits(micros, 64) ? micros : saturate(Number(micros));
}

function secondsToTimestamp(from: DataType): Conversion {
  if (isFloating(from)) return checked((seconds: number) => truncateToLong(seconds * MICROS_PER_SECOND));
  if (isIntegral(from)) return safe(clampedMicros);
  const { scale } = asDecimalType(from);
  return checked((seconds: Long) => {
    const micros = shiftDigits(seconds, 6 - scale, 'down');
    return fitsBits(micros, 64) ? micros : undefined;
  });
}

function timestampToSeconds(to: DataType): Conversion {
  if (to.kind === 'decimal') return numberCast(decimalOf(19, 6), to)!;
  const { convert, mayFail } = numberCast(isIntegral(to) ? LONG : DOUBLE, to)!;
  const secondsOf = (micros: Long): number =>
    isIntegral(to) ? floorDivide(micros, MICROS_PER_SECOND) : Number(micros) / MICROS_PER_SECOND;
  return { convert: (micros: Long) => convert(secondsOf(micros) as never), mayFail };
}

const CONVERSIONS: Record<string, Convert | undefined> = {
  'string date': parseDate,
  'string timestamp': (text: string) => parseTimestamp(text, sessionZone()),
  'string timestamp_ntz': (text: string) => parseWrittenTime(text)?.local,
  'date timestamp': (days: number) => startOfDay(days, sessionZone()),
  'date timestamp_ntz': (days: number) => timestampOf(days),
  'timestamp date': (instant: Long) => dayIn(instant, sessionZone()),
  'timestamp timestamp_ntz': (instant: Long) => toLocal(instant, sessionZone()),
  'timestamp_ntz date': dayOfTimestamp,
  'timestamp_ntz timestamp': (local: Long) => toInstant(local, sessionZone()),
};

export const timeCast: CastRule = (from, to) => {
  if (from.kind === 'timestamp' && isNumeric(to)) return timestampToSeconds(to);
  if (isNumeric(from) && to.kind === 'timestamp') return secondsToTimestamp(from);
  const conversion = CONVERSIONS[`${from.kind} ${to.kind}`];
  return conversion && (from.kind === 'string' ? checked(conversion) : safe(conversion));
};

/** Whether a cast may give another value in another time zone, so that it cannot be done before the query runs. */
export function castUsesZone(from: DataType, to: DataType): boolean {
  return [from, to].some((type) => holdsKind(type, 'timestamp')) && !isNumeric(from) && !isNumeric(to);
}
