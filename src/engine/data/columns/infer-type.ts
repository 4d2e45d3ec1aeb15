// Infers column types from JavaScript values, by one of two rules. A DataFrame's rule gives objects a struct of all
// their keys, and so pads them with nulls. The lossless rule is for values that users' functions get back, such as a
// vertex's state: it falls back to `object` wherever a typed column would change a value.
import { KindlingError } from '../../core/common/errors.ts';
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  DOUBLE,
  isNumeric,
  isPlainObject,
  isTemporal,
  LONG,
  NULL,
  OBJECT,
  STRING,
  TIMESTAMP,
} from './data-types.ts';
import type { DataType, Field } from './types.ts';

/** An object with more keys than this is a lookup table, not a record. */
export const MAX_INFERRED_FIELDS = 1000;
const MAX_INFERRED_DEPTH = 32;
const MAX_LOSSLESS_FIELDS = 64;
const MAX_LOSSLESS_DEPTH = 8;

/** A `long` with a value that a double would round. */
const WIDE_LONG = { kind: 'long', wide: true } as DataType;

/** The type that two different scalar types widen to, if there is one. */
export function widenScalars(a: DataType, b: DataType): DataType | undefined {
  if (isNumeric(a) && isNumeric(b)) return DOUBLE;
  return isTemporal(a) && isTemporal(b) ? TIMESTAMP : undefined;
}

function arrayType(element: DataType, lossless: boolean): DataType {
  return lossless && element.kind === 'object' ? OBJECT : arrayOf(element);
}

function structType(fields: Field[], lossless: boolean): DataType {
  const fits = lossless
    ? fields.length > 0 && fields.length <= MAX_LOSSLESS_FIELDS && fields.every(({ type }) => type.kind !== 'object')
    : fields.length <= MAX_INFERRED_FIELDS;
  return fits ? { kind: 'struct', fields } : OBJECT;
}

function mergeStructs(a: Field[], b: Field[], lossless: boolean): DataType {
  if (a.length === b.length && a.every(({ name }, i) => name === b[i].name)) {
    const fields = a.map(({ name, type }, i) => ({ name, type: merge(type, b[i].type, lossless) }));
    return structType(fields, lossless);
  }
  if (lossless) return OBJECT;
  const types = new Map(a.map(({ name, type }) => [name, type]));
  for (const { name, type } of b) types.set(name, mergeTypes(types.get(name) ?? NULL, type));
  const fields = Array.from(types, ([name, type]) => ({ name, type }));
  return structType(fields, false);
}

function merge(a: DataType, b: DataType, lossless: boolean): DataType {
  if (a === b || b.kind === 'null') return a;
  if (a.kind === 'null') return b;
  if (a.kind === 'array' && b.kind === 'array') return arrayType(merge(a.element, b.element, lossless), lossless);
  if (a.kind === 'struct' && b.kind === 'struct') return mergeStructs(a.fields, b.fields, lossless);
  if (a.kind === b.kind && a.kind !== 'map') return 'wide' in a ? a : b;
  if (lossless && ('wide' in a || 'wide' in b || isTemporal(a))) return OBJECT;
  return widenScalars(a, b) ?? OBJECT;
}

function typeOfValue(value: unknown, depth: number, lossless: boolean): DataType {
  if (value === null || value === undefined) return NULL;
  if (typeof value === 'number') return Number.isSafeInteger(value) ? LONG : DOUBLE;
  if (typeof value === 'string') return lossless && !value.isWellFormed() ? OBJECT : STRING;
  if (typeof value === 'boolean') return BOOLEAN;
  if (typeof value === 'bigint') {
    if (BigInt.asIntN(64, value) !== value) return OBJECT;
    // A small bigint would come back from a `long` column as a number.
    return !lossless ? LONG : Number.isSafeInteger(Number(value)) ? OBJECT : WIDE_LONG;
  }
  if (value instanceof Date) return TIMESTAMP;
  if (value instanceof Uint8Array && !lossless) return BINARY;
  if (lossless && depth >= MAX_LOSSLESS_DEPTH) return OBJECT;
  if (depth > MAX_INFERRED_DEPTH) {
    throw new KindlingError(
      `A value is nested over ${MAX_INFERRED_DEPTH} levels deep, or contains itself, so it fits no column. Flatten it first.`,
    );
  }
  if (Array.isArray(value) && (!lossless || value.constructor === Array)) {
    return arrayType(typeOfValues(value, depth + 1, lossless), lossless);
  }
  if (!isPlainObject(value)) return OBJECT;
  const fields = Object.keys(value).map((name) => ({ name, type: typeOfValue(value[name], depth + 1, lossless) }));
  return structType(fields, lossless);
}

function typeOfValues(values: readonly unknown[], depth: number, lossless: boolean): DataType {
  let type = NULL;
  // A DataFrame's rule reads on after `object`, since it must still refuse a value that contains itself.
  for (let i = 0; i < values.length && !(lossless && type.kind === 'object'); i++) {
    type = merge(type, typeOfValue(values[i], depth, lossless), lossless);
  }
  return type;
}

/**
 * The type of a DataFrame column for these values. Whole numbers give `long`, a Date gives `timestamp` and plain
 * objects give a struct of all their keys. Anything else, and any mixture, gives `object`.
 */
export function inferType(values: readonly unknown[]): DataType {
  return typeOfValues(values, 0, false);
}

/** The narrowest type that holds the values of two inferred types: `object` if there is no other. */
export function mergeTypes(a: DataType, b: DataType): DataType {
  return merge(a, b, false);
}

/** The type of a column that gives these values back unchanged. */
export function inferLosslessType(values: readonly unknown[]): DataType {
  return typeOfValues(values, 0, true);
}

/** The narrowest type that gives the values of both types back unchanged. */
export function mergeTypesLosslessly(a: DataType, b: DataType): DataType {
  return merge(a, b, true);
}
