import { ERROR_TYPES, VIEW_TYPES } from './tags.ts';

const TYPES = [Array, Date, RegExp, Map, Set, ArrayBuffer, ...VIEW_TYPES, ...ERROR_TYPES];
const PROTOTYPES = new Set<unknown>(TYPES.map((type) => type.prototype));

/** Whether this is the prototype of one of JavaScript's own kinds of data, other than plain objects. */
export function isBuiltInPrototype(prototype: unknown): boolean {
  return PROTOTYPES.has(prototype);
}

/** Whether the object is one of those kinds of data, perhaps by a subclass. */
export function isBuiltInObject(value: object): boolean {
  return TYPES.some((type) => value instanceof type);
}

export function bytesOf(value: ArrayBuffer | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}

/** A position in `VIEW_TYPES`, or -1 for a bare buffer. */
export function viewTypeOf(value: object): number {
  return VIEW_TYPES.findIndex((type) => value instanceof type);
}

export function binaryOf(viewType: number, buffer: ArrayBuffer): ArrayBuffer | ArrayBufferView {
  const View = VIEW_TYPES[viewType] as (new (buffer: ArrayBuffer) => ArrayBufferView) | undefined;
  return View ? new View(buffer) : buffer;
}

/** An array's keys other than its indices, such as the `groups` of a match. They follow the indices. */
export function namedKeysOf<Key extends PropertyKey>(keys: Key[]): Key[] {
  return keys.slice(keys.findLastIndex((key) => typeof key === 'string' && /^\d+$/.test(key)) + 1);
}
