import type { TaskContext } from '../../core/executor/task.ts';

/** How a stream carries the classes of its instances, so that any thread can give them their methods back. */
export interface ClassCodec {
  /** Gives nothing unless the prototype is of a class that a cell declared. */
  encode(prototype: object): Uint8Array | undefined;
  decode(definition: Uint8Array, task: TaskContext | undefined): object;
}

let installed: ClassCodec | undefined;

/** Classes are code, so the closures supply this. They in turn store their data as values, hence no import. */
export function installClassCodec(codec: ClassCodec): void {
  installed = codec;
}

export function classCodec(): ClassCodec | undefined {
  return installed;
}

export type FieldKey = string | symbol;

/** The cell compiler reaches `#private` fields through symbols whose names start so. */
export function isPrivateKey(key: FieldKey): boolean {
  return typeof key === 'symbol' && Symbol.keyFor(key)?.startsWith('#') === true;
}

const privateKeysByPrototype = new WeakMap<object, FieldKey[]>();

function privateKeysFrom(prototype: object | null): FieldKey[] {
  if (prototype === null) return [];
  let keys = privateKeysByPrototype.get(prototype);
  if (!keys) {
    keys = [...privateKeysFrom(Object.getPrototypeOf(prototype)), ...Reflect.ownKeys(prototype).filter(isPrivateKey)];
    privateKeysByPrototype.set(prototype, keys);
  }
  return keys;
}

/** The keys through which an instance's `#private` fields are read. A class, or its prototype, has none. */
export function privateKeysOf(value: object): FieldKey[] {
  const isInstance = typeof value !== 'function' && !Object.hasOwn(value, 'constructor');
  return isInstance ? privateKeysFrom(Object.getPrototypeOf(value)) : [];
}

/** The keys of an instance's data: its own enumerable ones, then its `#private` fields. */
export function fieldKeysOf(instance: object): FieldKey[] {
  const privateKeys = privateKeysOf(instance);
  return privateKeys.length > 0 ? [...Object.keys(instance), ...privateKeys] : Object.keys(instance);
}

/** Unlike assignment, it bypasses setters, `__proto__` among them. */
export function defineField(target: object, key: FieldKey, value: unknown): void {
  if (typeof key === 'string' && !(key in target)) (target as Record<string, unknown>)[key] = value;
  else
    Object.defineProperty(target, key, { value, writable: true, configurable: true, enumerable: !isPrivateKey(key) });
}
