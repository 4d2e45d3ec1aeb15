import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatCount } from '../../engine/core/common/format.ts';
import type { Document } from './backend.ts';
import { checkDepth, isInt32 } from './documents.ts';
import { extendedTypeOf, TEXT_FORMS } from './extended-json.ts';

const MAX_DOCUMENT_BYTES = 16 * 2 ** 20;

function utf8Length(text: string): number {
  // A stream checks a million short names a second, for which a loop is several times as fast as a pattern.
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return new TextEncoder().encode(text).length;
  return text.length;
}

/** The size of a value in BSON, without its type and name. */
function sizeOf(value: unknown, depth: number): number {
  checkDepth(depth);
  if (value === null || value === undefined) return 0;
  if (typeof value === 'boolean') return 1;
  if (typeof value === 'string') return utf8Length(value) + 5;
  if (typeof value !== 'object' || value instanceof Date) return isInt32(value) ? 4 : 8;
  if (value instanceof Uint8Array) return value.length + 5;
  if (value instanceof RegExp) return utf8Length(value.source) + value.flags.length + 2;
  let size = 5;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) size += String(i).length + 2 + sizeOf(value[i], depth + 1);
    return size;
  }
  const object = value as Document;
  const type = extendedTypeOf(object);
  if (type && TEXT_FORMS[type]) return TEXT_FORMS[type].bytes;
  for (const name in object) size += utf8Length(name) + 2 + sizeOf(object[name], depth + 1);
  return size;
}

/** Refuses a document that is too large or too deep for MongoDB. */
export function checkLimits(document: Document): void {
  const size = sizeOf(document, 0);
  if (size < MAX_DOCUMENT_BYTES) return;
  throw new KindlingError(
    `A document would take ${formatCount(size)} bytes, and must stay under 16 MB ` +
      `(${formatCount(MAX_DOCUMENT_BYTES)} bytes). Split it into several, or keep the data in a saved table.`,
  );
}
