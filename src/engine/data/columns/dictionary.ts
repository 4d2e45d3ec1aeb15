import { KindlingError } from '../../core/common/errors.ts';
import { mix32 } from '../../core/common/murmur.ts';
import type { Allocator, Heap } from '../../core/memory/heap.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import { allocateZeros, GrowingArray, tableCapacity } from './scratch.ts';
import { findTexts, moveSlots, recode, type Texts } from './text-table.ts';
import type { ByteRuns } from './types.ts';

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Up to this length, building ASCII text by hand beats the call to a decoder. */
const SHORT_TEXT = 12;
const MAX_BYTES = 2 ** 31 - 1;
/** `addAll` reserves room for this many new texts at a time. */
const TEXTS_ADDED_AT_ONCE = 2048;

/** FNV-1a, mixed. Seeded samples by a text key depend on it. */
export function hashBytes(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = start; i < end; i++) hash = Math.imul(hash ^ bytes[i], 0x01000193);
  return mix32(hash);
}

export function checkTextFits(bytes: number): void {
  if (bytes <= MAX_BYTES) return;
  throw new KindlingError('A column has over 2 GB of text in one partition. Use repartition() to make more of them.');
}

/** Reads the entries of a dictionary. */
export class RunsView {
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
  readonly size: number;

  constructor(
    heap: Heap,
    readonly runs: ByteRuns,
  ) {
    this.offsets = heap.view(runs.offsets);
    this.bytes = heap.view(runs.bytes);
    this.size = this.offsets.length - 1;
  }

  text(entry: number): string {
    const { bytes } = this;
    const start = this.offsets[entry];
    const end = this.offsets[entry + 1];
    if (end - start <= SHORT_TEXT) {
      let text = '';
      let i = start;
      for (; i < end && bytes[i] < 0x80; i++) text += String.fromCharCode(bytes[i]);
      if (i === end) return text;
    }
    return decoder.decode(bytes.slice(start, end));
  }

  /** Compares an entry with one of `other`. UTF-8 bytes sort in code point order. */
  compare(entry: number, other: Pick<RunsView, 'offsets' | 'bytes'>, otherEntry: number): number {
    const start = this.offsets[entry];
    const otherStart = other.offsets[otherEntry];
    const length = this.offsets[entry + 1] - start;
    const otherLength = other.offsets[otherEntry + 1] - otherStart;
    for (let i = 0, shared = Math.min(length, otherLength); i < shared; i++) {
      const difference = this.bytes[start + i] - other.bytes[otherStart + i];
      if (difference !== 0) return difference;
    }
    return length - otherLength;
  }
}

/** Concatenates byte strings. */
export class RunsBuilder {
  size = 0;
  protected readonly offsets: GrowingArray<'i32'>;
  protected readonly bytes: GrowingArray<'u8'>;

  constructor(protected readonly allocator: Allocator) {
    this.offsets = new GrowingArray(allocator, 'i32');
    this.bytes = new GrowingArray(allocator, 'u8', 1024);
    this.offsets.array[0] = 0;
  }

  /** Returns the new entry's index. */
  append(source: Uint8Array, start: number, end: number): number {
    const offsets = this.offsets.reserve(this.size + 2);
    let position = offsets[this.size];
    const bytes = this.reserveBytes(end - start);
    for (let i = start; i < end; i++) bytes[position++] = source[i];
    offsets[this.size + 1] = position;
    return this.size++;
  }

  finish(): ByteRuns {
    return {
      offsets: subslice(this.offsets.slice, 0, this.size + 1),
      bytes: subslice(this.bytes.slice, 0, this.offsets.array[this.size]),
    };
  }

  protected reserveBytes(more: number): Uint8Array {
    const length = this.offsets.array[this.size] + more;
    checkTextFits(length);
    return this.bytes.reserve(length);
  }
}

/** Gives each distinct string a code, counting from 0 in order of first appearance. All its state is in slices. */
export class DictionaryBuilder extends RunsBuilder {
  /** Two words for each slot: a hash, and its entry's code plus one. */
  private slots: Int32Array;
  private slotsSlice: Slice<'i32'>;
  private encoded = new Uint8Array(256);

  constructor(allocator: Allocator) {
    super(allocator);
    [this.slots, this.slotsSlice] = allocateZeros(allocator, 'i32', 256);
  }

  /** The code of the UTF-8 text in `source`, from `start` up to `end`. */
  addBytes(source: Uint8Array, start: number, end: number): number {
    const { slots } = this;
    const hash = hashBytes(source, start, end);
    const mask = slots.length - 2;
    let slot = hash & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] === hash && this.entryEquals(slots[slot + 1] - 1, source, start, end)) return slots[slot + 1] - 1;
    }
    const code = this.append(source, start, end);
    slots[slot] = hash;
    slots[slot + 1] = code + 1;
    if (4 * this.size > slots.length) this.growTo(2 * slots.length);
    return code;
  }

  /** Does the same as `addBytes` on each text, several times faster. */
  addAll({ bytes, starts, ends }: Texts, codes: Slice<'i32'>): void {
    const { heap } = this.allocator;
    const [startOf, endOf] = [heap.view(starts), heap.view(ends)];
    for (let first = 0; first < starts.length; first += TEXTS_ADDED_AT_ONCE) {
      const last = Math.min(starts.length, first + TEXTS_ADDED_AT_ONCE);
      const maxSize = this.size + last - first;
      let length = 0;
      for (let i = first; i < last; i++) length += endOf[i] - startOf[i];
      this.offsets.reserve(maxSize + 1);
      this.reserveBytes(length);
      if (4 * maxSize > this.slots.length) this.growTo(2 * tableCapacity(maxSize));
      const table = { slots: this.slotsSlice, offsets: this.offsets.slice, bytes: this.bytes.slice };
      const texts = { bytes, starts: subslice(starts, first, last), ends: subslice(ends, first, last) };
      this.size = findTexts(heap, table, texts, subslice(codes, first), this.size);
    }
  }

  addBinary(bytes: Uint8Array): number {
    return this.addBytes(bytes, 0, bytes.length);
  }

  addText(text: string): number {
    if (3 * text.length > this.encoded.length) this.encoded = new Uint8Array(4 * text.length);
    const { encoded } = this;
    let length = 0;
    for (; length < text.length && text.charCodeAt(length) < 0x80; length++) encoded[length] = text.charCodeAt(length);
    if (length < text.length) length = encoder.encodeInto(text, encoded).written;
    return this.addBytes(encoded, 0, length);
  }

  /** Writes to `target`, which is in the shared memory, this dictionary's code for each of `codes`, which are entries of `source`. */
  addCoded({ runs, size }: RunsView, codes: Int32Array, target: Int32Array): void {
    // A column of nothing but nulls may have no entry at all.
    if (size === 0) return void target.fill(this.addText(''), 0, codes.length);
    recode(this.allocator, runs, codes, target, (texts, found) => this.addAll(texts, found));
  }

  /** Frees the hash table, so nothing can be added afterwards. */
  override finish(): ByteRuns {
    this.allocator.free(this.slotsSlice);
    return { ...super.finish(), isDistinct: true };
  }

  private entryEquals(code: number, source: Uint8Array, start: number, end: number): boolean {
    const bytes = this.bytes.array;
    let position = this.offsets.array[code];
    if (this.offsets.array[code + 1] - position !== end - start) return false;
    for (let i = start; i < end; i++) if (bytes[position++] !== source[i]) return false;
    return true;
  }

  private growTo(words: number): void {
    const [slots, slice] = allocateZeros(this.allocator, 'i32', words);
    moveSlots(this.allocator.heap, this.slotsSlice, slice);
    this.allocator.free(this.slotsSlice);
    [this.slots, this.slotsSlice] = [slots, slice];
  }
}
