import { integerBits, isIntegral, isNumeric, isTemporal, typeName } from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { fitsBits, type Long } from '../../../engine/data/columns/values.ts';
import { intervalParser } from '../../../engine/sql/values/interval-text.ts';
import { isAnsiInterval, type AnsiInterval } from '../../../engine/sql/values/intervals.ts';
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
import { bareNumber, parseDouble, parseExactNumber, parseWholeNumber, type DecimalMark } from './numbers.ts';

/** How every value of a column is read. */
export interface FieldType {
  kind: FieldKind;
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
}

/** How the values of a type are spelled. */
export function kindOfType(type: DataType): FieldKind {
  if (isNumeric(type)) return isIntegral(type) ? 'long' : 'double';
  if (isTemporal(type)) return type.kind === 'date' ? 'date' : 'timestamp';
  return isAnsiInterval(type) ? 'interval' : type.kind === 'boolean' ? 'boolean' : 'string';
}

/** The type of a column that has been read as `kind`. */
export function columnType({ declaredType }: ColumnSpec, kind: FieldKind): DataType {
  return declaredType ?? ({ kind } as DataType);
}

export function inferKind({ fits, shows }: Evidence, { separator, decimal }: Conventions): FieldKind {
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

const intervalParsers = new WeakMap<DataType, (text: string) => Long | undefined>();

function parseInterval(text: string, type: AnsiInterval): Long | undefined {
  if (!intervalParsers.has(type)) intervalParsers.set(type, intervalParser(type));
  return intervalParsers.get(type)!(text);
}

/** Parses a field into the form that its column stores. Returns undefined if it does not fit the type. */
export function readField(
  text: string,
  type: FieldType,
  conventions: Conventions,
  declaredType?: DataType,
): Long | undefined {
  if (type.kind === 'long') return parseWholeNumber(bareNumber(text, conventions.units), usualDecimal(conventions));
  if (type.kind === 'double') {
    const number = bareNumber(text, conventions.units);
    const mark = type.decimal ?? usualDecimal(conventions);
    return declaredType?.kind === 'decimal' ? parseExactNumber(number, mark, declaredType) : parseDouble(number, mark);
  }
  if (type.kind === 'boolean') return Number(parseBoolean(text, true));
  if (type.kind === 'interval') return parseInterval(text, declaredType as AnsiInterval);
  const dateTime = parseDateTime(text, type.dateOrder ?? 'dmy', conventions);
  if (dateTime?.hasShortYear && !conventions.dateOrder) return undefined;
  if (!dateTime || type.kind === 'date') return dateTime?.days;
  return microsOf(dateTime, declaredType?.kind === 'timestamp_ntz' ? undefined : conventions.timeZone);
}

/** Whether a type can hold a value that is spelled as its kind is. */
function canHold(type: DataType, text: string, conventions: Conventions, mark: DecimalMark): boolean {
  const number = bareNumber(text, conventions.units);
  if (isIntegral(type)) return fitsBits(parseWholeNumber(number, usualDecimal(conventions))!, integerBits(type));
  if (isAnsiInterval(type)) return parseInterval(text, type) !== undefined;
  // A number with the other decimal mark is evidence, for which the column is parsed again.
  if (type.kind === 'decimal')
    return parseExactNumber(number, mark, type) !== undefined || parseDouble(number, mark) === undefined;
  if (type.kind !== 'timestamp_ntz') return true;
  const orders = [conventions.dateOrder ?? 'dmy', 'mdy'] as const;
  return orders.every((order) => parseDateTime(text, order, { dateOrder: order })?.offset === undefined);
}

const KIND_NAMES: Partial<Record<DataType['kind'], string>> = {
  long: 'whole numbers',
  double: 'numbers',
  boolean: 'true or false',
  date: 'dates',
  timestamp: 'timestamps',
  timestamp_ntz: 'timestamps without a zone',
};

export function describeMismatch(name: string, type: DataType, text: string): string {
  const held = KIND_NAMES[type.kind] ?? `values of type ${typeName(type)}`;
  return `column ${excerpt(name)} holds ${held}, but this row has ${excerpt(text)}.`;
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
  mark = usualDecimal(conventions),
): string | undefined {
  const { name, declared, declaredType, isRequired } = spec;
  if (isAlwaysNull(text, isQuoted, conventions) || (text === '' && conventions.quotesAll)) {
    return isRequired ? describeMissing(name, text) : undefined;
  }
  if (!declared || declared === 'string') return undefined;
  const bits = classifyField(text, isQuoted, conventions, spec);
  if (bits === undefined) return isRequired ? describeMissing(name, text) : undefined;
  if (!(bits & FITS_ANY)) {
    const isNumber = declared === 'long' || declared === 'double';
    return describeMismatch(name, isNumber ? { kind: declared } : columnType(spec, declared), text);
  }
  if (declaredType && !canHold(declaredType, text, conventions, mark))
    return describeMismatch(name, declaredType, text);
  const isFinite = !isRequired || /\d/.test(text);
  return isFinite ? undefined : describeMissing(name, text);
}
