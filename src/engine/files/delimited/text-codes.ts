import { DictionaryBuilder } from '../../columns/dictionary.ts';
import { allocateZeros, mix32 } from '../../columns/scratch.ts';
import type { Allocator } from '../../memory/heap.ts';
import type { Slice } from '../../memory/slice.ts';

/** With its length, this fills three words. */
const SHORT_TEXT_BYTES = 11;
const SLOT_WORDS = 4;

function hashWords(a: number, b: number, c: number): number {
  return mix32(a ^ Math.imul(b, 0x9e3779b1) ^ Math.imul(c, 0x27d4eb2f));
}

/**
 * A dictionary for ids, which are mostly short. A short text lies in its slot, beside its code plus one, so finding it
 * costs one cache miss where comparing with the stored bytes costs three.
 */
export class TextCodes extends DictionaryBuilder {
  private table: Int32Array;
  private tableSlice: Slice<'i32'>;
  private shortTexts = 0;

  constructor(allocator: Allocator) {
    super(allocator);
    [this.table, this.tableSlice] = allocateZeros(allocator, 'i32', 64 * SLOT_WORDS);
  }

  override addBytes(source: Uint8Array, start: number, end: number): number {
    if (end - start > SHORT_TEXT_BYTES) return super.addBytes(source, start, end);
    let a = end - start;
    let b = 0;
    let c = 0;
    for (let i = start; i < end; i++) {
      c = (c << 8) | (b >>> 24);
      b = (b << 8) | (a >>> 24);
      a = (a << 8) | source[i];
    }
    const { table } = this;
    const mask = table.length - SLOT_WORDS;
    let slot = hashWords(a, b, c) & mask;
    for (; table[slot + 3] !== 0; slot = (slot + SLOT_WORDS) & mask) {
      if (table[slot] === a && table[slot + 1] === b && table[slot + 2] === c) return table[slot + 3] - 1;
    }
    const code = this.append(source, start, end);
    table[slot] = a;
    table[slot + 1] = b;
    table[slot + 2] = c;
    table[slot + 3] = code + 1;
    if (++this.shortTexts * 2 * SLOT_WORDS > table.length) this.growTable();
    return code;
  }

  private growTable(): void {
    const old = this.table;
    const [table, slice] = allocateZeros(this.allocator, 'i32', 2 * old.length);
    const mask = table.length - SLOT_WORDS;
    for (let from = 0; from < old.length; from += SLOT_WORDS) {
      if (old[from + 3] === 0) continue;
      let slot = hashWords(old[from], old[from + 1], old[from + 2]) & mask;
      while (table[slot + 3] !== 0) slot = (slot + SLOT_WORDS) & mask;
      for (let word = 0; word < SLOT_WORDS; word++) table[slot + word] = old[from + word];
    }
    this.allocator.free(this.tableSlice);
    [this.table, this.tableSlice] = [table, slice];
  }
}
