import { DATE, LONG, STRING, TIMESTAMP, TIMESTAMP_NTZ } from '../../engine/data/columns/data-types.ts';
import { millisToMicros } from '../../engine/data/columns/values.ts';
import { byName } from '../../engine/sql/functions/entry.ts';
import { literal, type Call, type Expression } from '../../engine/sql/syntax/ast.ts';
import { dayIn } from '../../engine/sql/values/date-arithmetic.ts';
import { toLocal, zoneNamed } from '../../engine/sql/values/zones.ts';

/** The functions that, with no arguments, give the time. `now` is in milliseconds. */
export const CLOCK = byName<(now: number, timeZone: string) => Expression>({
  'current_date curdate': (now, timeZone) => literal(dayIn(millisToMicros(now), zoneNamed(timeZone)), DATE),
  'current_timestamp now': (now) => literal(millisToMicros(now), TIMESTAMP),
  localtimestamp: (now, timeZone) => literal(toLocal(millisToMicros(now), zoneNamed(timeZone)), TIMESTAMP_NTZ),
  unix_timestamp: (now) => literal(Math.floor(now / 1000), LONG),
  current_timezone: (_, timeZone) => literal(timeZone, STRING),
});

export function readClock({ name, place }: Call, now: number, timeZone: string): Expression {
  return { kind: 'alias', operand: CLOCK.get(name)!(now, timeZone), names: [`${name}()`], place };
}
