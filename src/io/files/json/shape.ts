// Infers column types from JSON values.
import {
  arrayOf,
  BOOLEAN,
  DATE,
  decimalOf,
  DOUBLE,
  LONG,
  MAX_PRECISION,
  STRING,
  TIMESTAMP,
} from '../../../engine/data/columns/data-types.ts';
import { splitDecimal } from '../../../engine/data/columns/decimals.ts';
import { MAX_INFERRED_FIELDS } from '../../../engine/data/columns/infer-type.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { isPlainInteger, parseLong } from '../fields/numbers.ts';
import { scalarKindOfText } from '../fields/text-of.ts';
import { Numeral, Verbatim, type Json } from './parser.ts';

export const KINDS = {
  boolean: 1,
  long: 2,
  double: 4,
  date: 8,
  timestamp: 16,
  string: 32,
  array: 64,
  struct: 128,
  /** A whole number that is written like `2.0`. */
  wholeDouble: 256,
  /** A whole number past 64 bits. */
  wideInteger: 512,
  /** The empty string, which among values of another type is null, as in Spark. */
  empty: 1024,
  /** Beside a number's kind: a double would lose some of its digits. */
  manyDigits: 2048,
  /** Beside `long`: it could be milliseconds since 1970, between 1973 and 2128. */
  millis: 4096,
  /** Beside `double`: it is so large that doubles no longer tell whole numbers apart. */
  huge: 8192,
} as const;

const FRACTIONS = KINDS.double | KINDS.wholeDouble;
const NUMBERS = KINDS.long | FRACTIONS | KINDS.wideInteger;
const REMARKS = KINDS.empty | KINDS.manyDigits | KINDS.millis | KINDS.huge;

/** No more digits than these are needed to write a double. */
const DOUBLE_DIGITS = 17;

/** The kinds of value seen at one path in the records. */
export interface Shape {
  /** Bits of `KINDS`. */
  kinds: number;
  /** The most digits that a number has before its point, and after it. */
  digits?: [whole: number, scale: number];
  element?: Shape;
  fields?: Map<string, Shape>;
}

/** Whether a shape has values, and none of another kind than these. */
export function holdsOnly({ kinds }: Shape, wanted: number): boolean {
  return (kinds & wanted) !== 0 && (kinds & ~REMARKS & ~wanted) === 0;
}

/** The whole number that is written like `2.0`, or like Java's `1.0E7`, if a double holds it exactly. */
export function wholeNumberOf({ text }: Numeral): number | undefined {
  const [, fraction, exponent] =
    /^-?\d+\.(\d+)(?:E(\d+))?$/.exec(text.endsWith('0') || text.includes('E') ? text : '') ?? [];
  const number = fraction && !/[1-9]/.test(fraction.slice(Number(exponent ?? 0))) ? Number(text) : NaN;
  return Number.isSafeInteger(number) ? number + 0 : undefined;
}

function addDigits(shape: Shape, whole: number, scale: number): void {
  const digits = (shape.digits ??= [0, 0]);
  if (whole > digits[0]) digits[0] = whole;
  if (scale > digits[1]) digits[1] = scale;
}

/** A double that was printed with more digits than it needs, as by `%.20f`, is still only that double. */
function exceedsDouble(text: string): boolean {
  const digits = text.length > DOUBLE_DIGITS ? splitDecimal(text)!.digits.replace(/0+$/, '') : '';
  if (digits.length <= DOUBLE_DIGITS) return false;
  return splitDecimal(Number(text).toPrecision(Math.min(digits.length, 100)))?.digits !== digits;
}

function addNumeral(shape: Shape, numeral: Numeral): void {
  const { text } = numeral;
  const point = text.indexOf('.');
  if (point >= 0 && !text.includes('e') && !text.includes('E')) {
    addDigits(shape, point - Number(text.startsWith('-')), text.length - point - 1);
  } else {
    // No decimal holds NaN or an infinity.
    const parts = splitDecimal(text);
    addDigits(shape, parts ? parts.digits.length - parts.scale : Infinity, parts?.scale ?? 0);
  }
  if (point < 0 && isPlainInteger(text)) {
    shape.kinds |= parseLong(text) === undefined ? KINDS.wideInteger : KINDS.long;
    // JavaScript writes a large double with all its zeros.
    if (String(Number(text)) !== text) shape.kinds |= KINDS.manyDigits;
  } else if (wholeNumberOf(numeral) !== undefined) shape.kinds |= KINDS.wholeDouble;
  else if (exceedsDouble(text)) shape.kinds |= KINDS.double | KINDS.manyDigits;
  else shape.kinds |= KINDS.double | (/[e+]|\.0$/i.test(text) && Math.abs(Number(text)) >= 2 ** 53 ? KINDS.huge : 0);
}

function addScalar(shape: Shape, value: boolean | number | string | Numeral | Verbatim): void {
  if (typeof value === 'number') {
    shape.kinds |= KINDS.long | (value >= 1e11 && value < 5e12 ? KINDS.millis : 0);
    if (Math.abs(value) >= 10 ** (shape.digits?.[0] ?? 0)) addDigits(shape, String(Math.abs(value)).length, 0);
  } else if (typeof value === 'string') {
    const kind = value === '' ? 'empty' : scalarKindOfText(value);
    shape.kinds |= KINDS[kind];
    if (kind === 'double') addDigits(shape, Infinity, 0);
  } else if (value instanceof Numeral) addNumeral(shape, value);
  else shape.kinds |= value instanceof Verbatim ? KINDS.string : KINDS.boolean;
}

/** Keeps one field more than the limit, so that callers can tell when it is exceeded. */
function fieldShape(shape: Shape, name: string): Shape {
  const fields = (shape.fields ??= new Map<string, Shape>());
  if (!fields.has(name) && fields.size <= MAX_INFERRED_FIELDS) fields.set(name, { kinds: 0 });
  return fields.get(name) ?? { kinds: 0 };
}

export function addToShape(shape: Shape, value: Json): void {
  if (value === null) return;
  if (Array.isArray(value)) {
    shape.kinds |= KINDS.array;
    for (const element of value) addToShape((shape.element ??= { kinds: 0 }), element);
  } else if (value instanceof Map) {
    shape.kinds |= KINDS.struct;
    for (const [name, member] of value) addToShape(fieldShape(shape, name), member);
  } else {
    addScalar(shape, value);
  }
}

export function mergeShape(into: Shape, from: Shape): void {
  into.kinds |= from.kinds;
  if (from.digits) addDigits(into, ...from.digits);
  if (from.element) mergeShape((into.element ??= { kinds: 0 }), from.element);
  for (const [name, shape] of from.fields ?? []) mergeShape(fieldShape(into, name), shape);
}

/** The type that keeps every digit: a decimal if no `bigint` or double does, and text if no decimal does. */
function numberType(shape: Shape): DataType {
  if (holdsOnly(shape, KINDS.long)) return LONG;
  if (shape.kinds & FRACTIONS && !(shape.kinds & KINDS.manyDigits)) return DOUBLE;
  const [whole, scale] = shape.digits!;
  return whole + scale <= MAX_PRECISION ? decimalOf(whole + scale, scale) : STRING;
}

/** A graph has no decimals, and would round whole numbers past 64 bits to doubles. As text they keep their digits. */
export function typeInGraph(shape: Shape): DataType {
  const type = typeOfShape(shape);
  return type.kind === 'decimal' && type.scale === 0 ? STRING : type;
}

/** Any mixture that no type holds is text, as in Spark. */
export function typeOfShape(shape: Shape): DataType {
  const { element, fields } = shape;
  if (holdsOnly(shape, KINDS.array)) return arrayOf(element ? typeOfShape(element) : STRING);
  if (holdsOnly(shape, KINDS.struct) && fields && fields.size <= MAX_INFERRED_FIELDS) {
    return { kind: 'struct', fields: Array.from(fields, ([name, field]) => ({ name, type: typeOfShape(field) })) };
  }
  if (holdsOnly(shape, NUMBERS)) return numberType(shape);
  if (holdsOnly(shape, KINDS.boolean)) return BOOLEAN;
  if (holdsOnly(shape, KINDS.date)) return DATE;
  return holdsOnly(shape, KINDS.date | KINDS.timestamp) ? TIMESTAMP : STRING;
}
