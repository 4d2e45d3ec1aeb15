import { fieldsOf } from './data-types.ts';
import type { DataType } from './types.ts';

/**
 * What Spark's schemas say of a column beyond its type. The engine computes without it, since any column can hold nulls.
 * It is only worked out for Python to print.
 */
export interface Annotations {
  isNullable: boolean;
  /** Of an array's element, a map's key and value, or a struct's fields. Of a part that is left out, nothing is known. */
  parts: Annotations[];
  /** A field's metadata, as JSON. */
  metadata?: string;
}

export const NULLABLE: Annotations = { isNullable: true, parts: [] };
export const NOT_NULL: Annotations = { isNullable: false, parts: [] };

/** The types that `parts` is about. */
export function partTypesOf(type: DataType): DataType[] {
  if (type.kind === 'array') return [type.element];
  return type.kind === 'map' ? [type.key, type.value] : fieldsOf(type).map((field) => field.type);
}

export function partOf({ parts }: Annotations, position: number): Annotations {
  return parts[position] ?? NULLABLE;
}

/** What holds of a value that may be any of these. It has no metadata. */
export function anyOf(choices: readonly Annotations[]): Annotations {
  const width = choices.reduce((most, { parts }) => Math.max(most, parts.length), 0);
  return {
    isNullable: choices.some(({ isNullable }) => isNullable),
    parts: Array.from({ length: width }, (_, i) => ({
      ...partOf(choices[0], i),
      ...anyOf(choices.map((choice) => partOf(choice, i))),
    })),
  };
}
