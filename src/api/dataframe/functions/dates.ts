import { callOf, type Column, type ColumnOrName } from '../column.ts';
import { argumentOf, expressionOf, operandOf } from '../expressions.ts';
import { ofColumn, ofColumnAnd, ofNothing, ofTwo, type Numeric } from './shapes.ts';

/** Reads text such as `2024-12-31`, or by a pattern such as `'dd/MM/yyyy'`. */
export const to_date = ofColumnAnd<[pattern?: string]>('to_date');
export const to_timestamp = ofColumnAnd<[pattern?: string]>('to_timestamp');
/** Like `to_date`, with null for text that is no date. */
export const try_to_date = ofColumnAnd<[pattern?: string]>('try_to_date');
export const try_to_timestamp = ofColumnAnd<[pattern?: string]>('try_to_timestamp');
/** Writes by a pattern such as `'dd MMM yyyy HH:mm'`. */
export const date_format = ofColumnAnd<[pattern: string]>('date_format');
/** Seconds since 1970, as a timestamp. */
export const timestamp_seconds = ofColumn('timestamp_seconds');
export const timestamp_millis = ofColumn('timestamp_millis');
/** Seconds since 1970, as text. */
export const from_unixtime = ofColumnAnd<[pattern?: string]>('from_unixtime');
/** A timestamp, a date or text, as seconds since 1970. */
export const unix_timestamp = ofColumnAnd<[pattern?: string]>('unix_timestamp');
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
export const date_add = ofTwo('date_add');
export const date_sub = ofTwo('date_sub');
export const add_months = ofTwo('add_months');
/** The last day of the month. */
export const last_day = ofColumn('last_day');
/** The first such weekday after the date, as in `'Mon'`. */
export const next_day = ofColumnAnd<[weekday: string]>('next_day');
/** The first day of the `'year'`, `'quarter'`, `'month'` or `'week'`. */
export const trunc = ofColumnAnd<[unit: string]>('trunc');
/** Like `trunc` for timestamps, down to `'day'`, `'hour'`, `'minute'` and `'second'`. */
export const date_trunc = (unit: string, column: ColumnOrName): Column =>
  callOf('date_trunc', [operandOf(unit), expressionOf(column)]);
/** Sunday is 1. */
export const dayofweek = ofColumn('dayofweek');
/** Monday is 0. */
export const weekday = ofColumn('weekday');
/** The ISO week. */
export const weekofyear = ofColumn('weekofyear');
export const year = ofColumn('year');
export const quarter = ofColumn('quarter');
export const month = ofColumn('month');
export const day = ofColumn('day');
export const dayofmonth = ofColumn('dayofmonth');
export const dayofyear = ofColumn('dayofyear');
export const hour = ofColumn('hour');
export const minute = ofColumn('minute');
export const second = ofColumn('second');
