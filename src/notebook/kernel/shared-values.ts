// The values that TypeScript's cells and Python's give each other. `_kindling/notebook/sharing.py` is the other end.
import { Column } from '../../api/dataframe/column/column.ts';
import { DataFrame } from '../../api/dataframe/dataframe.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { Binding } from '../typescript/bindings.ts';

const MAX_VALUES = 1_000_000;
const MAX_DEPTH = 100;

export const WHAT_IS_SHARED =
  'The languages share DataFrames, columns and plain data, such as numbers, text and lists.';

function isPlainData(root: unknown): boolean {
  let room = MAX_VALUES;
  function check(value: unknown, depth: number): boolean {
    if (--room < 0 || depth > MAX_DEPTH) return false;
    if (Object(value) !== value) return typeof value !== 'symbol';
    if (value instanceof Date) return !Number.isNaN(value.getTime());
    if (ArrayBuffer.isView(value)) return !(value instanceof DataView);
    if (value instanceof Map && [...value.keys()].some((key) => Object(key) === key)) return false;
    const isRecord = [Object.prototype, null].includes(Object.getPrototypeOf(value));
    if (isRecord && Object.getOwnPropertySymbols(value).length > 0) return false;
    const parts: unknown = value instanceof Map ? [...value.values()] : isRecord ? Object.values(value!) : value;
    return Array.isArray(parts) && parts.every((part) => check(part, depth + 1));
  }
  return check(root, 0);
}

/** A value as Python is to take it, or undefined if it cannot. */
export function forPython(value: unknown): [kind: 'frame' | 'column' | 'data', value: unknown] | undefined {
  if (value instanceof DataFrame) return ['frame', value];
  if (value instanceof Column) return ['column', value];
  return isPlainData(value) ? ['data', value] : undefined;
}

/** A change to the copy would reach no other cell, so it is refused. */
function frozen(value: unknown): unknown {
  const isData = Array.isArray(value) || (Object(value) === value && Object.getPrototypeOf(value) === Object.prototype);
  if (value instanceof Map) value.forEach(frozen);
  if (isData) Object.values(Object.freeze(value as object)).forEach(frozen);
  return value;
}

/** If Python's value is not shared, `value` says what stands in the way, or is null if there is no value. */
export function bindingFromPython(name: string, isShared: boolean, value: unknown): Binding {
  const refuse = (message: string) => (): never => {
    throw new KindlingError(`"${name}" is a variable of Python's${message}`);
  };
  const write = refuse(', which TypeScript can only read. Declare one of your own, with const or let.');
  if (isShared) {
    const copy = frozen(value);
    return new Binding(() => copy, write);
  }
  const why = typeof value === 'string' ? `, and is or holds ${value}. ${WHAT_IS_SHARED}` : ', and has been deleted.';
  return new Binding(refuse(why), write);
}
