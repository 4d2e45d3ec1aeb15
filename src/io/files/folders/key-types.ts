import { isIdColumn } from '../../../engine/data/columns/column-roles.ts';
import {
  DATE,
  decimalOf,
  DOUBLE,
  INT,
  LONG,
  MAX_PRECISION,
  NULL,
  STRING,
  TIMESTAMP,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';

/** No `007`, `+7` or `-0`, which a number would not give back. */
const WHOLE = /^(0|-?[1-9]\d*)$/;
const FRACTION = /^-?((0|[1-9]\d*)\.\d+|[1-9](\.\d+)?[eE][-+]\d+|[1-9]\.\d+E\d+)$/;
const DAY = /^\d{4}-\d\d-\d\d$/;
const TIME = /^\d{4}-\d\d-\d\d ([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6}0{0,3})?$/;
const MAX_EXACT_DIGITS = 15;

function wholeType(texts: string[]): DataType {
  const fit = (bits: number): boolean => texts.every((text) => BigInt.asIntN(bits, BigInt(text)) === BigInt(text));
  if (fit(64)) return fit(32) ? INT : LONG;
  const digits = texts.reduce((most, text) => Math.max(most, text.replace('-', '').length), 0);
  return digits <= MAX_PRECISION ? decimalOf(digits, 0) : STRING;
}

function isDouble(text: string): boolean {
  if (!WHOLE.test(text) && !FRACTION.test(text)) return false;
  const digitsOf = (number: string): string => number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
  const isExact = digitsOf(text).length <= MAX_EXACT_DIGITS || digitsOf(text) === digitsOf(String(Number(text)));
  return isExact && Number.isFinite(Number(text));
}

function isDay(text: string): boolean {
  return new Date(text.slice(0, 10)).toJSON()?.startsWith(text.slice(0, 10)) ?? false;
}

/** The type that Spark gives a partition column with these distinct values, except that no id or code is changed. */
export function inferKeyType(name: string, texts: string[]): DataType {
  if (texts.length === 0) return NULL;
  if (texts.every((text) => WHOLE.test(text))) return wholeType(texts);
  if (isIdColumn(name, [name])) return STRING;
  // Versions 1.1 and 1.10 would become one.
  if (texts.every(isDouble)) return new Set(texts.map(Number)).size === texts.length ? DOUBLE : STRING;
  if (!texts.every((text) => (DAY.test(text) || TIME.test(text)) && isDay(text))) return STRING;
  return texts.every((text) => DAY.test(text)) ? DATE : TIMESTAMP;
}
