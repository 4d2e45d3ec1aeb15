// Infers column types from JSON values, and converts the values to those types.
import { arrayOf, STRING } from '../../../engine/data/columns/data-types.ts';
import { MAX_INFERRED_FIELDS, widenScalars } from '../../../engine/data/columns/infer-type.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { microsOf, parseDateTime } from '../fields/dates.ts';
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
} as const;

/** The kinds of value seen at one path in the records. */
export interface Shape {
  /** Bits of `KINDS`. */
  kinds: number;
  element?: Shape;
  fields?: Map<string, Shape>;
}

function scalarKind(value: boolean | number | string | Numeral | Verbatim): keyof typeof KINDS {
  if (typeof value !== 'object')
    return typeof value === 'string' ? scalarKindOfText(value) : typeof value === 'number' ? 'long' : 'boolean';
  if (value instanceof Verbatim) return 'string';
  if (!isPlainInteger(value.text)) return 'double';
  return parseLong(value.text) === undefined ? 'string' : 'long';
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
    shape.kinds |= KINDS[scalarKind(value)];
  }
}

export function mergeShape(into: Shape, from: Shape): void {
  into.kinds |= from.kinds;
  if (from.element) mergeShape((into.element ??= { kinds: 0 }), from.element);
  for (const [name, shape] of from.fields ?? []) mergeShape(fieldShape(into, name), shape);
}

/** Any mixture that no type holds is text, as in Spark. */
export function typeOfShape({ kinds, element, fields }: Shape): DataType {
  if (kinds === KINDS.array) return arrayOf(element ? typeOfShape(element) : STRING);
  if (kinds === KINDS.struct && fields && fields.size <= MAX_INFERRED_FIELDS) {
    return { kind: 'struct', fields: Array.from(fields, ([name, shape]) => ({ name, type: typeOfShape(shape) })) };
  }
  if (kinds === 0 || kinds & (KINDS.string | KINDS.array | KINDS.struct)) return STRING;
  const scalars = (['boolean', 'long', 'double', 'date', 'timestamp'] as const).filter((kind) => kinds & KINDS[kind]);
  return scalars.map((kind): DataType => ({ kind })).reduce((a, b) => widenScalars(a, b) ?? STRING);
}

function stringify(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(stringify).join(',')}]`;
  if (value instanceof Map)
    return `{${Array.from(value, ([name, member]) => `${JSON.stringify(name)}:${stringify(member)}`).join(',')}}`;
  return value instanceof Numeral ? value.text : JSON.stringify(value instanceof Verbatim ? value.text : value);
}

export function textOfJson(value: NonNullable<Json>): string {
  return typeof value === 'string' ? value : value instanceof Verbatim ? value.text : stringify(value);
}

/** The type with text in place of every value that is not nested. */
export function withTextLeaves(type: DataType): DataType {
  if (type.kind === 'array') return arrayOf(withTextLeaves(type.element));
  if (type.kind === 'map') return { kind: 'map', key: STRING, value: withTextLeaves(type.value) };
  if (type.kind !== 'struct') return STRING;
  return { kind: 'struct', fields: type.fields.map((field) => ({ ...field, type: withTextLeaves(field.type) })) };
}

/**
 * Converts a value to `type`, which must come from a shape that the value was added to, or from `withTextLeaves`. A
 * value that is not nested as the type is stays text.
 */
export function valueOfJson(value: Json | undefined, type: DataType, timeZone?: string): Value {
  if (value === null || value === undefined) return null;
  switch (type.kind) {
    case 'array':
      if (!Array.isArray(value)) return textOfJson(value);
      return value.map((element) => valueOfJson(element, type.element, timeZone));
    case 'struct':
      if (!(value instanceof Map)) return textOfJson(value);
      return type.fields.map((field) => valueOfJson(value.get(field.name), field.type, timeZone));
    case 'map':
      if (!(value instanceof Map)) return textOfJson(value);
      return Array.from(value, ([key, item]) => [key, valueOfJson(item, type.value, timeZone)]);
    case 'boolean':
      return value;
    case 'long':
      return typeof value === 'number' ? value : parseLong(textOfJson(value))!;
    case 'double':
      return typeof value === 'number' ? value : Number(textOfJson(value));
    case 'date':
      return parseDateTime(value as string, 'ymd')!.days;
    case 'timestamp':
      return microsOf(parseDateTime(value as string, 'ymd')!, timeZone);
    default:
      return textOfJson(value);
  }
}
