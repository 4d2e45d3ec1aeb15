import { hex } from '@scure/base';

export function toHex(bytes: Uint8Array): string {
  return hex.encode(bytes).toUpperCase();
}

/** An odd digit at the start is a byte of its own. */
export function fromHex(digits: string): Uint8Array | undefined {
  return /^[\da-f]*$/i.test(digits) ? hex.decode(digits.length % 2 === 1 ? `0${digits}` : digits) : undefined;
}

/** As Spark's `show` writes binary: `[4B 0A]`. */
export function bytesText(bytes: Uint8Array): string {
  return `[${toHex(bytes).replace(/..(?!$)/g, '$& ')}]`;
}
