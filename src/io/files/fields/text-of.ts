import { elementType, fieldsOf } from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { microsToMillis, MILLIS_PER_DAY, type Long, type Value } from '../../../engine/data/columns/values.ts';
import { parseMoment } from './dates.ts';

const ISO_DATE = /^\d{4}-\d\d-\d\d($|[T ]\d)/;

/** JSON has no dates and no NaN, so they travel as strings. */
export function scalarKindOfText(text: string): 'double' | 'date' | 'timestamp' | 'string' {
  if (text === 'NaN' || text === 'Infinity' || text === '-Infinity') return 'double';
  const moment = ISO_DATE.test(text) ? parseMoment(text, 'ymd') : undefined;
  return !moment ? 'string' : moment.micros === undefined ? 'date' : 'timestamp';
}

/** Always with a point or an exponent, so that it is read back as a double. */
function doubleText(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  return Number.isInteger(value) && Math.abs(value) < 1e21 ? `${value}.0` : String(value);
}

function timestampText(micros: Long): string {
  const millis = microsToMillis(micros);
  const rest = Number(BigInt(micros) - BigInt(millis) * 1000n);
  const text = new Date(millis).toISOString();
  return rest === 0 ? text : `${text.slice(0, -1)}${String(rest).padStart(3, '0')}Z`;
}

/** A value that is not null, as text from which its type can be told again. Nested values are JSON. */
export function textOf(value: Value, type: DataType): string {
  switch (type.kind) {
    case 'double':
      return doubleText(value as number);
    case 'date':
      return new Date((value as number) * MILLIS_PER_DAY).toISOString().split('T')[0];
    case 'timestamp':
      return timestampText(value as Long);
    case 'array':
    case 'map':
    case 'struct':
      return jsonOf(value, type);
    default:
      return String(value as string | Long | boolean);
  }
}

/** Text that would be read as a date or as NaN has its first letter escaped, which to other programs is the same text. */
function jsonString(text: string): string {
  const json = JSON.stringify(text);
  if (scalarKindOfText(text) === 'string') return json;
  return `"\\u${text.charCodeAt(0).toString(16).padStart(4, '0')}${json.slice(2)}`;
}

export function jsonOf(value: Value, type: DataType): string {
  if (value === null) return 'null';
  switch (type.kind) {
    case 'string':
      return jsonString(value as string);
    case 'array':
      return `[${(value as Value[]).map((element) => jsonOf(element, elementType(type))).join(',')}]`;
    case 'struct':
      return `{${fieldsOf(type)
        .map((field, i) => `${JSON.stringify(field.name)}:${jsonOf((value as Value[])[i], field.type)}`)
        .join(',')}}`;
    case 'map':
      return `{${(value as Value[][]).map(([key, item]) => `${JSON.stringify(textOf(key, type.key))}:${jsonOf(item, type.value)}`).join(',')}}`;
    default: {
      const isBare =
        type.kind === 'long' || type.kind === 'boolean' || (type.kind === 'double' && Number.isFinite(value));
      return isBare ? textOf(value, type) : `"${textOf(value, type)}"`;
    }
  }
}
