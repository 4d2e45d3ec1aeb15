import { notInEncoding, Unreadable } from './errors.ts';

export const TAB = 9;
export const LF = 10;
export const CR = 13;
export const SPACE = 32;
export const QUOTE = 34;
export const BACKSLASH = 92;

export const BYTE_ORDER_MARK_BYTES = 3;

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function decodeText(bytes: Uint8Array, start = 0, end = bytes.length): string {
  try {
    return utf8.decode(bytes.subarray(start, end));
  } catch {
    throw new Unreadable(notInEncoding('UTF-8'));
  }
}

export function byteOrderMarkLength(bytes: Uint8Array): number {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? BYTE_ORDER_MARK_BYTES : 0;
}

export function byteOrderMarkEncoding(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return byteOrderMarkLength(bytes) > 0 ? 'utf-8' : undefined;
}

/** The end of the line that contains `position`, before its line break. */
export function endOfLine(bytes: Uint8Array, position: number): number {
  while (position < bytes.length && bytes[position] !== LF && bytes[position] !== CR) position++;
  return position;
}

/** Steps over the LF, CR or CRLF at `position`. */
export function afterLineBreak(bytes: Uint8Array, position: number): number {
  if (position + 1 >= bytes.length) return bytes.length;
  return position + (bytes[position] === CR && bytes[position + 1] === LF ? 2 : 1);
}

export function countLineBreaks(bytes: Uint8Array, start: number, end: number): number {
  let breaks = 0;
  for (let i = start; i < end; i++) {
    if (bytes[i] === LF || (bytes[i] === CR && bytes[i + 1] !== LF)) breaks++;
  }
  return breaks;
}

export function isUtf8(bytes: Uint8Array, start: number, end: number): boolean {
  while (start < end && bytes[start] < 0x80) start++;
  try {
    if (start < end) decodeText(bytes, start, end);
    return true;
  } catch {
    return false;
  }
}
