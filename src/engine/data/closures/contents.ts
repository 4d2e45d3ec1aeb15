import { binaryOf, bytesOf, isBuiltInPrototype, namedKeysOf, viewTypeOf } from '../values/built-in-objects.ts';
import { isPrivateKey, privateKeysOf, type FieldKey } from '../values/classes.ts';
import { ERROR_TYPES } from '../values/tags.ts';
import { originOf, type AnyFunction, type FunctionTemplate } from './origin.ts';
import type { Descriptor } from './unit.ts';

/** What an array, a Set or a Map holds; the last as key, value, key, value. */
export function itemsOf(value: object): readonly unknown[] {
  if (Array.isArray(value)) return value;
  const items: unknown[] = [];
  // The prototype of a subclass passes `instanceof` without being a collection.
  if (ownerOf(value)) return items;
  if (value instanceof Set) Set.prototype.forEach.call(value, (item) => items.push(item));
  if (value instanceof Map) Map.prototype.forEach.call(value, (item, key) => items.push(key, item));
  return items;
}

/** Listing the keys of a longer array, only to find that all are indices, would take longer than copying it. */
const MAX_ITEMS_WITH_PROPERTIES = 1000;

const IMPLIED_FUNCTION_KEYS = new Set<FieldKey>(['length', 'name', 'prototype', 'arguments', 'caller']);

/** The keys of an object's properties, without those that come with its kind, such as an array's indices. */
export function propertyKeysOf(value: object): FieldKey[] {
  if (ArrayBuffer.isView(value) || value instanceof RegExp) return [];
  if (Array.isArray(value)) {
    if (value.length > MAX_ITEMS_WITH_PROPERTIES) return [];
    return [...namedKeysOf(Object.keys(value)), ...Object.getOwnPropertySymbols(value)];
  }
  const keys = Reflect.ownKeys(value);
  if (value instanceof Error) return keys.filter((key) => key !== 'stack');
  if (typeof value !== 'function') return keys;
  return keys.filter(
    (key) => !IMPLIED_FUNCTION_KEYS.has(key) || Object.prototype.propertyIsEnumerable.call(value, key),
  );
}

/** The properties that a copy needs, with each `#private` field as the value behind its accessor. */
export function propertiesToCopy(value: object): [FieldKey, Descriptor][] {
  const privateKeys = typeof value === 'function' ? Reflect.ownKeys(value).filter(isPrivateKey) : privateKeysOf(value);
  const properties = propertyKeysOf(value)
    .filter((key) => !isPrivateKey(key))
    .map((key): [FieldKey, Descriptor] => [key, Object.getOwnPropertyDescriptor(value, key)!]);
  for (const key of privateKeys) properties.push([key, { value: Reflect.get(value, key) }]);
  return properties;
}

/** The object as a plain one of its kind: with the state that JavaScript hides in it, and without its contents. */
export function blankOf(value: object): object {
  if (Array.isArray(value)) return [];
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof Date) return new Date(value);
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof Error) {
    const type = ERROR_TYPES.find((errorType) => value instanceof errorType)!;
    return Object.assign(new type(), { stack: value.stack });
  }
  if (!(value instanceof ArrayBuffer || ArrayBuffer.isView(value))) return {};
  return binaryOf(viewTypeOf(value), bytesOf(value).slice().buffer);
}

function ownerOf(prototype: object): AnyFunction | undefined {
  const owner: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return typeof owner === 'function' && owner.prototype === prototype ? (owner as AnyFunction) : undefined;
}

/** The class or constructor function, declared in a cell, whose prototype this is. */
export function cellClassOf(prototype: object): AnyFunction | undefined {
  const owner = ownerOf(prototype);
  return owner && originOf(owner) ? owner : undefined;
}

/** Whether objects with this prototype keep all their state where it can be read. A promise, say, does not. */
export function hasCopyableInstances(prototype: object | null): boolean {
  if (prototype === null || prototype === Object.prototype || isBuiltInPrototype(prototype)) return true;
  const isForeign = Object.hasOwn(prototype, 'constructor') || Object.hasOwn(prototype, Symbol.toStringTag);
  return (!isForeign || cellClassOf(prototype) !== undefined) && hasCopyableInstances(Object.getPrototypeOf(prototype));
}

const METHOD_TEXT = /^(?!(?:async\s*)?(?:function\b|\(|[\w$]+\s*=>)|class\b)/;

/** A function that the cell compiler never saw is shipped as its text, and may use only globals. */
export function templateFromText(fn: AnyFunction): FunctionTemplate | undefined {
  const text = Function.prototype.toString.call(fn);
  if (/\{\s*\[native code\]\s*\}$/.test(text)) return undefined;
  return {
    source: METHOD_TEXT.test(text) ? `Object.values({ ${text} })[0]` : text,
    site: undefined,
    captures: [...(/\brandom\b/.test(text) ? ['Math'] : []), ...(/\bconsole\b/.test(text) ? ['console'] : [])],
    kind: 'function',
    memoTables: [],
  };
}
