import { excerpt } from '../input/errors.ts';
import { microsOf, parseDateTime, type DateOrder } from './dates.ts';
import {
  FITS,
  FITS_ANY,
  FITS_DATE,
  FITS_NUMBER,
  isAlwaysNull,
  classifyField,
  parseBoolean,
  SHOWS,
  usualDecimal,
} from './evidence.ts';
import type { FieldKind, ColumnSpec, Conventions, Evidence } from './evidence.ts';
import { parseDouble, parseWholeNumber, type DecimalMark } from './numbers.ts';

/** How every value of a column is read. */
export interface FieldType {
  kind: FieldKind;
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
}

function inferKind({ fits, shows }: Evidence, { separator, decimal }: Conventions): FieldKind {
  // Quotes around every value of a column are how a writer says that it is text.
  if (!(shows & SHOWS.value) || !(shows & SHOWS.unquoted)) return 'string';
  if (fits & FITS.long) return 'long';
  // Among commas, "1,2" is as likely a list as a number.
  if (fits === FITS.comma && separator === ',' && !decimal) return 'string';
  // Whole numbers too large for 64 bits stay text, which keeps their digits.
  if (fits & FITS_NUMBER) return shows & SHOWS.fraction ? 'double' : 'string';
  if (fits & FITS.boolean) return 'boolean';
  if (fits & FITS_DATE) return shows & SHOWS.time ? 'timestamp' : 'date';
  return 'string';
}

function decimalShown({ fits, shows }: Evidence): DecimalMark | undefined {
  if (!(shows & SHOWS.fraction)) return undefined;
  return fits === FITS.point ? '.' : fits === FITS.comma ? ',' : undefined;
}

function orderShown({ fits }: Evidence): DateOrder | undefined {
  return fits === FITS.dayFirst ? 'dmy' : fits === FITS.monthFirst ? 'mdy' : undefined;
}

/** The convention that the column itself shows, or else the one that all columns showing any agree on. */
function resolveConvention<T>(
  column: Evidence,
  all: Evidence[],
  shown: (evidence: Evidence) => T | undefined,
): T | undefined {
  if (shown(column) || !column.ambiguous) return shown(column);
  const agreed = new Set(all.map(shown).filter((choice) => choice !== undefined));
  return agreed.size === 1 ? [...agreed][0] : undefined;
}

/** The type of a column, given the evidence of all the file's columns. */
export function chooseType(spec: ColumnSpec, evidence: Evidence, all: Evidence[], conventions: Conventions): FieldType {
  const kind = spec.declared ?? inferKind(evidence, conventions);
  if (kind === 'double')
    return { kind, decimal: conventions.decimal ?? resolveConvention(evidence, all, decimalShown) };
  if (kind !== 'date' && kind !== 'timestamp') return { kind };
  return { kind, dateOrder: conventions.dateOrder ?? resolveConvention(evidence, all, orderShown) };
}

/** Finds a value that makes the column unreadable until the user gives its decimal mark or date order. */
export function findAmbiguity(
  spec: ColumnSpec,
  evidence: Evidence,
  type: FieldType,
): { line: number; cause: string } | undefined {
  const isDate = type.kind === 'date' || type.kind === 'timestamp';
  if (!isDate && type.kind !== 'double') return undefined;
  const example = evidence.mismatch ?? ((type.decimal ?? type.dateOrder) ? undefined : evidence.ambiguous);
  if (!example) return undefined;
  const problem = evidence.mismatch
    ? 'is not written like the values before it'
    : isDate
      ? 'could have the day or the month first'
      : 'could have a decimal mark or a thousands separator';
  const options = isDate
    ? "{ dateFormat: 'dd/MM/yyyy' } or { dateFormat: 'MM/dd/yyyy' }"
    : "{ decimal: ',' } or { decimal: '.' }";
  return {
    line: example.line,
    cause: `${excerpt(example.text)} in column ${excerpt(spec.name)} ${problem}. Say how to read it with ${options}.`,
  };
}

/** Parses a field into the form that its column stores. Returns undefined if it does not fit the type. */
export function readField(text: string, type: FieldType, conventions: Conventions): number | bigint | undefined {
  if (type.kind === 'long') return parseWholeNumber(text, usualDecimal(conventions));
  if (type.kind === 'double') return parseDouble(text, type.decimal ?? usualDecimal(conventions));
  if (type.kind === 'boolean') return Number(parseBoolean(text, true));
  const dateTime = parseDateTime(text, type.dateOrder ?? 'dmy', conventions.dateOrder !== undefined);
  return dateTime && (type.kind === 'date' ? dateTime.days : microsOf(dateTime, conventions.timeZone));
}

const KIND_NAMES = {
  long: 'whole numbers',
  double: 'numbers',
  boolean: 'true or false',
  date: 'dates',
  timestamp: 'timestamps',
};

function describeMismatch(name: string, kind: keyof typeof KIND_NAMES, found: string): string {
  return `column ${excerpt(name)} holds ${KIND_NAMES[kind]}, but this row has ${found}.`;
}

export function describeMissing(name: string, text = ''): string {
  return `this row has no value for ${excerpt(name)}${text === '' ? '' : `, only ${excerpt(text)}`}.`;
}

/** Says why a field makes its row bad, whatever types are inferred, or returns undefined if it does not. */
export function findFieldFault(
  text: string,
  isQuoted: boolean,
  conventions: Conventions,
  spec: ColumnSpec,
): string | undefined {
  const { name, declared, isRequired } = spec;
  if (isAlwaysNull(text, isQuoted, conventions) || (text === '' && conventions.quotesAll)) {
    return isRequired ? describeMissing(name, text) : undefined;
  }
  if (!declared || declared === 'string') return undefined;
  const bits = classifyField(text, isQuoted, conventions, spec);
  if (bits === undefined) return isRequired ? describeMissing(name, text) : undefined;
  if (!(bits & FITS_ANY)) return describeMismatch(name, declared, excerpt(text));
  const isFinite = !isRequired || /\d/.test(text);
  return isFinite ? undefined : describeMissing(name, text);
}
