import { bytesOf } from '../values/built-in-objects.ts';
import type { FieldKey } from '../values/classes.ts';
import { itemsOf, propertyKeysOf } from './contents.ts';
import type { Descriptor } from './unit.ts';

/** What one object held at some moment. Objects inside it have snapshots of their own. */
export interface Snapshot {
  /** Elements, entries, bytes or a date's time. */
  items: ArrayLike<unknown>;
  /** Key, value, key, value. A getter stands for its value, and is not called. */
  properties: unknown[];
  /** Whether a `for...in` loop sees just these properties, which is much the fastest way to compare them. */
  isPlain: boolean;
}

const NO_ITEMS: never[] = [];

function currentItems(value: object): ArrayLike<unknown> {
  if (value instanceof Date) return [value.getTime()];
  if (!(value instanceof ArrayBuffer || ArrayBuffer.isView(value))) return itemsOf(value);
  const bytes = bytesOf(value);
  return bytes.length % 4 === 0 ? new Int32Array(bytes.buffer) : bytes;
}

function currentProperties(value: object): Omit<Snapshot, 'items'> {
  const properties: unknown[] = [];
  let isPlain = typeof value !== 'function';
  for (const key of propertyKeysOf(value)) {
    const property: Descriptor = Object.getOwnPropertyDescriptor(value, key)!;
    isPlain &&= typeof key === 'string' && property.enumerable === true && 'value' in property;
    properties.push(key, property.get ?? property.value);
  }
  return { properties, isPlain };
}

export function snapshotOf(value: object): Snapshot {
  const { properties, isPlain } = currentProperties(value);
  const hasItems = Object.prototype.toString.call(value) !== '[object Object]';
  const items = hasItems ? (currentItems(value) as unknown[]).slice() : NO_ITEMS;
  return { items, properties, isPlain: isPlain && !hasItems };
}

function sameItems(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !Object.is(a[i], b[i])) return false;
  return true;
}

/** Separate from `sameItems`, so that this loop only ever sees one type and runs at the speed of memory. */
function sameWords(a: Int32Array, b: Int32Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** Avoids listing the keys of a large lookup table again after every task. */
function sameEntries(collection: Map<unknown, unknown> | Set<unknown>, items: ArrayLike<unknown>): boolean {
  const isMap = collection instanceof Map;
  let i = 0;
  let isSame = true;
  (isMap ? Map : Set).prototype.forEach.call(collection, (item: unknown, key: unknown) => {
    isSame &&= Object.is(key, items[i++]) && (!isMap || Object.is(item, items[i++]));
  });
  return isSame && i === items.length;
}

function samePlainProperties(value: Record<string, unknown>, properties: unknown[]): boolean {
  let i = 0;
  for (const key in value) {
    if (key !== properties[i] || !Object.is(value[key], properties[i + 1])) return false;
    i += 2;
  }
  return i === properties.length;
}

export function hasSameItems(value: object, { items }: Snapshot): boolean {
  if (items === NO_ITEMS) return true;
  if (items.length > 0 && (value instanceof Map || value instanceof Set)) return sameEntries(value, items);
  const current = currentItems(value);
  return items instanceof Int32Array ? sameWords(items, current as Int32Array) : sameItems(items, current);
}

export function isUnchanged(value: object, snapshot: Snapshot): boolean {
  if (snapshot.isPlain && samePlainProperties(value as Record<string, unknown>, snapshot.properties)) return true;
  // Listing the keys of each short array would cost several times as much as all the rest.
  if (Array.isArray(value) && value.length > 0 && snapshot.properties.length === 0)
    return sameItems(snapshot.items, value);
  return hasSameItems(value, snapshot) && sameItems(snapshot.properties, currentProperties(value).properties);
}

export function propertiesOf({ properties }: Pick<Snapshot, 'properties'>): Map<FieldKey, unknown> {
  const byKey = new Map<FieldKey, unknown>();
  for (let i = 0; i < properties.length; i += 2) byKey.set(properties[i] as FieldKey, properties[i + 1]);
  return byKey;
}

/** The properties that were added, removed or set, each with what it was before. */
export function changedProperties(value: object, snapshot: Snapshot): [key: FieldKey, before: unknown][] {
  const [before, now] = [propertiesOf(snapshot), propertiesOf(currentProperties(value))];
  return [...new Set([...before.keys(), ...now.keys()])]
    .filter((key) => before.has(key) !== now.has(key) || !Object.is(before.get(key), now.get(key)))
    .map((key) => [key, before.get(key)]);
}
