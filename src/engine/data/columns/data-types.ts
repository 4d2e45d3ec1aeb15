import { KindlingError } from '../../core/common/errors.ts';
import type { DataType, Field, Schema } from './types.ts';

export const NULL: DataType = { kind: 'null' };
export const BOOLEAN: DataType = { kind: 'boolean' };
export const LONG: DataType = { kind: 'long' };
export const DOUBLE: DataType = { kind: 'double' };
export const STRING: DataType = { kind: 'string' };
export const DATE: DataType = { kind: 'date' };
export const TIMESTAMP: DataType = { kind: 'timestamp' };
export const OBJECT: DataType = { kind: 'object' };

export function arrayOf(element: DataType): DataType {
  return { kind: 'array', element };
}

/** A struct whose fields are known by position alone. */
export function tupleOf(...types: DataType[]): DataType {
  return { kind: 'struct', fields: types.map((type, i) => ({ name: `col${i + 1}`, type })) };
}

/** The type of the `elements` of a list column. */
export function elementType(type: DataType): DataType {
  if (type.kind === 'map') return tupleOf(type.key, type.value);
  return type.kind === 'array' ? type.element : NULL;
}

export function fieldsOf(type: DataType): Field[] {
  return type.kind === 'struct' ? type.fields : [];
}

/** The type as SQL spells it, such as `bigint` or `array<string>`. */
export function typeName(type: DataType): string {
  switch (type.kind) {
    case 'null':
      return 'void';
    case 'long':
      return 'bigint';
    case 'array':
      return `array<${typeName(type.element)}>`;
    case 'map':
      return `map<${typeName(type.key)},${typeName(type.value)}>`;
    case 'struct':
      return `struct<${type.fields.map((field) => `${field.name}:${typeName(field.type)}`).join(',')}>`;
    default:
      return type.kind;
  }
}

export function sameType(a: DataType, b: DataType): boolean {
  return typeName(a) === typeName(b);
}

export function isNumeric({ kind }: DataType): boolean {
  return kind === 'long' || kind === 'double';
}

export function isTemporal({ kind }: DataType): boolean {
  return kind === 'date' || kind === 'timestamp';
}

export function isNested({ kind }: DataType): boolean {
  return kind === 'array' || kind === 'map' || kind === 'struct';
}

export function isAtomic(type: DataType): boolean {
  return !isNested(type) && type.kind !== 'object';
}

/** Whether `type`, or a type nested in it, is of this kind. */
export function holdsKind(type: DataType, kind: DataType['kind']): boolean {
  if (type.kind === kind) return true;
  if (type.kind === 'array' || type.kind === 'map') return holdsKind(elementType(type), kind);
  return fieldsOf(type).some((field) => holdsKind(field.type, kind));
}

/** An object with more keys than this is a lookup table, not a record. */
const MAX_INFERRED_FIELDS = 1000;
const MAX_INFERRED_DEPTH = 32;

function mergeFields(a: Field[], b: Field[]): DataType {
  const types = new Map(a.map(({ name, type }) => [name, type]));
  for (const { name, type } of b) types.set(name, mergeTypes(types.get(name) ?? NULL, type));
  if (types.size > MAX_INFERRED_FIELDS) return OBJECT;
  return { kind: 'struct', fields: Array.from(types, ([name, type]) => ({ name, type })) };
}

/** The narrowest type that holds JavaScript values of both types: `object` if there is no other. */
export function mergeTypes(a: DataType, b: DataType): DataType {
  if (a === b || b.kind === 'null') return a;
  if (a.kind === 'null') return b;
  if (a.kind === 'array' && b.kind === 'array') return arrayOf(mergeTypes(a.element, b.element));
  if (a.kind === 'struct' && b.kind === 'struct') return mergeFields(a.fields, b.fields);
  if (a.kind === 'map' && b.kind === 'map') {
    return { kind: 'map', key: mergeTypes(a.key, b.key), value: mergeTypes(a.value, b.value) };
  }
  if (a.kind === b.kind) return a;
  return isNumeric(a) && isNumeric(b) ? DOUBLE : OBJECT;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

function typeOfValue(value: unknown, depth: number): DataType {
  if (value === null || value === undefined) return NULL;
  if (typeof value === 'number') return Number.isSafeInteger(value) ? LONG : DOUBLE;
  if (typeof value === 'string') return STRING;
  if (typeof value === 'boolean') return BOOLEAN;
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? LONG : OBJECT;
  if (value instanceof Date) return TIMESTAMP;
  if (depth > MAX_INFERRED_DEPTH) {
    throw new KindlingError(
      `A value is nested over ${MAX_INFERRED_DEPTH} levels deep, or contains itself, so it fits no column. Flatten it first.`,
    );
  }
  if (Array.isArray(value)) return arrayOf(inferType(value, depth + 1));
  if (!isPlainObject(value)) return OBJECT;
  const fields = Object.keys(value).map((name) => ({ name, type: typeOfValue(value[name], depth + 1) }));
  return fields.length > MAX_INFERRED_FIELDS ? OBJECT : { kind: 'struct', fields };
}

/**
 * The type of a column that is to hold these JavaScript values. Whole numbers give `long`, a Date gives `timestamp`
 * and plain objects give a struct of all their keys. Anything else, and any mixture, gives `object`.
 */
export function inferType(values: Iterable<unknown>, depth = 0): DataType {
  let type = NULL;
  for (const value of values) type = mergeTypes(type, typeOfValue(value, depth));
  return type;
}

/** The column names, with a number added to each repeat (`id`, `id_2`), since an object has one value for a name. */
export function distinctNames(schema: Schema): string[] {
  const taken = new Set(schema.map(({ name }) => name));
  const seen = new Set<string>();
  return schema.map(({ name }) => {
    if (seen.size < seen.add(name).size) return name;
    let number = 2;
    while (taken.has(`${name}_${number}`)) number++;
    taken.add(`${name}_${number}`);
    return `${name}_${number}`;
  });
}
