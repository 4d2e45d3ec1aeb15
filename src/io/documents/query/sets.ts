import { keyOf } from '../documents.ts';

/** The first of each group of equal values. */
export function unique<T>(values: T[]): T[] {
  const seen = new Set<string>();
  return values.filter((value) => seen.size < seen.add(keyOf(value)).size);
}

/** Tests in constant time whether a value equals one of `values`. */
export function memberOf(values: unknown[]): (value: unknown) => boolean {
  const keys = new Set(values.map(keyOf));
  return (value) => keys.has(keyOf(value));
}

/** Items by value, in the order in which they were added. */
export class Multimap<T> {
  private readonly entries = new Map<string, { value: unknown; items: T[] }>();

  add(value: unknown, item: T): void {
    const key = keyOf(value);
    const entry = this.entries.get(key);
    if (entry) entry.items.push(item);
    else this.entries.set(key, { value, items: [item] });
  }

  get(value: unknown): T[] {
    return this.entries.get(keyOf(value))?.items ?? [];
  }

  groups(): { value: unknown; items: T[] }[] {
    return [...this.entries.values()];
  }
}
