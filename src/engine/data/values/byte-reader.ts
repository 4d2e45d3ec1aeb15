/** From here on, a call to the platform's decoder beats a loop. */
const MIN_NATIVE_DECODE_LENGTH = 256;

/** Few enough to pass as arguments. */
const MAX_CHAR_CODE_ARGUMENTS = 4096;

const { fromCharCode } = String;
const decoder = new TextDecoder();
const floatValue = new Float64Array(1);
const floatBytes = new Uint8Array(floatValue.buffer);

/** An array of each short length, to gather a text's characters in. */
const unitLists: (number[] | undefined)[] = Array.from({ length: MIN_NATIVE_DECODE_LENGTH });

function unitList(length: number): number[] {
  return (unitLists[length] ??= Array.from({ length }, () => 0));
}

/** Reads what `ByteWriter` wrote. */
export class ByteReader {
  /** The offset of the next value. */
  position = 0;

  constructor(protected readonly bytes: Uint8Array) {}

  protected count(): number {
    let byte = this.bytes[this.position++];
    let value = byte & 0x7f;
    for (let shift = 7; byte >= 0x80; shift += 7) {
      byte = this.bytes[this.position++];
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }

  protected uint16(): number {
    const { bytes, position } = this;
    this.position = position + 2;
    return bytes[position] | (bytes[position + 1] << 8);
  }

  protected int32(): number {
    const { bytes, position } = this;
    this.position = position + 4;
    return bytes[position] | (bytes[position + 1] << 8) | (bytes[position + 2] << 16) | (bytes[position + 3] << 24);
  }

  protected float64(): number {
    const { bytes, position } = this;
    for (let i = 0; i < 8; i++) floatBytes[i] = bytes[position + i];
    this.position = position + 8;
    return floatValue[0];
  }

  /** A copy, which is never in shared memory. */
  protected raw(length: number): Uint8Array<ArrayBuffer> {
    return this.bytes.slice(this.position, (this.position += length));
  }

  protected ascii(): string {
    const length = this.count();
    if (length >= MIN_NATIVE_DECODE_LENGTH) return decoder.decode(this.raw(length));
    const { bytes, position } = this;
    const units = unitList(length);
    for (let i = 0; i < length; i++) units[i] = bytes[position + i];
    this.position = position + length;
    return fromCharCode(...units);
  }

  protected text(): string {
    let text = '';
    for (let left = this.count(); left > 0; left -= MAX_CHAR_CODE_ARGUMENTS) {
      const length = Math.min(left, MAX_CHAR_CODE_ARGUMENTS);
      const units = length < MIN_NATIVE_DECODE_LENGTH ? unitList(length) : [];
      for (let i = 0; i < length; i++) units[i] = this.count();
      text += fromCharCode(...units);
    }
    return text;
  }
}
