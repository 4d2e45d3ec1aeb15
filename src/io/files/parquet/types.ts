import type { SchemaElement, SchemaTree } from 'hyparquet';
import {
  arrayOf,
  BOOLEAN,
  DATE,
  decimalOf,
  DOUBLE,
  fieldsOf,
  LONG,
  MAX_PRECISION,
  NULL,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { narrowLong, type Value } from '../../../engine/data/columns/values.ts';
import { decodeText, isUtf8 } from '../input/bytes.ts';
import { Unreadable } from '../input/errors.ts';

/** A decimal of more digits than a column holds is text if it is whole, since it is likely an id, and else a double. */
function decimalType({ converted_type, logical_type: logical, ...element }: SchemaElement): DataType | undefined {
  if (converted_type !== 'DECIMAL' && logical?.type !== 'DECIMAL') return undefined;
  const { precision = 0, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
  if (!(precision >= 1 && scale >= 0 && scale <= precision))
    throw new Error(`the decimal ${element.name} has no valid precision`);
  return precision <= MAX_PRECISION ? decimalOf(precision, scale) : scale === 0 ? STRING : DOUBLE;
}

export function isWholeDecimalAsText(element: SchemaElement): boolean {
  return decimalType(element) === STRING;
}

/**
 * Removes the annotations for which the library would lose something. It then hands over a decimal as its integer, not
 * as a double, and a map as its entries, not as an object whose keys are text.
 */
export function stripAnnotations({ element, children }: SchemaTree): void {
  const decimal = decimalType(element);
  if (isMap({ element, children }) || (decimal && decimal !== DOUBLE))
    Object.assign(element, { converted_type: undefined, logical_type: undefined });
  if (element.logical_type?.type !== 'VARIANT') children.forEach(stripAnnotations);
}

function isMap({ element, children }: Pick<SchemaTree, 'element' | 'children'>): boolean {
  return element.converted_type === 'MAP' && children[0]?.children.length === 2;
}

function leafType(element: SchemaElement): DataType {
  const { type, converted_type: converted = '', logical_type: logical } = element;
  const decimal = decimalType(element);
  if (decimal) return decimal;
  if (logical?.type === 'TIMESTAMP' && !logical.isAdjustedToUTC) return TIMESTAMP_NTZ;
  if (logical?.type === 'NULL') return NULL;
  if (converted === 'DATE' || logical?.type === 'DATE') return DATE;
  if (type === 'INT96' || converted.startsWith('TIMESTAMP') || logical?.type === 'TIMESTAMP') return TIMESTAMP;
  if (type === 'FLOAT' || type === 'DOUBLE' || logical?.type === 'FLOAT16') return DOUBLE;
  if (type === 'BOOLEAN') return BOOLEAN;
  return type === 'INT32' || type === 'INT64' ? LONG : STRING;
}

function singleType({ element, children }: SchemaTree): DataType {
  if (children.length === 0) return leafType(element);
  if (element.logical_type?.type === 'VARIANT') return STRING;
  const [repeated] = children;
  if (element.converted_type === 'LIST') {
    return arrayOf(repeated.children.length === 1 ? typeOfNode(repeated.children[0]) : singleType(repeated));
  }
  if (isMap({ element, children })) {
    const [key, value] = repeated.children.map(typeOfNode);
    return { kind: 'map', key, value };
  }
  return { kind: 'struct', fields: children.map((child) => ({ name: child.element.name, type: typeOfNode(child) })) };
}

export function typeOfNode(node: SchemaTree): DataType {
  return node.element.repetition_type === 'REPEATED' ? arrayOf(singleType(node)) : singleType(node);
}

function toLong(value: bigint): Value {
  if (BigInt.asIntN(64, value) === value) return narrowLong(value);
  throw new Unreadable(`the number ${value} does not fit in a signed 64-bit integer. Export its column as text.`);
}

function hexadecimal(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export function signedInteger(bytes: Uint8Array): bigint {
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${hexadecimal(bytes)}`));
}

/** In a column of text, bytes that are not UTF-8 become hexadecimal text. */
export function textOfBytes(bytes: Uint8Array): string {
  return isUtf8(bytes, 0, bytes.length) ? decodeText(bytes) : `0x${hexadecimal(bytes)}`;
}

function toText(value: unknown): string {
  if (value instanceof Uint8Array) return textOfBytes(value);
  if (typeof value !== 'object') return String(value as string | number | bigint);
  return JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
}

/** Converts a value that the library decoded to the form that a column holds. */
export function valueOfParquet(value: unknown, type: DataType): Value {
  if (value === null || value === undefined) return null;
  switch (type.kind) {
    case 'array':
      return Array.from(value as unknown[], (element) => valueOfParquet(element, type.element));
    case 'struct':
      return fieldsOf(type).map((field) => valueOfParquet((value as Record<string, unknown>)[field.name], field.type));
    case 'map':
      return ((Object.values(value)[0] ?? []) as object[]).map((entry) => {
        const [key, item] = Object.values(entry) as unknown[];
        return [valueOfParquet(key, type.key), valueOfParquet(item, type.value)];
      });
    case 'decimal':
      return narrowLong(value instanceof Uint8Array ? signedInteger(value) : BigInt(value as number | bigint));
    case 'binary':
      return value instanceof Uint8Array ? value : new TextEncoder().encode(toText(value));
    case 'string':
      return toText(value);
    default:
      if (value instanceof Uint8Array) return toLong(signedInteger(value));
      return typeof value === 'bigint' ? toLong(value) : value;
  }
}
