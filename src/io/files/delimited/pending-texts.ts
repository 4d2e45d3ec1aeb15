import type { DictionaryBuilder } from '../../../engine/data/columns/dictionary.ts';
import { GrowingArray } from '../../../engine/data/columns/scratch.ts';
import type { Allocator } from '../../../engine/core/memory/heap.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import type { Range } from '../pieces.ts';
import type { CellGrid } from './cell-grid.ts';

/** More than any field's length. */
const LENGTHS = 2 ** 26;

/** What a cell holds until its text has a code: where the text lies in the piece, as a number that no code can be. */
export function pendingText(start: number, end: number): number {
  return -1 - (start * LENGTHS + (end - start));
}

/** Gives a run of rows their codes at once, which lets the dictionary overlap its cache misses. */
export class PendingTexts {
  private readonly window: GrowingArray<'u8'>;
  private readonly spans: GrowingArray<'i32'>;

  /** `dictionaries` are by column, and absent for those that are not text. */
  constructor(
    allocator: Allocator,
    private readonly grid: CellGrid,
    private readonly dictionaries: (DictionaryBuilder | undefined)[],
  ) {
    this.window = new GrowingArray(allocator, 'u8');
    this.spans = new GrowingArray(allocator, 'i32');
  }

  /** The rows from `firstRow` on were read from this range of `bytes`. */
  settle(firstRow: number, bytes: Uint8Array, { from, to }: Range): void {
    if (from === to || !this.dictionaries.some(Boolean)) return;
    // Shared memory is copied to by the word only if both sides are aligned alike.
    const origin = from - (from % 8);
    this.window.reserve(to - origin).set(bytes.subarray(origin, to));
    this.dictionaries.forEach(
      (dictionary, column) => dictionary && this.settleColumn(dictionary, column, firstRow, origin),
    );
  }

  private settleColumn(dictionary: DictionaryBuilder, column: number, firstRow: number, origin: number): void {
    const { values, width, rows } = this.grid;
    const room = rows - firstRow;
    const spans = this.spans.reserve(3 * room);
    let count = 0;
    for (let cell = firstRow * width + column; cell < rows * width; cell += width) {
      if (values[cell] >= 0) continue;
      const place = -1 - values[cell];
      const start = Math.floor(place / LENGTHS);
      spans[count] = start - origin;
      spans[room + count++] = start - origin + (place - start * LENGTHS);
    }
    const [starts, ends, codes] = [0, room, 2 * room].map((at) => subslice(this.spans.slice, at, at + count));
    dictionary.addAll({ bytes: this.window.slice, starts, ends }, codes);
    for (let cell = firstRow * width + column, next = 2 * room; cell < rows * width; cell += width) {
      if (values[cell] < 0) values[cell] = spans[next++];
    }
  }
}
