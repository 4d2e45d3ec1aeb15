// A table's decimals and intervals are text, which has all their digits. The name of a column's type says how to read it.
import { intervalType, type AnsiInterval } from '../values/intervals.ts';

export function holdsDecimals({ type }: { type: string }): boolean {
  return type.startsWith('decimal(');
}

export function intervalTypeOf({ type }: { type: string }): AnsiInterval | undefined {
  const [, start, end = start] = /^interval (\w+)(?: to (\w+))?$/.exec(type) ?? [];
  return intervalType(start, end);
}

/** Whether the Dates in a column of this type show UTC, and not the session's time or one with no zone. */
export function isShownInUtc(type: string, timeZone = 'UTC'): boolean {
  return timeZone === 'UTC' && !type.includes('timestamp_ntz');
}
