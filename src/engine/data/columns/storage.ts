// How each type is held in a column. Grouping, hashing, sorting, joins and shuffles need to know no more than this.
import { DOUBLE, LONG, STRING, tupleOf } from './data-types.ts';
import type { DataType } from './types.ts';
import type { Long } from './values.ts';

/** A decimal of up to this many digits fits 64 bits. */
const MAX_COMPACT_PRECISION = 18;

const HIGH_AND_LOW = tupleOf(LONG, LONG);
const MONTHS_DAYS_AND_MICROS = tupleOf(LONG, LONG, LONG);

export function isWideDecimal(type: DataType): boolean {
  return type.kind === 'decimal' && type.precision > MAX_COMPACT_PRECISION;
}

/**
 * The type whose columns are laid out as this type's are. The parts of a nested type are left as they are. A date is
 * days and a timestamp microseconds since 1970, an interval is months or microseconds, a decimal is its unscaled
 * integer, and binary is a dictionary of raw bytes.
 */
export function storageType(type: DataType): DataType {
  switch (type.kind) {
    case 'byte':
    case 'short':
    case 'int':
    case 'date':
    case 'timestamp':
    case 'timestamp_ntz':
    case 'year_month_interval':
    case 'day_time_interval':
      return LONG;
    case 'decimal':
      return isWideDecimal(type) ? HIGH_AND_LOW : LONG;
    case 'float':
      return DOUBLE;
    case 'binary':
      return STRING;
    case 'calendar_interval':
      return MONTHS_DAYS_AND_MICROS;
    default:
      return type;
  }
}

// A wide decimal is high * 2^64 + low, where both are signed. So the pairs sort as the values do, and a value that fits
// 64 bits has a high part of 0 and keeps a narrow encoding.

export function lowPart(unscaled: Long): Long {
  if (typeof unscaled === 'number') return unscaled;
  const low = BigInt.asIntN(64, unscaled);
  return Number.isSafeInteger(Number(low)) ? Number(low) : low;
}

export function highPart(unscaled: Long): Long {
  return typeof unscaled === 'number' ? 0 : lowPart((unscaled - BigInt.asIntN(64, unscaled)) >> 64n);
}

export function joinParts(high: Long, low: Long): Long {
  return high === 0 ? low : (BigInt(high) << 64n) + BigInt(low);
}
