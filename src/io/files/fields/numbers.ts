import { parseDecimal } from '../../../engine/data/columns/decimals.ts';
import type { DecimalType } from '../../../engine/data/columns/types.ts';
import type { Long } from '../../../engine/data/columns/values.ts';

export type DecimalMark = '.' | ',';

const INTEGER = /^(0|-?[1-9]\d*)$/;

/** Excel's `1.23457E+11`, with a capital, has lost digits. */
const WITH_EXPONENT = /^-?\d(\.\d+)?e\+\d\d$/;
const WHOLE_FLOAT = /^-?((0|[1-9]\d*)(\.0+|,0)|\d(\.\d+)?e\+\d\d)$/;

/** Accountants write a negative number as `(1.00)`, and SAP as `1.00-`. */
const ACCOUNTING_NEGATIVE = /^(?:\(([\d.,].*)\)|([\d.,].*)-)$/;

/** The signs, marks and digits that East Asian keyboards type. */
const FULL_WIDTH = /[\uff0b-\uff19]/g;

/** Groups that a list of numbers could have too, unless a fraction follows: `1 234.5` and India's `1,23,456.7`. */
const LOOSELY_GROUPED = /^-?[1-9](?:\d{0,2}(?: \d{3})+|\d?(?:,\d\d)+,\d{3})\.\d+$/;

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

function withoutUnit(text: string, units: readonly string[]): string {
  for (const unit of units) {
    const parts = text.split(unit);
    const hasDigits = parts.map((part) => /\d/.test(part));
    if (parts.length === 2 && hasDigits[0] !== hasDigits[1]) return parts[0].trim() + parts[1].trim();
  }
  return text;
}

export function isAccountingNegative(text: string, units: readonly string[] = []): boolean {
  return ACCOUNTING_NEGATIVE.test(withoutUnit(text, units).trim());
}

/** A number without its unit or the spaces that align it, and with a plain minus in front if it is negative. */
export function bareNumber(text: string, units: readonly string[] = []): string {
  const narrow = text.replace(FULL_WIDTH, (character) => character.normalize('NFKC'));
  const signed = withoutUnit(narrow, units).trim().replace(ACCOUNTING_NEGATIVE, '-$1$2').replace('−', '-');
  return LOOSELY_GROUPED.test(signed) ? signed.replace(/[ ,]/g, '') : signed;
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

/** How pandas, R and NumPy write a whole number that they hold as a float: `2.0`, `1e+05` and `2.000e+00`. */
export function isWholeFloat(text: string, mark: DecimalMark): boolean {
  return WHOLE_FLOAT.test(text) && parseWholeNumber(text, mark) !== undefined;
}

/** Like `parseLong`, but accepts a whole float. It refuses `2.000` if points may be thousands separators. */
export function parseWholeNumber(text: string, mark: DecimalMark): number | bigint | undefined {
  if (mark === ',' && /^[+-]?[1-9]\d{0,2}\.000$/.test(text)) return undefined;
  if (WITH_EXPONENT.test(text)) return Number.isSafeInteger(Number(text)) ? Number(text) + 0 : undefined;
  return parseLong(text.replace(mark === ',' ? /\.0*$|,0$/ : /\.0*$/, ''));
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
