// Converts JSON values to the types that were inferred for them.
import { arrayOf, STRING } from '../../../engine/data/columns/data-types.ts';
import { parseDecimal } from '../../../engine/data/columns/decimals.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { microsOf, parseDateTime } from '../fields/dates.ts';
import { parseLong } from '../fields/numbers.ts';
import { Numeral, stringify, Verbatim, type Json } from './parser.ts';
import { wholeNumberOf } from './shape.ts';

export function textOfJson(value: NonNullable<Json>): string {
  return typeof value === 'string' ? value : value instanceof Verbatim ? value.text : stringify(value);
}

/** An id as text. The number `2.0` is the id 2, since one missing value makes pandas write a whole column so. */
export function textOfId(value: NonNullable<Json>): string {
  return String((value instanceof Numeral ? wholeNumberOf(value) : undefined) ?? textOfJson(value));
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
  if (value === null || value === undefined || (value === '' && type.kind !== 'string')) return null;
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
    case 'decimal':
      return parseDecimal(textOfJson(value), type)!;
    case 'date':
      return parseDateTime(value as string, 'ymd')!.days;
    case 'timestamp':
      return microsOf(parseDateTime(value as string, 'ymd')!, timeZone);
    default:
      return textOfJson(value);
  }
}
