import { KindlingError } from '../../engine/core/common/errors.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import type { Document } from './backend.ts';
import { extendedTypeOf, TEXT_FORMS } from './extended-json.ts';

/** MongoDB's limit. It also catches a circular document. */
const MAX_DEPTH = 100;

export function isDocument(value: unknown): value is Document {
  return Object.prototype.toString.call(value) === '[object Object]';
}

export type Numeric = number | bigint;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** MongoDB's driver sends such a number as an int, and any other as a double. */
export function isInt32(value: unknown): boolean {
  return typeof value === 'number' && Object.is(value | 0, value);
}

/** The flags that mean something to MongoDB. The others are about how JavaScript runs a search. */
export function flagsOf(pattern: RegExp): string {
  return pattern.flags.replace(/[^ims]/g, '');
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new KindlingError(`A document holds itself, or is over ${MAX_DEPTH} levels deep.`);
}

export function mapFields(document: Document, change: (value: unknown) => unknown): Document {
  return Object.fromEntries(Object.entries(document).map(([name, value]) => [name, change(value)]));
}

/** A deep copy of data that has been checked. Unlike `structuredClone`, it shares no part between two places. */
export function cloneData<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return (value ?? null) as T;
  if (Array.isArray(value)) return Array.from(value, cloneData) as T;
  return isDocument(value) ? (mapFields(value, cloneData) as T) : structuredClone(value);
}

/** An ObjectId or a UUID with its text in lower case, so that equal ones have one key. */
function normalizedId(object: Document): Document | undefined {
  const type = extendedTypeOf(object) ?? '';
  const [form, text] = [TEXT_FORMS[type], object[type]];
  if (!form) return undefined;
  if (typeof text === 'string' && form.pattern.test(text) && Object.keys(object).length === 1)
    return { [type]: text.toLowerCase() };
  throw new KindlingError(
    `${type} must be alone in its object, and hold ${form.expected}, but it is ${describeValue(text)}.`,
  );
}

/**
 * A copy that both backends store alike. As in MongoDB's driver, `undefined` becomes null and an instance a plain
 * object.
 */
export function copyData<T>(value: T, { allowsFunctions = false } = {}): T {
  const copy = (part: unknown, depth: number): unknown => {
    checkDepth(depth);
    if (typeof part === 'bigint' && BigInt.asIntN(64, part) !== part) {
      throw new KindlingError(`The number ${part} does not fit 64 bits. Store it as text.`);
    }
    if (part === undefined || part === null) return null;
    if (isNumeric(part) || typeof part === 'string' || typeof part === 'boolean') return part;
    if (Array.isArray(part)) return Array.from(part, (element) => copy(element, depth + 1));
    if (part instanceof Date && Number.isNaN(part.getTime())) {
      throw new KindlingError('A document cannot hold an invalid Date. Correct it, or store null.');
    }
    if (part instanceof Date || part instanceof RegExp) return structuredClone(part);
    if (part instanceof Uint8Array) return Uint8Array.from(part);
    if (typeof part === 'function' && allowsFunctions) return part;
    if (isDocument(part)) {
      if (Object.keys(part).some((name) => name.includes('\0')))
        throw new KindlingError("A field's name cannot hold the character \\0.");
      return normalizedId(part) ?? mapFields(part, (field) => copy(field, depth + 1));
    }
    const kind =
      typeof part === 'object' && !(part instanceof Promise) ? `a ${part.constructor.name}` : describeValue(part);
    throw new KindlingError(
      `A document cannot hold ${kind}. Use objects, arrays, text, numbers, dates or a Uint8Array.`,
    );
  };
  return copy(value, 0) as T;
}

/**
 * Text that is the same for two values exactly when MongoDB takes them as equal: 5 and 5n are, and 5 and '5' are not.
 * The log stores these for deleted ids, so their form must not change.
 */
export function keyOf(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (Array.isArray(value)) return `[${value.map(keyOf).join()}]`;
  if (isDocument(value)) return `{${Object.entries(value).map(keyOf).join()}}`;
  if (value instanceof Uint8Array) return `Bytes(${value.join()})`;
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? String(BigInt(value as number)) : String(value);
}

/** In the form of an ObjectId's text: the time in seconds, and then random digits. */
export function newId(): string {
  const hex = (value: number): string => value.toString(16).padStart(8, '0');
  return [Math.floor(Date.now() / 1000), ...crypto.getRandomValues(new Uint32Array(2))].map(hex).join('');
}

export function checkId(id: unknown): void {
  if (Array.isArray(id) || id instanceof RegExp) throw new KindlingError('An _id cannot be an array or a RegExp.');
  if (isDocument(id) && !extendedTypeOf(id) && Object.keys(id).some((name) => name.startsWith('$'))) {
    throw new KindlingError('The names in an _id cannot start with "$".');
  }
}
