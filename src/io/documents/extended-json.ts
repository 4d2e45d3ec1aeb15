// Cells see plain data, so BSON's other types are objects to them, spelled as in MongoDB's Extended JSON.
import type { Document } from './backend.ts';

const EXTENDED_TYPES = new Set([
  '$oid',
  '$uuid',
  '$numberDecimal',
  '$numberDouble',
  '$binary',
  '$timestamp',
  '$regularExpression',
  '$code',
  '$minKey',
  '$maxKey',
]);

/** The key that marks an object as one of those types, if it is one. */
export function extendedTypeOf(object: Document): string | undefined {
  for (const key in object) return EXTENDED_TYPES.has(key) ? key : undefined;
  return undefined;
}

/** The types that the embedded store has too, with the form of their text. */
export const TEXT_FORMS: Record<string, { pattern: RegExp; expected: string; bytes: number } | undefined> = {
  $oid: { pattern: /^[\da-f]{24}$/i, expected: '24 hexadecimal digits', bytes: 12 },
  $uuid: {
    pattern: /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i,
    expected: 'hexadecimal digits in groups of 8-4-4-4-12',
    bytes: 21,
  },
};
