import { KindlingError } from '../../core/common/errors.ts';
import type { Allocator } from '../../core/memory/heap.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import { Tag } from './tags.ts';

const INITIAL_CAPACITY = 64;
const MAX_BYTES = 2 ** 31 - 1;
const MAX_COUNT_BYTES = 5;
const MAX_UNIT_BYTES = 3;

/** From here on, a call to the platform's encoder beats a loop. */
const MIN_NATIVE_ENCODE_LENGTH = 96;

const encoder = new TextEncoder();
const floatValue = new Float64Array(1);
const floatBytes = new Uint8Array(floatValue.buffer);

/** A growing run of bytes: in shared memory if there is an allocator, and otherwise in a plain array. */
export class ByteWriter {
  position = 0;
  private bytes: Uint8Array = new Uint8Array(INITIAL_CAPACITY);
  private slice: Slice<'u8'> | undefined;

  constructor(private readonly allocator: Allocator | undefined) {}

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.position++] = value;
  }

  /** Seven bits in each byte. */
  count(value: number): void {
    this.reserve(MAX_COUNT_BYTES);
    for (; value >= 0x80; value >>>= 7) this.bytes[this.position++] = value | 0x80;
    this.bytes[this.position++] = value;
  }

  uint16(value: number): void {
    this.reserve(2);
    const { bytes, position } = this;
    bytes[position] = value;
    bytes[position + 1] = value >> 8;
    this.position = position + 2;
  }

  int32(value: number): void {
    this.reserve(4);
    const { bytes, position } = this;
    bytes[position] = value;
    bytes[position + 1] = value >> 8;
    bytes[position + 2] = value >> 16;
    bytes[position + 3] = value >> 24;
    this.position = position + 4;
  }

  float64(value: number): void {
    this.reserve(8);
    const { bytes, position } = this;
    // NaN has many bit patterns, and equal values must give equal bytes.
    floatValue[0] = Number.isNaN(value) ? NaN : value;
    for (let i = 0; i < 8; i++) bytes[position + i] = floatBytes[i];
    this.position = position + 8;
  }

  /** Writes the tag too, which depends on the characters. */
  text(text: string): void {
    const tagPosition = this.position;
    this.byte(Tag.ascii);
    this.count(text.length);
    if (text.length < MIN_NATIVE_ENCODE_LENGTH ? this.shortAscii(text) : this.longAscii(text)) return;
    this.reserve(text.length * MAX_UNIT_BYTES);
    this.bytes[tagPosition] = Tag.text;
    for (let i = 0; i < text.length; i++) this.count(text.charCodeAt(i));
  }

  raw(source: Uint8Array): void {
    this.reserve(source.length);
    this.bytes.set(source, this.position);
    this.position += source.length;
  }

  toSlice(): Slice<'u8'> {
    if (!this.slice) this.moveTo(this.position);
    return subslice(this.slice!, 0, this.position);
  }

  toBytes(): Uint8Array {
    return this.bytes.slice(0, this.position);
  }

  private shortAscii(text: string): boolean {
    const { length } = text;
    this.reserve(length);
    const { bytes, position } = this;
    let allBits = 0;
    for (let i = 0; i < length; i++) allBits |= bytes[position + i] = text.charCodeAt(i);
    if (allBits >= 0x80) return false;
    this.position = position + length;
    return true;
  }

  private longAscii(text: string): boolean {
    const encoded = encoder.encode(text);
    if (encoded.length === text.length) this.raw(encoded);
    return encoded.length === text.length;
  }

  private reserve(bytes: number): void {
    if (this.position + bytes > this.bytes.length) this.grow(this.position + bytes);
  }

  private grow(needed: number): void {
    if (needed > MAX_BYTES) throw new KindlingError('One partition holds over 2 GB of values. Use more partitions.');
    this.moveTo(Math.min(MAX_BYTES, Math.max(needed, this.bytes.length * 2)));
  }

  private moveTo(capacity: number): void {
    const { allocator, slice: outgrown } = this;
    this.slice = allocator?.allocate('u8', capacity);
    const bytes = allocator ? allocator.heap.view(this.slice!) : new Uint8Array(capacity);
    bytes.set(this.bytes.subarray(0, this.position));
    this.bytes = bytes;
    allocator?.free(outgrown);
  }
}
