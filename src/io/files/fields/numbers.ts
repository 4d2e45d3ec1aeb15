import { parseDecimal } from '../../../engine/data/columns/decimals.ts';
import type { DecimalType } from '../../../engine/data/columns/types.ts';
import type { Long } from '../../../engine/data/columns/values.ts';

export type DecimalMark = '.' | ',';

const INTEGER = /^(0|-?[1-9]\d*)$/;

/** A plus before many digits is a phone number, and a leading zero is a code. Both stay text. */
const CODE = /^(\+\d{7,}$|[+-]?0\d)/;

function numberPattern(decimal: string, grouping: string): RegExp {
  const whole = `(?:\\d+|[1-9]\\d{0,2}(?:[${grouping}'’\\u00a0\\u202f]\\d{3})+)`;
  return new RegExp(`^[+−-]?(?:${whole}(?:[${decimal}]\\d*)?|[${decimal}]\\d+)(?:[eE][+-]?\\d{1,3})?$`);
}

const NUMBERS = { '.': numberPattern('.', ','), ',': numberPattern(',', '. ') };
const NOT_FINITE = /^([+-]?)(?:(nan)|inf(?:inity)?)$/i;
const MAX_NUMBER_CHARACTERS = 400;

/** Whether the text is a whole number that would be written back the same. */
export function isPlainInteger(text: string): boolean {
  return INTEGER.test(text);
}

export function looksLikeCode(text: string): boolean {
  return CODE.test(text);
}

/** Parses a whole number of up to 64 bits, as a number where that is exact and else as a bigint. */
export function parseLong(text: string): number | bigint | undefined {
  if (text.length > 20 || !/^[+-]?\d+$/.test(text)) return undefined;
  const number = Number(text);
  if (Number.isSafeInteger(number)) return number + 0;
  const big = BigInt(text);
  return BigInt.asIntN(64, big) === big ? big : undefined;
}

/** Whether the text is a 64-bit integer that would be written back the same. */
export function isPlainLong(text: string): boolean {
  return isPlainInteger(text) && parseLong(text) !== undefined;
}

/** Like `parseLong`, but accepts `2.0`. It refuses `2.000` if points may be thousands separators. */
export function parseWholeNumber(text: string, mark: DecimalMark): number | bigint | undefined {
  if (mark === ',' && /^[+-]?[1-9]\d{0,2}\.000$/.test(text)) return undefined;
  return parseLong(text.replace(/\.0*$/, ''));
}

function withoutGrouping(text: string, mark: DecimalMark): string {
  const ungrouped = text.replace(mark === '.' ? /[,'’\s]/g : /[.'’\s]/g, '');
  return ungrouped.replace(',', '.').replace('−', '-');
}

/** Like `parseDouble`, but gives the unscaled integer of a decimal, rounded half up. */
export function parseExactNumber(text: string, mark: DecimalMark, type: DecimalType): Long | undefined {
  const isNumber = text.length <= MAX_NUMBER_CHARACTERS && NUMBERS[mark].test(text);
  return isNumber ? parseDecimal(withoutGrouping(text, mark), type) : undefined;
}

/** Parses a number with this decimal mark and optional thousands separators. */
export function parseDouble(text: string, mark: DecimalMark): number | undefined {
  if (text.length > MAX_NUMBER_CHARACTERS) return undefined;
  if (NUMBERS[mark].test(text)) {
    const plain = mark === '.' ? Number(text) : NaN;
    return Number.isNaN(plain) ? Number(withoutGrouping(text, mark)) : plain;
  }
  const [special, sign, nan] = NOT_FINITE.exec(text) ?? [];
  if (!special) return undefined;
  return nan ? NaN : sign === '-' ? -Infinity : Infinity;
}
