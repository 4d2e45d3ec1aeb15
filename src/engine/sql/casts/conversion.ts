import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';

/** Gives undefined for a value that does not convert. It is never given null. */
export type Convert = (value: never) => Value | undefined;

export interface Conversion {
  convert: Convert;
  /** Whether some values do not convert, which limits how the optimizer may move the cast. */
  mayFail: boolean;
}

/** The casts of one family of types. Gives undefined for a pair of types that it does not cover. */
export type CastRule = (from: DataType, to: DataType) => Conversion | undefined;

export function safe(convert: Convert): Conversion {
  return { convert, mayFail: false };
}

export function checked(convert: Convert): Conversion {
  return { convert, mayFail: true };
}

export const UNCHANGED = safe((value) => value);

/** Without the spaces and control characters at its ends, which casts from text ignore. */
export function trimmed(text: string): string {
  const isBlank = (at: number): boolean => text.charCodeAt(at) <= 0x20 || text.charCodeAt(at) === 0x7f;
  let [start, end] = [0, text.length];
  while (start < end && isBlank(start)) start++;
  while (end > start && isBlank(end - 1)) end--;
  return text.slice(start, end);
}
