import { KindlingError } from '../../engine/core/common/errors.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import type { Document } from './backend.ts';

/** MongoDB's limit. It also catches a circular document. */
const MAX_DEPTH = 100;

export function isDocument(value: unknown): value is Document {
  return Object.prototype.toString.call(value) === '[object Object]';
}

export type Numeric = number | bigint;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'number' || typeof value === 'bigint';
}

/**
 * A copy that both backends store alike. As in MongoDB's driver, `undefined` becomes null and an instance a plain
 * object.
 */
export function copyData<T>(value: T, { allowsFunctions = false } = {}): T {
  const copy = (part: unknown, depth: number): unknown => {
    if (depth > MAX_DEPTH) throw new KindlingError(`A document holds itself, or is over ${MAX_DEPTH} levels deep.`);
    if (typeof part === 'bigint' && BigInt.asIntN(64, part) !== part) {
      throw new KindlingError(`The number ${part} does not fit 64 bits. Store it as text.`);
    }
    if (part === undefined || part === null) return null;
    if (isNumeric(part) || typeof part === 'string' || typeof part === 'boolean') return part;
    if (Array.isArray(part)) return Array.from(part, (element) => copy(element, depth + 1));
    if (part instanceof Date || part instanceof RegExp) return structuredClone(part);
    if (part instanceof Uint8Array) return Uint8Array.from(part);
    if (typeof part === 'function' && allowsFunctions) return part;
    if (isDocument(part)) {
      return Object.fromEntries(Object.entries(part).map(([name, field]) => [name, copy(field, depth + 1)]));
    }
    const kind =
      typeof part === 'object' && !(part instanceof Promise) ? `a ${part.constructor.name}` : describeValue(part);
    throw new KindlingError(
      `A document cannot hold ${kind}. Use objects, arrays, text, numbers, dates or a Uint8Array.`,
    );
  };
  return copy(value, 0) as T;
}

/** Text that is the same for two values exactly when MongoDB takes them as equal: 5 and 5n are, and 5 and '5' are not. */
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
}
