import { callOf, type Column, type ColumnOrName } from '../column/column.ts';
import { argumentOf, expressionOf, operandOf } from '../column/expressions.ts';
import { ofColumn, ofColumnAnd, ofNothing, ofTwo, type Numeric } from './signatures.ts';

/** Reads text such as `2024-12-31`, or by a pattern such as `'dd/MM/yyyy'`. */
export const to_date = ofColumnAnd<[pattern?: string]>('to_date', 1);
/** Reads text as a timestamp, by a pattern such as `'yyyy-MM-dd HH:mm'` if one is given. */
export const to_timestamp = ofColumnAnd<[pattern?: string]>('to_timestamp', 1);
/** Like `to_date`, with null for text that is no date. */
export const try_to_date = ofColumnAnd<[pattern?: string]>('try_to_date', 1);
/** As `to_timestamp`, but null for text that does not fit. */
export const try_to_timestamp = ofColumnAnd<[pattern?: string]>('try_to_timestamp', 1);
/** Formats a date or a timestamp by a pattern such as `'dd MMM yyyy HH:mm'`. */
export const date_format = ofColumnAnd<[pattern: string]>('date_format', 1);
/** Seconds since 1970, as a timestamp. */
export const timestamp_seconds = ofColumn('timestamp_seconds');
/** The timestamp that many milliseconds after the start of 1970. */
export const timestamp_millis = ofColumn('timestamp_millis');
/** Seconds since 1970, as text. */
export const from_unixtime = ofColumnAnd<[pattern?: string]>('from_unixtime', 1);
/** A timestamp, a date or text, as seconds since 1970. */
export const unix_timestamp = ofColumnAnd<[pattern?: string]>('unix_timestamp', 1);
/** The date of a year, a month and a day. */
export const make_date = (year: Numeric, month: Numeric, day: Numeric): Column =>
  callOf('make_date', [year, month, day].map(argumentOf));
/** The day on which the DataFrame was defined, in UTC. */
export const current_date = ofNothing('current_date');
/** The moment at which the DataFrame was defined. */
export const current_timestamp = ofNothing('current_timestamp');
/** The days from the second date to the first. */
export const datediff = ofTwo('datediff');
/** The months from the second date to the first, with a fraction. */
export const months_between = ofTwo('months_between');
/** The date that many days later. */
export const date_add = ofTwo('date_add');
/** The date that many days earlier. */
export const date_sub = ofTwo('date_sub');
/** The date that many months later, or that month's last day if it is too short. */
export const add_months = ofTwo('add_months');
/** The last day of the month. */
export const last_day = ofColumn('last_day');
/** The first such weekday after the date, as in `'Mon'`. */
export const next_day = ofColumnAnd<[weekday: string]>('next_day', 1);
/** The first day of the `'year'`, `'quarter'`, `'month'` or `'week'`. */
export const trunc = ofColumnAnd<[unit: string]>('trunc', 1);
/** Like `trunc` for timestamps, down to `'day'`, `'hour'`, `'minute'` and `'second'`. */
export const date_trunc = (unit: string, column: ColumnOrName): Column =>
  callOf('date_trunc', [operandOf(unit), expressionOf(column)]);
/** The day of the week, where Sunday is 1. */
export const dayofweek = ofColumn('dayofweek');
/** The day of the week, where Monday is 0. */
export const weekday = ofColumn('weekday');
/** The ISO week. */
export const weekofyear = ofColumn('weekofyear');
/** The year of a date. */
export const year = ofColumn('year');
/** The quarter of the year, from 1 to 4. */
export const quarter = ofColumn('quarter');
/** The month, from 1 to 12. */
export const month = ofColumn('month');
/** The day of the month, from 1. */
export const day = ofColumn('day');
/** The same as `day`. */
export const dayofmonth = ofColumn('dayofmonth');
/** The day of the year, from 1. */
export const dayofyear = ofColumn('dayofyear');
/** The hour in UTC, from 0 to 23. */
export const hour = ofColumn('hour');
/** The minute, from 0 to 59. */
export const minute = ofColumn('minute');
/** The second, from 0 to 59. */
export const second = ofColumn('second');
