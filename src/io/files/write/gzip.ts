// Browsers read only the first member of a gzip file. So the pieces are compressed apart, each ending on a byte boundary
// with no final block, and joined into one member, as pigz does.
import { buf as crc32 } from 'crc-32';

/** The CRC-32 and the length of some bytes before compression. */
export interface Checksum {
  crc: number;
  size: number;
}

export const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);

/** The empty stored block with which every piece ends. */
const PIECE_END = [0, 0, 0xff, 0xff];
const FINAL_BLOCK = [3, 0];
export const GZIP_TRAILER_BYTES = FINAL_BLOCK.length + 8;

/** About twice as fast as zlib's default of 6, for files a few percent larger. */
const LEVEL = 4;
const POLYNOMIAL = 0xedb88320;

/** Gives `emit` the compressed form of `chunks`. */
export async function deflatePiece(
  chunks: Iterable<Uint8Array>,
  emit: (compressed: Uint8Array<ArrayBuffer>) => void,
): Promise<Checksum> {
  const { Deflate, Z_SYNC_FLUSH } = await import('pako');
  const deflate = new Deflate({ raw: true, level: LEVEL, chunkSize: 2 ** 16 });
  deflate.onData = emit;
  const checksum = { crc: 0, size: 0 };
  for (const chunk of chunks) {
    checksum.crc = crc32(chunk, checksum.crc);
    checksum.size += chunk.length;
    deflate.push(chunk);
  }
  deflate.push(new Uint8Array(0), Z_SYNC_FLUSH);
  return checksum;
}

/** Multiplies polynomials modulo CRC-32's. The highest bit is the constant term. */
function multiply(a: number, b: number): number {
  let product = 0;
  for (; a !== 0; a <<= 1) {
    if (a & 0x80000000) product ^= b;
    b = b & 1 ? (b >>> 1) ^ POLYNOMIAL : b >>> 1;
  }
  return product;
}

/** The checksum of two runs of bytes, one after the other: the first CRC times x^(8 * the second length), plus the second. */
export function joinChecksums(first: Checksum, second: Checksum): Checksum {
  let { crc } = first;
  let power = 1 << (31 - 8);
  for (let length = second.size; length > 0; length = Math.floor(length / 2)) {
    if (length % 2 === 1) crc = multiply(power, crc);
    power = multiply(power, power);
  }
  return { crc: crc ^ second.crc, size: first.size + second.size };
}

export function gzipTrailer({ crc, size }: Checksum): Uint8Array<ArrayBuffer> {
  const trailer = new Uint8Array(GZIP_TRAILER_BYTES);
  trailer.set(FINAL_BLOCK);
  const view = new DataView(trailer.buffer, FINAL_BLOCK.length);
  view.setInt32(0, crc, true);
  view.setUint32(4, size % 2 ** 32, true);
  return trailer;
}

/** The checksum at the `end` of a gzip file, if further pieces can take the place of its trailer. */
export function checksumToContinue(end: Uint8Array): Checksum | undefined {
  const ending = [...PIECE_END, ...FINAL_BLOCK];
  const last = end.slice(-PIECE_END.length - GZIP_TRAILER_BYTES);
  if (!ending.every((byte, i) => last[i] === byte)) return undefined;
  const view = new DataView(last.buffer, ending.length);
  return { crc: view.getInt32(0, true), size: view.getUint32(4, true) };
}
