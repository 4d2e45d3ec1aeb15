import { compressors } from 'hyparquet-compressors';
import { Unreadable } from '../../input/errors.ts';
import { Cursor } from './bit-packing.ts';

export type Decompress = (input: Uint8Array, size: number) => Uint8Array;

/** A page may have several gzip members. None can write past the size that the page declares. */
async function gzipCodec(): Promise<Decompress> {
  const { ZStream, zlibInflate, zlibInflateInit2, zlibInflateReset, Z_FINISH, Z_STREAM_END } = await import('pako');
  const GZIP_OR_ZLIB_WINDOW = 47;
  return (input, size) => {
    const output = new Uint8Array(size);
    const stream = Object.assign(new ZStream(), { input, avail_in: input.length, output, avail_out: size });
    zlibInflateInit2(stream, GZIP_OR_ZLIB_WINDOW);
    while (stream.avail_out > 0) {
      if (zlibInflate(stream, Z_FINISH) !== Z_STREAM_END) throw new Error('a page does not decompress');
      zlibInflateReset(stream);
    }
    return output;
  };
}

async function loadCodec(codec: string): Promise<Decompress> {
  if (codec === 'UNCOMPRESSED') return (input) => input;
  if (codec === 'GZIP') return gzipCodec();
  const decompress = compressors[codec as keyof typeof compressors];
  if (!decompress)
    throw new Unreadable(`is compressed with ${codec}, which is not supported. Export it again with Snappy.`);
  if (codec !== 'SNAPPY') return decompress;
  // The library trusts the length that the data starts with, and would pad a shorter page with an earlier one's bytes.
  return (input, size) => (new Cursor(input).varint() === size ? decompress(input, size) : new Uint8Array(0));
}

export async function decompressorFor(codec: string): Promise<Decompress> {
  const decompress = await loadCodec(codec);
  return (input, size) => {
    const output = size === 0 ? new Uint8Array(0) : decompress(input, size);
    if (output.length !== size) throw new Error('a page does not have the size that it declares');
    return output;
  };
}
