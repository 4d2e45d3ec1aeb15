// Brings the values of a page, whatever their encoding, to one of two forms.
import { alpDecode } from 'hyparquet/src/alp.js';
import { Encodings } from 'hyparquet/src/constants.js';
import { Unreadable } from '../../input/errors.ts';
import type { Leaf } from '../footer/schema.ts';
import { Cursor, decodeDeltas, decodeHybrid } from './bit-packing.ts';

/**
 * Values as the file stores them. Those of a fixed width lie side by side, and a boolean takes a byte. Otherwise value i
 * is `bytes` from `starts[i]` up to `ends[i]`.
 */
export interface StoredValues {
  count: number;
  bytes: Uint8Array;
  starts?: Int32Array;
  ends?: Int32Array;
}

/** The limit for a page once it is decompressed, which lies outside the memory budget while a task reads it. */
export const MAX_PAGE_BYTES = 2 ** 30;

export function sliceValues(values: StoredValues, width: number, from: number, to: number): StoredValues {
  const { bytes, starts, ends } = values;
  if (!starts) return { count: to - from, bytes: bytes.subarray(from * width, to * width) };
  return { count: to - from, bytes, starts: starts.subarray(from, to), ends: ends!.subarray(from, to) };
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function plainArrays({ bytes, view, position }: Cursor, count: number): StoredValues {
  if (4 * count > bytes.length) throw new Error('a page is cut short');
  const [starts, ends] = [new Int32Array(count), new Int32Array(count)];
  for (let i = 0; i < count; i++) {
    const length = view.getInt32(position, true);
    starts[i] = position + 4;
    position += 4 + length;
    if (length < 0 || position > bytes.length) throw new Error('a page is cut short');
    ends[i] = position;
  }
  return { count, bytes, starts, ends };
}

function plainBooleans(cursor: Cursor, count: number): StoredValues {
  const bits = cursor.take(Math.ceil(count / 8));
  const bytes = new Uint8Array(count);
  for (let i = 0; i < count; i++) bytes[i] = (bits[i >> 3] >> (i & 7)) & 1;
  return { count, bytes };
}

function offsetsOf(lengths: Int32Array): Int32Array {
  const offsets = new Int32Array(lengths.length + 1);
  for (let i = 0, total = 0; i < lengths.length; i++) {
    total += lengths[i];
    if (lengths[i] < 0 || total > MAX_PAGE_BYTES) throw new Error('the length of a value is wrong');
    offsets[i + 1] = total;
  }
  return offsets;
}

function deltaLengthArrays(cursor: Cursor, count: number): Required<StoredValues> {
  const offsets = offsetsOf(decodeDeltas(cursor, count, 1));
  return { count, bytes: cursor.take(offsets[count]), starts: offsets.subarray(0, count), ends: offsets.subarray(1) };
}

/** Each value is a prefix of the one before, and a suffix of its own. */
function deltaArrays(cursor: Cursor, count: number, { physical, width }: Leaf): StoredValues {
  const prefixes = decodeDeltas(cursor, count, 1);
  const { bytes: suffixes, starts, ends } = deltaLengthArrays(cursor, count);
  const lengths = prefixes.map((prefix, i) => prefix + ends[i] - starts[i]);
  const isFixed = physical !== 'BYTE_ARRAY';
  if (
    prefixes.some(
      (prefix, i) => prefix < 0 || prefix > (i > 0 ? lengths[i - 1] : 0) || (isFixed && lengths[i] !== width),
    )
  )
    throw new Error('the length of a value is wrong');
  const offsets = offsetsOf(lengths);
  const bytes = new Uint8Array(offsets[count]);
  for (let i = 0, at = 0, previous = 0; i < count; previous = offsets[i++]) {
    for (let from = previous, end = previous + prefixes[i]; from < end; from++) bytes[at++] = bytes[from];
    for (let from = starts[i], end = ends[i]; from < end; from++) bytes[at++] = suffixes[from];
  }
  return isFixed ? { count, bytes } : { count, bytes, starts: offsets.subarray(0, count), ends: offsets.subarray(1) };
}

function joinStreams(cursor: Cursor, count: number, width: number): StoredValues {
  const streams = cursor.take(count * width);
  const bytes = new Uint8Array(streams.length);
  for (let stream = 0, from = 0; stream < width; stream++)
    for (let to = stream; to < bytes.length; to += width) bytes[to] = streams[from++];
  return { count, bytes };
}

export function decodePlain(cursor: Cursor, count: number, { physical, width }: Leaf): StoredValues {
  if (physical === 'BYTE_ARRAY') return plainArrays(cursor, count);
  return physical === 'BOOLEAN' ? plainBooleans(cursor, count) : { count, bytes: cursor.take(count * width) };
}

/** Gives the values, or their positions in the chunk's dictionary. */
export function decodeValues(cursor: Cursor, code: number, count: number, leaf: Leaf): StoredValues | Int32Array {
  const { physical, width } = leaf;
  const encoding: string = Encodings[code] ?? `number ${code}`;
  if (encoding === 'PLAIN' || count === 0) return decodePlain(cursor, count, leaf);
  if (encoding.endsWith('_DICTIONARY')) {
    const [bits] = cursor.take(1);
    return decodeHybrid(cursor.rest(), bits, count);
  }
  switch (`${encoding} ${physical}`) {
    case 'RLE BOOLEAN':
      return { count, bytes: new Uint8Array(decodeHybrid(cursor.takePrefixed(), 1, count)) };
    case 'DELTA_BINARY_PACKED INT32':
    case 'DELTA_BINARY_PACKED INT64':
      return { count, bytes: bytesOf(decodeDeltas(cursor, count, width === 4 ? 1 : 2)) };
    case 'DELTA_LENGTH_BYTE_ARRAY BYTE_ARRAY':
      return deltaLengthArrays(cursor, count);
    case 'DELTA_BYTE_ARRAY BYTE_ARRAY':
    case 'DELTA_BYTE_ARRAY FIXED_LEN_BYTE_ARRAY':
      return deltaArrays(cursor, count, leaf);
    case 'ALP FLOAT':
    case 'ALP DOUBLE': {
      const decoded = alpDecode({ view: cursor.view, offset: cursor.position }, count, physical);
      return decodePlain(new Cursor(bytesOf(decoded as ArrayBufferView)), count, leaf);
    }
  }
  if (encoding === 'BYTE_STREAM_SPLIT' && physical !== 'BYTE_ARRAY' && physical !== 'BOOLEAN')
    return joinStreams(cursor, count, width);
  throw new Unreadable(`has the encoding ${encoding}, which is not supported for ${physical}. Export it again.`);
}
