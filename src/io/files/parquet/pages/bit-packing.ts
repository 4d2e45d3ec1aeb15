// Parquet's packed integers. Reading past a page throws, or gives zeros that the caller's checks have ruled out.

/** A position in a page. */
export class Cursor {
  readonly view: DataView;
  position = 0;

  constructor(readonly bytes: Uint8Array) {
    this.view = viewOf(bytes);
  }

  take(length: number): Uint8Array {
    if (!(length >= 0 && this.position + length <= this.bytes.length)) throw new Error('a page is cut short');
    return this.bytes.subarray(this.position, (this.position += length));
  }

  rest(): Uint8Array {
    return this.take(this.bytes.length - this.position);
  }

  /** Bytes that follow their length. */
  takePrefixed(): Uint8Array {
    return this.take(viewOf(this.take(4)).getInt32(0, true));
  }

  varint(): number {
    for (let value = 0, scale = 1; scale < 2 ** 35; scale *= 128) {
      const byte = this.view.getUint8(this.position++);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new Error('a count is too large');
  }

  /** A signed 64-bit integer, as its low and high words. */
  zigzag(): [low: number, high: number] {
    let [low, high] = [0, 0];
    for (let shift = 0; shift < 70; shift += 7) {
      const byte = this.view.getUint8(this.position++);
      if (shift < 32) low |= (byte & 127) << shift;
      if (shift >= 28) high |= shift === 28 ? (byte & 127) >>> 4 : (byte & 127) << (shift - 32);
      if (byte < 128) return [((low >>> 1) | (high << 31)) ^ -(low & 1), (high >>> 1) ^ -(low & 1)];
    }
    throw new Error('a number is too large');
  }
}

export function viewOf({ buffer, byteOffset, byteLength }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

/** The `width` bits, up to 32, that start at `bit` after the byte `start`. */
export function bitsAt(bytes: Uint8Array, start: number, bit: number, width: number): number {
  const at = start + Math.floor(bit / 8);
  const shift = bit & 7;
  let word = (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> shift;
  if (shift + width > 32) word |= bytes[at + 4] << (32 - shift);
  return width === 32 ? word | 0 : word & ~(-1 << width);
}

/** With its shift within a byte, a value of this many bits still lies in one word. */
const MAX_SINGLE_WORD_BITS = 25;

function unpack({ bytes, view, position }: Cursor, width: number, target: Int32Array, from: number, to: number): void {
  const bits = (to - from) * width;
  if (width > MAX_SINGLE_WORD_BITS || bits >= 2 ** 31 || position + bits / 8 + 4 > bytes.length) {
    for (let i = from; i < to; i++) target[i] = bitsAt(bytes, position, (i - from) * width, width);
    return;
  }
  unpackWords(view, position | 0, width | 0, target, from | 0, to | 0);
}

function unpackWords(view: DataView, start: number, width: number, target: Int32Array, from: number, to: number): void {
  const mask = (1 << width) - 1;
  for (let i = from, bit = 0; i < to; i++, bit += width)
    target[i] = (view.getInt32(start + (bit >> 3), true) >> (bit & 7)) & mask;
}

/** Decodes the hybrid of runs and bit-packing that levels, dictionary indices and some booleans use. */
export function decodeHybrid(bytes: Uint8Array, width: number, count: number): Int32Array {
  if (width > 32) throw new Error(`values cannot have ${width} bits`);
  const values = new Int32Array(count);
  const cursor = new Cursor(bytes);
  for (let done = 0; done < count && width > 0;) {
    const header = cursor.varint();
    const isPacked = header % 2 === 1;
    const end = Math.min(count, done + Math.floor(header / 2) * (isPacked ? 8 : 1));
    // Some writers leave out the padding of the last group.
    const length = Math.ceil((isPacked ? (end - done) * width : width) / 8);
    if (cursor.position + length > bytes.length) throw new Error('a page is cut short');
    if (isPacked) unpack(cursor, width, values, done, end);
    else values.fill(bitsAt(bytes, cursor.position, 0, width), done, end);
    cursor.position += length;
    done = end;
  }
  return values;
}

/** Whether the hybrid encoding starts with a run of `count` times `value`, as the levels of a column without nulls do. */
export function isOneRun(bytes: Uint8Array, value: number, count: number): boolean {
  const cursor = new Cursor(bytes);
  const header = cursor.varint();
  return header % 2 === 0 && header / 2 >= count && bytes[cursor.position] === value;
}

/** The deprecated encoding of levels, which packs from the highest bit. */
export function decodeLegacyLevels(cursor: Cursor, width: number, count: number): Int32Array {
  const bytes = cursor.take(Math.ceil((count * width) / 8));
  const levels = new Int32Array(count);
  for (let bit = 0; bit < count * width; bit++) {
    const i = Math.floor(bit / width);
    levels[i] = (levels[i] << 1) | ((bytes[Math.floor(bit / 8)] >> (7 - (bit & 7))) & 1);
  }
  return levels;
}

/** Decodes DELTA_BINARY_PACKED to integers of one or two words each. Sums wrap around, as the format demands. */
export function decodeDeltas(cursor: Cursor, count: number, words: 1 | 2): Int32Array {
  const [blockSize, miniblocks, total] = [cursor.varint(), cursor.varint(), cursor.varint()];
  const miniblockSize = blockSize / miniblocks;
  if (total !== count || !(miniblockSize > 0 && miniblockSize % 8 === 0))
    throw new Error('the header of its deltas is wrong');
  const { bytes } = cursor;
  const values = new Int32Array(count * words);
  let [low, high] = cursor.zigzag();
  if (count > 0) values.set([low, high].slice(0, words));
  for (let done = 1; done < count;) {
    const [leastLow, leastHigh] = cursor.zigzag();
    const widths = cursor.take(miniblocks);
    for (let miniblock = 0; miniblock < miniblocks && done < count; miniblock++) {
      const width = widths[miniblock];
      const start = cursor.position;
      const end = Math.min(count, done + miniblockSize);
      if (width > 64 || start + ((end - done) * width) / 8 > bytes.length) throw new Error('a page is cut short');
      const lowWidth = Math.min(width, 32);
      for (let bit = 0; done < end; done++, bit += width) {
        const sum = (low >>> 0) + (leastLow >>> 0) + (bitsAt(bytes, start, bit, lowWidth) >>> 0);
        low = sum | 0;
        values[done * words] = low;
        if (words === 1) continue;
        const deltaHigh = width > 32 ? bitsAt(bytes, start, bit + 32, width - 32) : 0;
        high = (high + leastHigh + deltaHigh + Math.floor(sum / 2 ** 32)) | 0;
        values[2 * done + 1] = high;
      }
      cursor.position = Math.min(bytes.length, start + (miniblockSize * width) / 8);
    }
  }
  return values;
}
