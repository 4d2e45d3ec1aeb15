import { elementType, holdsKind } from '../../columns/data-types.ts';
import type { DataType } from '../../columns/types.ts';
import type { Long, Value } from '../../columns/values.ts';

export type Comparator = (a: Value, b: Value) => number;

export function isOrderable(type: DataType): boolean {
  return !holdsKind(type, 'map') && !holdsKind(type, 'object');
}

/** UTF-16 puts surrogates before the last few thousand characters, and code points put them after. */
function codePointRank(unit: number): number {
  if (unit < 0xd800) return unit;
  return unit < 0xe000 ? unit + 0x2000 : unit - 0x800;
}

export function compareText(a: string, b: string): number {
  for (let i = 0, shared = Math.min(a.length, b.length); i < shared; i++) {
    if (a.charCodeAt(i) !== b.charCodeAt(i)) return codePointRank(a.charCodeAt(i)) - codePointRank(b.charCodeAt(i));
  }
  return a.length - b.length;
}

/** NaN equals itself and is greater than every other number. */
export function compareNumbers(a: Long, b: Long): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return Number(a !== a) - Number(b !== b);
}

function compareLists(comparatorAt: (position: number) => Comparator): (a: Value[], b: Value[]) => number {
  return (a, b) => {
    for (let i = 0, shared = Math.min(a.length, b.length); i < shared; i++) {
      const order = comparatorAt(i)(a[i], b[i]);
      if (order !== 0) return order;
    }
    return a.length - b.length;
  };
}

/** Spark's order of values that are not null. */
export function presentComparator(type: DataType): Comparator {
  if (type.kind === 'string') return compareText as Comparator;
  if (type.kind === 'struct') {
    const fields = type.fields.map((field) => comparator(field.type));
    return compareLists((position) => fields[position]) as Comparator;
  }
  if (type.kind !== 'array') return compareNumbers as Comparator;
  const elements = comparator(elementType(type));
  return compareLists(() => elements) as Comparator;
}

export function comparator(type: DataType, descending = false, nullsFirst = !descending): Comparator {
  const compare = presentComparator(type);
  return (a, b) => {
    if (a === null || b === null) return (Number(b === null) - Number(a === null)) * (nullsFirst ? 1 : -1);
    return descending ? compare(b, a) : compare(a, b);
  };
}

/** Something that a Set or a Map takes as the same for equal values. */
export function lookupKey(value: Value): unknown {
  if (!Array.isArray(value)) return value;
  const parts = value.map((part: Value) => (typeof part === 'string' ? JSON.stringify(part) : String(lookupKey(part))));
  return `[${parts.join(',')}]`;
}
