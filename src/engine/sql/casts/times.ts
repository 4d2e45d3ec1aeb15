// Casts to and from dates and timestamps.
import {
  decimalOf,
  DOUBLE,
  isFloating,
  isIntegral,
  isNumeric,
  isTemporal,
  LONG,
} from '../../data/columns/data-types.ts';
import { shiftDigits } from '../../data/columns/decimals.ts';
import type { DataType } from '../../data/columns/types.ts';
import { fitsBits, type Long } from '../../data/columns/values.ts';
import { dayOfTimestamp, MICROS_PER_SECOND, timestampOf } from '../values/calendar.ts';
import { parseDate, parseTimestamp } from '../values/date-text.ts';
import { floorDivide, truncateToLong } from '../values/longs.ts';
import { checked, safe, UNCHANGED, type CastRule, type Conversion } from './conversion.ts';
import { asDecimalType, numberCast } from './numbers.ts';

function secondsToTimestamp(from: DataType): Conversion {
  if (isFloating(from)) return checked((seconds: number) => truncateToLong(seconds * MICROS_PER_SECOND));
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

export const timeCast: CastRule = (from, to) => {
  if (from.kind === 'timestamp' && isNumeric(to)) return timestampToSeconds(to);
  if (isNumeric(from) && to.kind === 'timestamp') return secondsToTimestamp(from);
  if (!isTemporal(to)) return undefined;
  if (from.kind === 'string') return checked(to.kind === 'date' ? parseDate : parseTimestamp);
  if (from.kind === 'date') return safe((days: number) => timestampOf(days));
  if (isTemporal(from)) return to.kind === 'date' ? safe(dayOfTimestamp) : UNCHANGED;
  return undefined;
};
