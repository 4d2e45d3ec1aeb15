import { compareNumbers, compareText } from '../../data/columns/compare.ts';
import { elementType, holdsKind } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';

export type Comparator = (a: Value, b: Value) => number;

export function isOrderable(type: DataType): boolean {
  return !holdsKind(type, 'map') && !holdsKind(type, 'object') && !holdsKind(type, 'calendar_interval');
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
export function nonNullComparator(type: DataType): Comparator {
  if (type.kind === 'string') return compareText as Comparator;
  if (type.kind === 'binary') return compareLists(() => compareNumbers as Comparator) as Comparator;
  if (type.kind === 'struct') {
    const fields = type.fields.map((field) => comparator(field.type));
    return compareLists((position) => fields[position]) as Comparator;
  }
  if (type.kind !== 'array') return compareNumbers as Comparator;
  const elements = comparator(elementType(type));
  return compareLists(() => elements) as Comparator;
}

export function comparator(type: DataType, descending = false, nullsFirst = !descending): Comparator {
  return sortComparator(nonNullComparator(type), { descending, nullsFirst });
}

/** Gives an ascending order of non-null values a direction, and a position for nulls. */
export function sortComparator<T>(
  compare: (a: T, b: T) => number,
  { descending, nullsFirst }: { descending: boolean; nullsFirst: boolean },
): (a: T | null, b: T | null) => number {
  return (a, b) => {
    if (a === null || b === null) return (Number(b === null) - Number(a === null)) * (nullsFirst ? 1 : -1);
    return descending ? compare(b, a) : compare(a, b);
  };
}

/** A key for a Set or a Map that is identical for equal values, arrays included. */
export function lookupKey(value: Value): unknown {
  if (value instanceof Uint8Array) return `<${value.join(',')}>`;
  if (!Array.isArray(value)) return value;
  const parts = value.map((part: Value) => (typeof part === 'string' ? JSON.stringify(part) : String(lookupKey(part))));
  return `[${parts.join(',')}]`;
}
