// The character sets of Spark's `encode` and `decode`.
import { KindlingError } from '../../core/common/errors.ts';

/** Each gives undefined for what the set cannot hold. */
interface Charset {
  encode(text: string): Uint8Array | undefined;
  decode(bytes: Uint8Array): string | undefined;
}

const encoder = new TextEncoder();

export function utf8Bytes(text: string): Uint8Array {
  return encoder.encode(text);
}

function strictDecoder(label: string): Charset['decode'] {
  const decoder = new TextDecoder(label, { fatal: true, ignoreBOM: true });
  return (bytes) => {
    try {
      return decoder.decode(bytes);
    } catch {
      return undefined;
    }
  };
}

export const validUtf8 = strictDecoder('utf-8');

/** One character for each byte. The platform's decoder of that name is really Windows-1252. */
export function latin1Text(bytes: Uint8Array): string {
  let text = '';
  for (const byte of bytes) text += String.fromCharCode(byte);
  return text;
}

export function latin1Bytes(text: string): Uint8Array {
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

function singleByte(outside: RegExp): Charset {
  const within = (text: string): string | undefined => (outside.test(text) ? undefined : text);
  return {
    encode: (text) => (outside.test(text) ? undefined : latin1Bytes(text)),
    decode: (bytes) => within(latin1Text(bytes)),
  };
}

function utf16Bytes(text: string, isLittleEndian: boolean): Uint8Array {
  const view = new DataView(new ArrayBuffer(2 * text.length));
  for (let i = 0; i < text.length; i++) view.setUint16(2 * i, text.charCodeAt(i), isLittleEndian);
  return new Uint8Array(view.buffer);
}

const fromLittleEndian = strictDecoder('utf-16le');
const fromBigEndian = strictDecoder('utf-16be');
const withoutMark = (text: string | undefined): string | undefined => text?.replace(/^\uFEFF/, '');
const marksLittleEndian = (bytes: Uint8Array): boolean => bytes[0] === 0xff && bytes[1] === 0xfe;

const UTF_32: Charset = {
  encode(text) {
    const codes = Array.from(text, (character) => character.codePointAt(0)!);
    const view = new DataView(new ArrayBuffer(4 * codes.length));
    codes.forEach((code, i) => view.setUint32(4 * i, code));
    return new Uint8Array(view.buffer);
  },
  decode(bytes) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const codes = Array.from({ length: bytes.length >> 2 }, (_, i) => view.getUint32(4 * i, marksLittleEndian(bytes)));
    if (bytes.length % 4 !== 0 || codes.some((code) => code > 0x10ffff)) return undefined;
    return withoutMark(codes.map((code) => String.fromCodePoint(code)).join(''));
  },
};

const CHARSETS = new Map<string, Charset>([
  ['utf-8', { encode: utf8Bytes, decode: validUtf8 }],
  ['us-ascii', singleByte(/[\x80-\uffff]/)],
  ['iso-8859-1', singleByte(/[\u0100-\uffff]/)],
  ['utf-16be', { encode: (text) => utf16Bytes(text, false), decode: fromBigEndian }],
  ['utf-16le', { encode: (text) => utf16Bytes(text, true), decode: fromLittleEndian }],
  [
    'utf-16',
    {
      encode: (text) => utf16Bytes(text && `\uFEFF${text}`, false),
      decode: (bytes) => withoutMark((marksLittleEndian(bytes) ? fromLittleEndian : fromBigEndian)(bytes)),
    },
  ],
  ['utf-32', UTF_32],
]);

export function charsetNamed(name: string): Charset {
  const charset = CHARSETS.get(name.toLowerCase());
  if (charset) return charset;
  throw new KindlingError(`There is no character set '${name}'. There are ${[...CHARSETS.keys()].join(', ')}.`);
}
