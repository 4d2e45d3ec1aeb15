// BSON's types and order, over the plain values that documents hold. `undefined` stands for a missing field.
import { compareText } from '../../../engine/data/columns/compare.ts';
import type { Document } from '../backend.ts';
import { isDocument, isInt32, isNumeric, type Numeric } from '../documents.ts';
import { extendedTypeOf } from '../extended-json.ts';

/** Each type's place in the order of values, and its number in BSON. */
export const TYPES = {
  missing: { rank: 0, code: 0 },
  null: { rank: 1, code: 10 },
  int: { rank: 2, code: 16 },
  long: { rank: 2, code: 18 },
  double: { rank: 2, code: 1 },
  string: { rank: 3, code: 2 },
  object: { rank: 4, code: 3 },
  array: { rank: 5, code: 4 },
  binData: { rank: 6, code: 5 },
  objectId: { rank: 7, code: 7 },
  bool: { rank: 8, code: 8 },
  date: { rank: 9, code: 9 },
  regex: { rank: 10, code: 11 },
};

/** No stored value has one of these types, but a filter may still ask. */
export const ABSENT_TYPES = {
  undefined: 6,
  javascript: 13,
  symbol: 14,
  timestamp: 17,
  decimal: 19,
  minKey: -1,
  maxKey: 127,
};

/** A type is given by its name or by its number in BSON. */
export function typeNameOf(type: unknown): string {
  const codes = [
    ...Object.entries(TYPES).map(([name, { code }]) => [name, code] as const),
    ...Object.entries(ABSENT_TYPES),
  ];
  return codes.find(([, code]) => compare(code, type) === 0)?.[0] ?? String(type);
}

export type TypeName = keyof typeof TYPES;

export function typeOf(value: unknown): TypeName {
  if (typeof value === 'number') return isInt32(value) ? 'int' : 'double';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'bigint') return 'long';
  if (typeof value === 'boolean') return 'bool';
  if (value === undefined) return 'missing';
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  if (value instanceof Date) return 'date';
  if (value instanceof RegExp) return 'regex';
  if (value instanceof Uint8Array) return 'binData';
  const extended = extendedTypeOf(value as Document);
  return extended === '$oid' ? 'objectId' : extended === '$uuid' ? 'binData' : 'object';
}

export function rankOf(value: unknown): number {
  return TYPES[typeOf(value)].rank;
}

/** An embedded document, which an ObjectId or a UUID is not. */
export function isObject(value: unknown): value is Document {
  return typeof value === 'object' && typeOf(value) === 'object';
}

export function isNullish(value: unknown): value is null | undefined {
  return value === null || value === undefined;
}

export function isTruthy(value: unknown): boolean {
  return !isNullish(value) && value !== false && value !== 0 && value !== 0n;
}

function compareNumeric(a: Numeric, b: Numeric): number {
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(b)) - Number(Number.isNaN(a));
}

function compareLists<T>(a: ArrayLike<T>, b: ArrayLike<T>, compareElements: (x: T, y: T) => number): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const order = compareElements(a[i], b[i]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

function compareFields([nameA, a]: [string, unknown], [nameB, b]: [string, unknown]): number {
  return rankOf(a) - rankOf(b) || compareText(nameA, nameB) || compare(a, b);
}

/** Binary data is ordered by length, then subtype, then content. */
function binaryKey(value: unknown): number[] {
  if (value instanceof Uint8Array) return [value.length, 0, ...value];
  return [16, 4, ...(value as { $uuid: string }).$uuid.match(/\w\w/g)!.map((pair) => parseInt(pair, 16))];
}

/** MongoDB's total order. NaN is the least number, and equals itself. */
export function compare(a: unknown, b: unknown): number {
  if (isNumeric(a) && isNumeric(b)) return compareNumeric(a, b);
  const byType = rankOf(a) - rankOf(b);
  if (byType !== 0) return byType;
  switch (typeOf(a)) {
    case 'string':
      return compareText(a as string, b as string);
    case 'array':
      return compareLists(a as unknown[], b as unknown[], compare);
    case 'object':
    case 'objectId':
      return compareLists(Object.entries(a as Document), Object.entries(b as Document), compareFields);
    case 'binData':
      return compareLists(binaryKey(a), binaryKey(b), compareNumeric);
    case 'regex':
      return (
        compareText((a as RegExp).source, (b as RegExp).source) || compareText((a as RegExp).flags, (b as RegExp).flags)
      );
    case 'bool':
    case 'date':
      return Number(a) - Number(b);
    default:
      return 0;
  }
}

/** Equal in type too, so that a write of 5n over 5 counts as a change. */
export function isIdentical(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || a === b) return Object.is(a, b);
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((x, i) => isIdentical(x, b[i]));
  return isDocument(a) && isDocument(b) ? isIdentical(Object.entries(a), Object.entries(b)) : compare(a, b) === 0;
}
