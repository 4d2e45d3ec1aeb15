// The column types of what users' functions return. Their next function gets these values back, so a type is chosen only
// if it gives them back unchanged: unlike a DataFrame's, it never pads an object with another's keys.
import {
  arrayOf,
  BOOLEAN,
  DOUBLE,
  isNumeric,
  isPlainObject,
  LONG,
  NULL,
  OBJECT,
} from '../../data/columns/data-types.ts';
import { STRING, TIMESTAMP } from '../../data/columns/data-types.ts';
import type { DataType, Field } from '../../data/columns/types.ts';

const MAX_DEPTH = 8;
const MAX_FIELDS = 64;

/** A `long` with a value that a double would round. */
const WIDE_LONG = { kind: 'long', wide: true } as DataType;

function structOf(fields: Field[]): DataType {
  const fits = fields.length > 0 && fields.length <= MAX_FIELDS && fields.every(({ type }) => type.kind !== 'object');
  return fits ? { kind: 'struct', fields } : OBJECT;
}

function listOf(element: DataType): DataType {
  return element.kind === 'object' ? OBJECT : arrayOf(element);
}

export function commonType(a: DataType, b: DataType): DataType {
  if (a === b || b.kind === 'null') return a;
  if (a.kind === 'null') return b;
  if (a.kind === 'array' && b.kind === 'array') return listOf(commonType(a.element, b.element));
  if (a.kind === 'struct' && b.kind === 'struct') {
    const isAlike = a.fields.length === b.fields.length && a.fields.every(({ name }, i) => name === b.fields[i].name);
    if (!isAlike) return OBJECT;
    return structOf(a.fields.map(({ name, type }, i) => ({ name, type: commonType(type, b.fields[i].type) })));
  }
  if (a.kind === b.kind && a.kind !== 'map') return 'wide' in a ? a : b;
  return isNumeric(a) && isNumeric(b) && !('wide' in a || 'wide' in b) ? DOUBLE : OBJECT;
}

export function typeOfValue(value: unknown, depth = 0): DataType {
  if (value === null || value === undefined) return NULL;
  if (typeof value === 'number') return Number.isSafeInteger(value) ? LONG : DOUBLE;
  if (typeof value === 'string') return value.isWellFormed() ? STRING : OBJECT;
  if (typeof value === 'boolean') return BOOLEAN;
  // A small bigint would come back from a `long` column as a number.
  if (typeof value === 'bigint') {
    return BigInt.asIntN(64, value) === value && !Number.isSafeInteger(Number(value)) ? WIDE_LONG : OBJECT;
  }
  if (value instanceof Date) return TIMESTAMP;
  if (depth >= MAX_DEPTH) return OBJECT;
  if (Array.isArray(value) && value.constructor === Array) return listOf(typeOfValues(value, depth + 1));
  if (!isPlainObject(value)) return OBJECT;
  return structOf(Object.keys(value).map((name) => ({ name, type: typeOfValue(value[name], depth + 1) })));
}

export function typeOfValues(values: readonly unknown[], depth = 0): DataType {
  let type = NULL;
  for (let i = 0; i < values.length && type.kind !== 'object'; i++)
    type = commonType(type, typeOfValue(values[i], depth));
  return type;
}
