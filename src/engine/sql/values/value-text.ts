import { describeValue } from '../../core/common/options.ts';
import { decimalText } from '../../data/columns/decimals.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { bytesText } from './binary-text.ts';
import { dateText, timestampText } from './date-text.ts';
import { calendarIntervalText, intervalText } from './interval-text.ts';
import type { CalendarInterval } from './intervals.ts';
import { sessionZone } from './session-zone.ts';
import { toClock } from './zones.ts';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** As Java prints it: `1.0`, `0.001`, `1.0E7`. */
export function doubleText(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const withPoint = (digits: string): string => (digits.includes('.') ? digits : `${digits}.0`);
  if (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7) return withPoint(String(value));
  const [mantissa, exponent] = value.toExponential().split('e');
  return `${withPoint(mantissa)}E${Number(exponent)}`;
}

/** The double that has the fewest digits among those that round to this float. Java writes at least two. */
export function shortestFloat(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  for (let digits = 2; ; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) !== value && digits < 9) continue;
    // Exactly between two decimals, JavaScript rounds away from zero and Java to the even digit.
    const longer = value.toExponential(digits);
    const isTie = /[02468]5e/.test(longer) && Number(longer) === value;
    const even = isTie ? Number(longer.replace('5e', 'e')) : candidate;
    return Math.fround(even) === value ? even : candidate;
  }
}

/** A value as `CAST(value AS STRING)` writes it. */
export function valueText(value: Value, type: DataType, isShown = false): string {
  if (value === null) return isShown ? 'NULL' : 'null';
  const inner = (part: Value, partType: DataType): string => valueText(part, partType, isShown);
  switch (type.kind) {
    case 'double':
      return doubleText(value as number);
    case 'float':
      return doubleText(shortestFloat(value as number));
    case 'decimal':
      return decimalText(value as Long, type.scale);
    case 'binary':
      return isShown ? bytesText(value as Uint8Array) : decoder.decode(value as Uint8Array);
    case 'date':
      return dateText(value as number);
    case 'timestamp':
      return timestampText(toClock(value as Long, sessionZone()));
    case 'timestamp_ntz':
      return timestampText(value as Long);
    case 'year_month_interval':
    case 'day_time_interval':
      return intervalText(value as Long, type);
    case 'calendar_interval':
      return calendarIntervalText(value as CalendarInterval);
    case 'array':
      return `[${(value as Value[]).map((element) => inner(element, type.element)).join(', ')}]`;
    case 'struct':
      return `{${type.fields.map((field, i) => inner((value as Value[])[i], field.type)).join(', ')}}`;
    case 'map':
      return `{${(value as Value[][]).map(([key, item]) => `${inner(key, type.key)} -> ${inner(item, type.value)}`).join(', ')}}`;
    case 'object':
      return typeof value === 'string' ? value : describeValue(value);
    default:
      return String(value as string | Long | boolean);
  }
}

/** A value as `show` writes it, which differs in nulls and in binary. */
export function shownText(value: Value, type: DataType): string {
  return valueText(value, type, true);
}
