import type { DataType } from '../../../engine/data/columns/types.ts';
import { parseDateTime, type DateOptions } from './dates.ts';
import {
  bareNumber,
  isAccountingNegative,
  isWholeFloat,
  isPlainLong,
  looksLikeCode,
  parseDouble,
  parseLong,
  parseWholeNumber,
  type DecimalMark,
} from './numbers.ts';

/** The ways in which a value can be parsed, as bits. A column's bits are the intersection of its values' bits. */
export const FITS = { long: 1, point: 2, comma: 4, boolean: 8, dayFirst: 16, monthFirst: 32 } as const;
export const FITS_NUMBER = FITS.long | FITS.point | FITS.comma;
export const FITS_DATE = FITS.dayFirst | FITS.monthFirst;
export const FITS_ANY = FITS_NUMBER | FITS.boolean | FITS_DATE;

/** Other traits of a value, as further bits. A column's bits are the union of its values' bits. */
export const SHOWS = {
  value: 64,
  unquoted: 128,
  fraction: 256,
  time: 512,
  /** Both readings of a number or of a date fit, and they differ. */
  ambiguity: 1024,
  /** A date whose year has two digits, and the orders that cannot read it. */
  shortYear: 2 ** 11,
  notDayFirst: 2 ** 12,
  notMonthFirst: 2 ** 13,
  notYearFirst: 2 ** 14,
  accountingNegative: 2 ** 15,
  spreadsheetError: 2 ** 16,
  /** An id such as `2.0`, and among text one such as `2`. */
  floatId: 2 ** 17,
  wholeId: 2 ** 18,
  /** Quotes that the writer may have added because of a comma, which is not the separator. */
  quotedComma: 2 ** 19,
} as const;

export const RULES_OUT = { dmy: SHOWS.notDayFirst, mdy: SHOWS.notMonthFirst, ymd: SHOWS.notYearFirst } as const;
export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;

const SHOWS_NOTABLE = SHOWS.shortYear | SHOWS.accountingNegative | SHOWS.floatId;

export type FieldKind = 'long' | 'double' | 'boolean' | 'date' | 'timestamp' | 'interval' | 'string';

/** How a file writes its values, as far as its options and its separator tell. */
export interface Conventions extends DateOptions {
  separator: string;
  /** Whether every field is quoted, so that quotes do not mark text. */
  quotesAll: boolean;
  /** Whether all text is quoted, as R does it, so that a bare `NA` is not text. */
  quotesText?: boolean;
  /** Whether the header shows a writer that quotes by choice, so that quotes mark text even around the separator. */
  quotesByChoice?: boolean;
  decimal?: DecimalMark;
  /** What may stand beside a number, such as `$` or `%`. */
  units?: string[];
  timeZone?: string;
  /** These replace the usual words for a missing value. */
  nullValues?: string[];
}

/** The decimal mark to assume for a column whose values do not determine one. */
export function usualDecimal({ separator, decimal }: Conventions): DecimalMark {
  return decimal ?? (separator === ';' ? ',' : '.');
}

/** What the options and its role require of one column. */
export interface ColumnSpec {
  name: string;
  /** Its position in a record. */
  field: number;
  /** A value of another kind makes the row bad. Without it, the kind is inferred. */
  declared?: FieldKind;
  /** The type in the schema, which may hold less than its kind does, as an `int` does. */
  declaredType?: DataType;
  /** Ids are whole numbers or text, since any other reading could change them. */
  isId?: boolean;
  /** A missing value makes the row bad. */
  isRequired?: boolean;
}

export interface Example {
  line: number;
  text: string;
}

/** What the values seen so far say about a column's type. */
export interface Evidence {
  fits: number;
  shows: number;
  ambiguous?: Example;
  /** The value that ruled out the column's last type other than text. */
  mismatch?: Example;
  /** The first year of two digits, accounting negative or id such as `2.0`. */
  notable?: Example;
  spreadsheetError?: Example;
}

export function noEvidence(): Evidence {
  return { fits: FITS_ANY, shows: 0 };
}

/** Merges in the evidence of a later split, whose line numbers count from `firstLine`. */
export function mergeEvidence(a: Evidence, b: Evidence, firstLine: number): Evidence {
  const moved = (example?: Example): Example | undefined => example && { ...example, line: example.line + firstLine };
  return {
    fits: a.fits & b.fits,
    shows: a.shows | b.shows,
    ambiguous: a.ambiguous ?? moved(b.ambiguous),
    mismatch: a.mismatch ?? moved(b.mismatch),
    notable: a.notable ?? moved(b.notable),
    spreadsheetError: a.spreadsheetError ?? moved(b.spreadsheetError),
  };
}

export function addEvidence(evidence: Evidence, bits: number, line: number, text: string): void {
  if (bits & SHOWS.ambiguity) evidence.ambiguous ??= { line, text };
  if (bits & SHOWS_NOTABLE) evidence.notable ??= { line, text };
  if (bits & SHOWS.spreadsheetError) evidence.spreadsheetError ??= { line, text };
  if (evidence.fits !== 0 && (evidence.fits & bits) === 0) evidence.mismatch = { line, text };
  evidence.fits &= bits;
  evidence.shows |= bits & ~FITS_ANY;
}

const MISSING = /^(|na|n\/a|n\.a\.|#n\/a|#na|<na>|nat|null|none|nil|-|--|–|—|\?|\.)$/i;

const SPREADSHEET_ERROR = /^#((DIV\/0|VALUE|REF|NUM|NULL|SPILL|CALC)!|NAME\?)$/;

export function isSpreadsheetError(text: string): boolean {
  return SPREADSHEET_ERROR.test(text);
}

/** Such words mean "missing" among numbers, dates and booleans. Among text they are text: NA is also Namibia. */
export function meansMissing(text: string): boolean {
  return MISSING.test(text) || isSpreadsheetError(text);
}

export function parseBoolean(text: string, isDeclared: boolean): boolean | undefined {
  if ((isDeclared ? /^(true|t|yes|y|1)$/i : /^true$/i).test(text)) return true;
  return (isDeclared ? /^(false|f|no|n|0)$/i : /^false$/i).test(text) ? false : undefined;
}

function classifyBareNumber(text: string, conventions: Conventions): number {
  const { decimal } = conventions;
  if (/^[+-]?\d+$/.test(text) && text !== '-0') {
    return (parseLong(text) === undefined ? 0 : FITS.long) | FITS.point | FITS.comma;
  }
  const point = decimal === ',' ? undefined : parseDouble(text, '.');
  const comma = decimal === '.' ? undefined : parseDouble(text, ',');
  if (point === undefined && comma === undefined) return 0;
  if (point === undefined || comma === undefined)
    return SHOWS.fraction | (comma === undefined ? FITS.point : FITS.comma);
  if (Object.is(point, comma)) return SHOWS.fraction | FITS.point | FITS.comma;
  const usual = usualDecimal(conventions);
  if (text.includes(usual)) return SHOWS.fraction | (usual === '.' ? FITS.point : FITS.comma);
  return SHOWS.fraction | FITS.point | FITS.comma | SHOWS.ambiguity;
}

function classifyNumber(text: string, conventions: Conventions, isDeclared: boolean): number {
  const bare = bareNumber(text, conventions.units);
  const bits = !isDeclared && looksLikeCode(bare) ? 0 : classifyBareNumber(bare, conventions);
  if (bits === 0 || bare === text || !isAccountingNegative(text, conventions.units)) return bits;
  // `(1)` may be a footnote and `1990-` a span of years, so only a fraction in the column makes them numbers.
  return (bits & ~FITS.long) | SHOWS.accountingNegative;
}

/** Nothing in a file tells the century of `24/01/15`, and seldom which of its numbers is the year. */
function classifyShortDate(text: string): number {
  const isNamed = /^\d+\W+[a-z]/i.test(text);
  const dates = DATE_ORDERS.map((order) => (isNamed && order === 'mdy' ? undefined : parseDateTime(text, order)));
  const date = dates.find((candidate) => candidate?.hasShortYear);
  if (!date) return 0;
  const ruledOut = DATE_ORDERS.reduce((bits, order, i) => bits | (dates[i] ? 0 : RULES_OUT[order]), 0);
  return FITS_DATE | SHOWS.shortYear | ruledOut | (date.micros === undefined ? 0 : SHOWS.time);
}

function classifyDate(text: string, conventions: Conventions): number {
  const { dateOrder } = conventions;
  const dayFirst = parseDateTime(text, dateOrder ?? 'dmy', conventions);
  // A date that starts with its year, as most do, has one reading.
  const monthFirst = dateOrder || /^\d{4}/.test(text) ? dayFirst : parseDateTime(text, 'mdy');
  const dateTime = dayFirst ?? monthFirst;
  if (!dateOrder && (dateTime ? dateTime.hasShortYear : /^\d\d\D/.test(text))) return classifyShortDate(text);
  if (!dateTime) return 0;
  const differ = dayFirst && monthFirst && dayFirst.days !== monthFirst.days;
  const fits = (dayFirst ? FITS.dayFirst : 0) | (monthFirst ? FITS.monthFirst : 0);
  const year = dateTime.hasShortYear ? SHOWS.shortYear : 0;
  return fits | year | (dateTime.micros === undefined ? 0 : SHOWS.time) | (differ ? SHOWS.ambiguity : 0);
}

/** The `FITS` and `SHOWS` bits of one value that is not missing. */
export function classify(text: string, conventions: Conventions, spec: Partial<ColumnSpec> = {}): number {
  switch (spec.declared) {
    case 'long':
      return parseWholeNumber(bareNumber(text, conventions.units), usualDecimal(conventions)) === undefined
        ? 0
        : FITS.long;
    case 'double':
      return classifyNumber(text, conventions, true);
    case 'interval':
      return FITS.long;
    case 'boolean':
      return parseBoolean(text, true) === undefined ? 0 : FITS.boolean;
    case 'date':
    case 'timestamp':
      return classifyDate(text, conventions);
    default:
      if (spec.isId)
        return isPlainLong(text)
          ? FITS.long
          : isWholeFloat(text, usualDecimal(conventions))
            ? FITS.long | SHOWS.floatId
            : 0;
      if (parseBoolean(text, false) !== undefined) return FITS.boolean;
      return classifyNumber(text, conventions, false) || classifyDate(text, conventions);
  }
}

/** Whether a field is null whatever its column's type. A bare `\N` is how databases spell that. */
export function isAlwaysNull(text: string, isQuoted: boolean, { nullValues, quotesText }: Conventions): boolean {
  const isMark = text === '' || text === '\\N' || (text === 'NA' && quotesText && !nullValues);
  return (!isQuoted && isMark) || (nullValues?.includes(text) ?? false);
}

/** The bits of one field that is not always null, or undefined if it may be a missing value. */
export function classifyField(
  text: string,
  isQuoted: boolean,
  conventions: Conventions,
  spec: ColumnSpec,
): number | undefined {
  if (conventions.nullValues ? text === '' : meansMissing(text)) return undefined;
  const bits = classify(text, conventions, spec) | SHOWS.value;
  if (!marksText(text, isQuoted, conventions)) return bits | SHOWS.unquoted;
  if (bits & SHOWS.floatId) return SHOWS.value;
  return bits | (text.includes(',') && !conventions.quotesByChoice ? SHOWS.quotedComma : 0);
}

/** Whether quotes say that a field is text. They say nothing if it could not have been written without them. */
export function marksText(text: string, isQuoted: boolean, conventions: Conventions): boolean {
  const { separator, quotesAll, quotesByChoice, decimal } = conventions;
  if (!isQuoted || quotesAll || (decimal && text.includes(','))) return false;
  return quotesByChoice === true || !text.includes(separator);
}
