import { KindlingError } from '../core/common/errors.ts';
import { compareNumbers, compareText } from '../data/columns/compare.ts';
import { bytesOf } from '../data/values/built-in-objects.ts';
import { fieldKeysOf } from '../data/values/codec.ts';

/** A bigint in the safe range equals that number as a key, since a column of ids may be read as either. */
function normalizeKey(key: unknown): unknown {
  return typeof key === 'bigint' && Number.isSafeInteger(Number(key)) ? Number(key) : key;
}

/** Text that is the same for two values exactly when they are equal, whatever the order of an object's fields. */
export function canonicalText(value: unknown): string {
  if (typeof value === 'string') return `"${value.length}:${value}`;
  if (typeof value !== 'object' || value === null) return String(value as string);
  if (Array.isArray(value)) return `[${value.map(canonicalText).join()}]`;
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (value instanceof RegExp) return `RegExp(${canonicalText(String(value))})`;
  if (value instanceof ArrayBuffer || value instanceof DataView) return `Bytes(${bytesOf(value).join()})`;
  if (ArrayBuffer.isView(value)) return `${value.constructor.name}(${(value as Uint8Array).join()})`;
  const members: unknown[] =
    value instanceof Set || value instanceof Map
      ? [...value]
      : fieldKeysOf(value).map((field) => [String(field), Reflect.get(value, field)]);
  // An error's message is not among its enumerable fields.
  if (value instanceof Error) members.push(value.message);
  const className: string = Object.getPrototypeOf(value)?.constructor?.name ?? 'Object';
  return `${className}{${members.map(canonicalText).sort().join()}}`;
}

/** Java's `String.hashCode`. */
function hashText(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

/** Equal keys hash alike. Small integers and strings hash as on the JVM, so they land in the partitions that Spark picks. */
export function hashKey(key: unknown): number {
  if (typeof key === 'string') return hashText(key);
  const normalized = normalizeKey(key);
  if (typeof normalized === 'number' && (normalized | 0) === normalized) return normalized | 0;
  return key === null ? 0 : hashText(canonicalText(normalized));
}

export function partitionOfKey(key: unknown, partitions: number): number {
  return ((hashKey(key) % partitions) + partitions) % partitions;
}

export function keysEqual(a: unknown, b: unknown): boolean {
  return typeof a === 'string' ? a === b : canonicalText(a) === canonicalText(b);
}

/** Numbers distinct keys from 0, in the order that they are first seen. Keys compare by value. */
export class KeyIndex {
  readonly keys: unknown[] = [];
  private readonly primitives = new Map<unknown, number>();
  private readonly composites = new Map<unknown, number>();

  /** Adds the key if it is new. */
  indexOf(key: unknown): number {
    const isComposite = typeof key === 'object' && key !== null;
    const known = isComposite ? this.composites : this.primitives;
    const identity = isComposite ? canonicalText(key) : normalizeKey(key);
    let index = known.get(identity);
    if (index === undefined) known.set(identity, (index = this.keys.push(key) - 1));
    return index;
  }
}

const Rank = { null: 0, boolean: 1, number: 2, date: 3, string: 4, array: 5 } as const;

function rankOf(key: unknown): number {
  if (typeof key === 'number' || typeof key === 'bigint') return Rank.number;
  if (typeof key === 'string') return Rank.string;
  if (typeof key === 'boolean') return Rank.boolean;
  if (key === null) return Rank.null;
  if (Array.isArray(key)) return Rank.array;
  if (key instanceof Date) return Rank.date;
  throw new KindlingError(
    `${key === undefined ? 'undefined' : 'An object'} has no order. Sort by a function that gives a number, a string, ` +
      'a date or an array of them.',
  );
}

/** Throws unless the key can be ordered. */
export function checkOrderable<T>(key: T): T {
  if (rankOf(key) === Rank.array) for (const element of key as unknown[]) checkOrderable(element);
  return key;
}

/** Null first, numbers by value, text by code point, and arrays element by element. */
export function compareKeys(a: unknown, b: unknown): number {
  if (typeof a === 'number' && typeof b === 'number') return compareNumbers(a, b);
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  const difference = rankOf(a) - rankOf(b);
  if (difference !== 0) return difference;
  if (!Array.isArray(a) || !Array.isArray(b)) return compareNumbers(a as number, b as number);
  for (let i = 0; i < a.length && i < b.length; i++) {
    const order = compareKeys(a[i], b[i]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}
