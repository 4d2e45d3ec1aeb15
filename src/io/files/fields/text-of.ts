import { base64 } from '@scure/base';
import { elementType, fieldsOf, isNumeric } from '../../../engine/data/columns/data-types.ts';
import { decimalText } from '../../../engine/data/columns/decimals.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import type { Long, Value } from '../../../engine/data/columns/values.ts';
import {
  civilDate,
  dayOfTimestamp,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
} from '../../../engine/sql/values/calendar.ts';
import { clockOf, padded } from '../../../engine/sql/values/date-text.ts';
import { addLongs } from '../../../engine/sql/values/longs.ts';
import { sessionZone } from '../../../engine/sql/values/session-zone.ts';
import { shortestFloat, valueText } from '../../../engine/sql/values/value-text.ts';
import { offsetText } from '../../../engine/sql/values/zones.ts';
import { parseDateTime } from './dates.ts';

const TWO_DIGITS = Array.from({ length: 60 }, (_, number) => padded(number, 2));
const ISO_DATE = /^\d{4}-\d\d-\d\d($|[T ]\d)/;

/** The type that a JSON string stands for. JSON has no dates and no NaN, so they are written as strings. */
export function scalarKindOfText(text: string): 'double' | 'date' | 'timestamp' | 'string' {
  if (text === 'NaN' || text === 'Infinity' || text === '-Infinity') return 'double';
  const dateTime = ISO_DATE.test(text) ? parseDateTime(text, 'ymd') : undefined;
  return !dateTime ? 'string' : dateTime.micros === undefined ? 'date' : 'timestamp';
}

/** Always writes a point or an exponent, so that the text is read back as a double. */
function doubleText(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  return Number.isInteger(value) && Math.abs(value) < 1e21 ? `${value}.0` : String(value);
}

/** As `toISOString` spells it, which is several times slower. */
function isoDate(days: number): string {
  const { year, month, day } = civilDate(days);
  const yearText = (year > 9999 ? '+' : '') + padded(year, year < 0 || year > 9999 ? 6 : 4);
  return `${yearText}-${TWO_DIGITS[month]}-${TWO_DIGITS[day]}`;
}

function localTimeText(micros: Long): string {
  const { hour, minute, second, fraction } = clockOf(micros);
  const digits = fraction % 1000 === 0 ? padded(fraction / 1000, 3) : padded(fraction, 6);
  return `${isoDate(dayOfTimestamp(micros))}T${TWO_DIGITS[hour]}:${TWO_DIGITS[minute]}:${TWO_DIGITS[second]}.${digits}`;
}

/** In the session's zone. ISO 8601 has no offsets with seconds, as zones had before they were standard, so those are in UTC. */
function timestampText(instant: Long): string {
  const offset = sessionZone().offsetAt(instant);
  if (offset === 0 || offset % MICROS_PER_MINUTE !== 0) return `${localTimeText(instant)}Z`;
  return localTimeText(addLongs(instant, offset)) + offsetText(offset / MICROS_PER_SECOND);
}

/** Formats a value that is not null, so that its type can be inferred from the text. Nested values are JSON, and binary is base 64. */
export function textOf(value: Value, type: DataType): string {
  switch (type.kind) {
    case 'double':
      return doubleText(value as number);
    case 'float':
      return doubleText(shortestFloat(value as number));
    case 'decimal':
      return decimalText(value as Long, type.scale);
    case 'binary':
      return base64.encode(value as Uint8Array);
    case 'date':
      return isoDate(value as number);
    case 'timestamp':
      return timestampText(value as Long);
    case 'timestamp_ntz':
      return localTimeText(value as Long);
    case 'year_month_interval':
    case 'day_time_interval':
    case 'calendar_interval':
      return valueText(value, type);
    case 'array':
    case 'map':
    case 'struct':
      return jsonOf(value, type);
    default:
      return String(value as string | Long | boolean);
  }
}

/**
 * Escapes the first character of text that looks like a date or NaN. Our reader then keeps it as text, and other
 * programs read the same string.
 */
function jsonString(text: string): string {
  const json = JSON.stringify(text);
  if (scalarKindOfText(text) === 'string') return json;
  return `"\\u${text.charCodeAt(0).toString(16).padStart(4, '0')}${json.slice(2)}`;
}

export function jsonOf(value: Value, type: DataType): string {
  if (value === null) return 'null';
  switch (type.kind) {
    case 'string':
      return jsonString(value as string);
    case 'array':
      return `[${(value as Value[]).map((element) => jsonOf(element, elementType(type))).join(',')}]`;
    case 'struct':
      return `{${fieldsOf(type)
        .map((field, i) => `${JSON.stringify(field.name)}:${jsonOf((value as Value[])[i], field.type)}`)
        .join(',')}}`;
    case 'map':
      return `{${(value as Value[][]).map(([key, item]) => `${JSON.stringify(textOf(key, type.key))}:${jsonOf(item, type.value)}`).join(',')}}`;
    default: {
      const isBare = type.kind === 'boolean' || (isNumeric(type) && Number.isFinite(Number(value)));
      return isBare ? textOf(value, type) : `"${textOf(value, type)}"`;
    }
  }
}
