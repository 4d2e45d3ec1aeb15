import type { SchemaElement, SchemaTree } from 'hyparquet';
import {
  arrayOf,
  BOOLEAN,
  DATE,
  DOUBLE,
  fieldsOf,
  LONG,
  NULL,
  STRING,
  TIMESTAMP,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { narrowLong, type Value } from '../../../engine/data/columns/values.ts';
import { decodeText, isUtf8 } from '../input/bytes.ts';
import { Unreadable } from '../input/errors.ts';

const MAX_LONG_DIGITS = 18;

/** Whether it is a decimal without a fraction. Databases export ids that way, and a double would round them. */
export function isWholeDecimal({ converted_type, logical_type, scale }: SchemaElement): boolean {
  return (converted_type === 'DECIMAL' || logical_type?.type === 'DECIMAL') && !scale;
}

function leafType(element: SchemaElement): DataType {
  const { type, converted_type: converted = '', logical_type: logical, precision = 0 } = element;
  if (isWholeDecimal(element)) return precision <= MAX_LONG_DIGITS ? LONG : STRING;
  if (logical?.type === 'NULL') return NULL;
  if (converted === 'DATE' || logical?.type === 'DATE') return DATE;
  if (type === 'INT96' || converted.startsWith('TIMESTAMP') || logical?.type === 'TIMESTAMP') return TIMESTAMP;
  if (type === 'FLOAT' || type === 'DOUBLE' || converted === 'DECIMAL' || logical?.type === 'FLOAT16') return DOUBLE;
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
  if (element.converted_type === 'MAP' && repeated.children.length === 2) {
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

/** There is no binary type, so bytes that are not UTF-8 become hexadecimal text. */
export function textOfBytes(bytes: Uint8Array): string {
  return isUtf8(bytes, 0, bytes.length) ? decodeText(bytes) : `0x${hexadecimal(bytes)}`;
}

function toText(value: unknown): string {
  if (value instanceof Uint8Array) return textOfBytes(value);
  if (typeof value !== 'object') return String(value as string | number | bigint);
  return JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
}

/** A map comes as an object, whose keys are text. */
function keyOf(text: string, type: DataType): Value {
  if (type.kind === 'string' || type.kind === 'boolean') return type.kind === 'string' ? text : text === 'true';
  return type.kind === 'double' ? Number(text) : toLong(BigInt(text));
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
      return Object.entries(value).map(([key, item]) => [keyOf(key, type.key), valueOfParquet(item, type.value)]);
    case 'string':
      return toText(value);
    default:
      if (value instanceof Uint8Array) return toLong(signedInteger(value));
      return typeof value === 'bigint' ? toLong(value) : value;
  }
}
