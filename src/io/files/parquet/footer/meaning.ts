// What a leaf's stored values stand for, and the type as which they are read.
import type { SchemaElement } from 'hyparquet';
import {
  BINARY,
  BOOLEAN,
  CALENDAR_INTERVAL,
  DATE,
  DAY_TIME_INTERVAL,
  decimalOf,
  DOUBLE,
  LONG,
  MAX_PRECISION,
  NULL,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../../engine/data/columns/types.ts';

/** A unit of time is given by its `digits` after the point of a second. `bytes` are marked as neither text nor binary. */
export type Meaning =
  | { kind: 'null' | 'boolean' | 'float' | 'date' | 'interval' }
  | { kind: 'text' | 'bytes' | 'binary' | 'uuid' | 'geometry' }
  | { kind: 'integer'; bits?: number }
  | { kind: 'unsigned'; bits?: number; fitsLong: boolean }
  | { kind: 'decimal'; precision: number; scale: number }
  | { kind: 'timestamp'; digits: number; isInstant: boolean }
  | { kind: 'time' | 'duration'; digits: number };

const DIGITS: Record<string, number> = { MILLIS: 3, MICROS: 6, NANOS: 9 };

/** A decimal that is declared wider than a column can be keeps this many places. A value that needs more is refused. */
const MAX_SCALE_OF_WIDE_DECIMALS = 18;
const MAX_DECLARED_PRECISION = 1000;
const UNSIGNED_LONG_DIGITS = 20;

function integerMeaning({ type, converted_type: converted, logical_type: logical }: SchemaElement): Meaning {
  if (converted === 'DATE' || logical?.type === 'DATE') return { kind: 'date' };
  if (logical?.type === 'TIMESTAMP')
    return { kind: 'timestamp', digits: DIGITS[logical.unit], isInstant: logical.isAdjustedToUTC };
  if (logical?.type === 'TIME') return { kind: 'time', digits: DIGITS[logical.unit] };
  const [family, unit] = converted?.split('_') ?? [];
  if (family === 'TIMESTAMP') return { kind: 'timestamp', digits: DIGITS[unit], isInstant: true };
  if (family === 'TIME') return { kind: 'time', digits: DIGITS[unit] };
  const isUnsigned = family === 'UINT' || (logical?.type === 'INTEGER' && !logical.isSigned);
  const bits = logical?.type === 'INTEGER' ? logical.bitWidth : Number(unit) || undefined;
  return isUnsigned ? { kind: 'unsigned', bits, fitsLong: type === 'INT32' } : { kind: 'integer', bits };
}

function bytesMeaning({ type, type_length, converted_type, logical_type }: SchemaElement): Meaning {
  const mark = logical_type?.type ?? converted_type ?? '';
  const width = type === 'BYTE_ARRAY' ? undefined : type_length;
  if (['STRING', 'UTF8', 'ENUM', 'JSON'].includes(mark)) return { kind: 'text' };
  if (mark === 'GEOMETRY' || mark === 'GEOGRAPHY') return { kind: 'geometry' };
  if (mark === 'UUID' && width === 16) return { kind: 'uuid' };
  if (mark === 'FLOAT16' && width === 2) return { kind: 'float' };
  if (converted_type === 'INTERVAL' && width === 12) return { kind: 'interval' };
  return { kind: mark === 'BSON' ? 'binary' : 'bytes' };
}

export function meaningOf(element: SchemaElement): Meaning {
  const { type, converted_type: converted, logical_type: logical } = element;
  if (logical?.type === 'NULL' && converted !== 'INTERVAL') return { kind: 'null' };
  if (type === 'BOOLEAN') return { kind: 'boolean' };
  if (type === 'FLOAT' || type === 'DOUBLE') return { kind: 'float' };
  if (type === 'INT96') return { kind: 'timestamp', digits: 9, isInstant: true };
  if (converted === 'DECIMAL' || logical?.type === 'DECIMAL') {
    const { precision = 0, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
    const isValid = [precision, scale].every(Number.isInteger) && scale >= 0 && precision >= Math.max(1, scale);
    if (isValid && precision <= MAX_DECLARED_PRECISION) return { kind: 'decimal', precision, scale };
    throw new Error(`the decimal ${element.name} has no valid precision`);
  }
  return type === 'INT32' || type === 'INT64' ? integerMeaning(element) : bytesMeaning(element);
}

const TYPES = {
  null: NULL,
  boolean: BOOLEAN,
  float: DOUBLE,
  integer: LONG,
  date: DATE,
  interval: CALENDAR_INTERVAL,
  duration: DAY_TIME_INTERVAL,
  binary: BINARY,
  text: STRING,
  bytes: STRING,
  uuid: STRING,
  geometry: STRING,
  time: STRING,
};

export function typeOfMeaning(meaning: Meaning): DataType {
  switch (meaning.kind) {
    case 'unsigned':
      return meaning.fitsLong ? LONG : decimalOf(UNSIGNED_LONG_DIGITS, 0);
    case 'timestamp':
      return meaning.isInstant ? TIMESTAMP : TIMESTAMP_NTZ;
    case 'decimal':
      if (meaning.precision <= MAX_PRECISION) return decimalOf(meaning.precision, meaning.scale);
      return decimalOf(MAX_PRECISION, Math.min(meaning.scale, MAX_SCALE_OF_WIDE_DECIMALS));
    default:
      return TYPES[meaning.kind];
  }
}

/** Whether the stored values can be read as `type` directly, without losing what their usual type has no room for. */
export function readsDirectlyAs(meaning: Meaning, { kind }: DataType): boolean {
  switch (meaning.kind) {
    case 'text':
    case 'bytes':
    case 'binary':
    case 'uuid':
    case 'geometry':
      return kind === 'string' || kind === 'binary';
    case 'decimal':
      return meaning.precision > MAX_PRECISION && (kind === 'string' || kind === 'double');
    case 'timestamp':
      return meaning.digits === 9 && kind === 'long';
    case 'time':
    case 'duration':
      return kind === 'long';
    default:
      return false;
  }
}
