import { Cursor } from '../../api/db/cursor.ts';
import { SampleReport } from '../../api/graph/sample-report.ts';
import { DataFrameReader } from '../../api/read/reader.ts';
import { Accumulator, Broadcast, changeCountOf } from '../../api/shared-variables.ts';
import { Forecast } from '../../api/tuning/forecast-result.ts';
import { Study } from '../../api/tuning/study.ts';
import { GraphWriter } from '../../api/write/graph-writer.ts';
import { DataFrameWriter } from '../../api/write/writer.ts';
import { hasCopyableInstances } from '../../engine/data/closures/contents.ts';
import { originOf, providedNames, type FunctionTemplate } from '../../engine/data/closures/origin.ts';
import { copiedClasses } from '../../engine/data/closures/unit-copy.ts';
import { isPrivateKey, privateKeysOf } from '../../engine/data/values/classes.ts';

/**
 * - `readable`: all of its state is in its items, its properties and its hidden parts.
 * - `handle`: one of the API's values that never change, such as a DataFrame or a column.
 * - `constant`: one of JavaScript's that never change.
 * - `opaque`: it has state that cannot be read, as an iterator, a promise or a WeakMap does.
 */
export type ObjectKind = 'readable' | 'handle' | 'constant' | 'opaque';

const READABLE_API = [Accumulator, Broadcast, Study, Forecast, SampleReport];
const OPAQUE_API = [Cursor, DataFrameReader, DataFrameWriter, GraphWriter];
const CONSTANT_TAG = /^\[object (?:Intl\.|Temporal\.|(?:Blob|File|TextEncoder|Math|JSON|Number|String|Boolean)\])/;

export function kindOf(value: object): ObjectKind {
  if (providedNames.has(value)) return 'constant';
  if (typeof value === 'function') {
    if (originOf(value)) return 'readable';
    return value.name.startsWith('bound ') ? 'opaque' : 'constant';
  }
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype) return value === Math || value === JSON ? 'constant' : 'readable';
  const tag = Object.prototype.toString.call(value);
  if (tag.endsWith('Generator]')) return 'opaque';
  // An instance that was read from a table may have a copy of its class.
  if (hasCopyableInstances(prototype) || copiedClasses.has(prototype!) || '$plotCall' in value) return 'readable';
  if (READABLE_API.some((type) => value instanceof type)) return 'readable';
  if (OPAQUE_API.some((type) => value instanceof type)) return 'opaque';
  // Cells cannot import, so a class that is neither theirs nor the platform's, which all have tags, is the API's.
  if (tag === '[object Object]') return 'handle';
  return CONSTANT_TAG.test(tag) ? 'constant' : 'opaque';
}

export function templateOfFunction(value: object): FunctionTemplate | undefined {
  const origin = typeof value === 'function' ? originOf(value) : undefined;
  return origin && 'template' in origin ? origin.template() : undefined;
}

/** A variable may be unset, and a broadcast destroyed. */
function unlessMissing(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function hiddenPartsOfFunction(fn: object): unknown[] {
  const origin = originOf(fn)!;
  if ('owner' in origin) return [origin.owner];
  const { captures, outerNames, kind } = origin.template();
  return [
    ...(kind === 'function' ? [] : [Object.getPrototypeOf(fn), Reflect.get(fn, 'prototype')]),
    ...Reflect.ownKeys(fn).flatMap((key) => (isPrivateKey(key) ? [Reflect.get(fn, key) as unknown] : [])),
    ...captures.map(
      (name, index) => outerNames?.locals.includes(name) && unlessMissing(() => origin.readCapture(index)),
    ),
  ];
}

const NO_PARTS: unknown[] = [];

/** The state of a readable object that is not in its items or properties, such as private fields and local captures. */
export function hiddenPartsOf(value: object): unknown[] {
  if (typeof value === 'function') return hiddenPartsOfFunction(value);
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === Array.prototype) return NO_PARTS;
  if (value instanceof Accumulator) return [changeCountOf(value)];
  if (value instanceof Broadcast) return [unlessMissing(() => value.value)];
  if (value instanceof RegExp) return [value.lastIndex];
  const fields = privateKeysOf(value).map((key) => Reflect.get(value, key) as unknown);
  return isCellsPrototype(prototype) ? [prototype, ...fields] : fields;
}

/** Whether a cell made this prototype: for one of its classes, or to give to `Object.create`. */
function isCellsPrototype(prototype: unknown): boolean {
  if (prototype === null) return false;
  const owner: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return typeof owner !== 'function' || originOf(owner) !== undefined;
}
