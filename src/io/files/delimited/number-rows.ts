import type { Allocator } from '../../../engine/core/memory/heap.ts';
import { defineKernels, type Address } from '../../../engine/core/memory/kernels.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import { TAB } from '../input/bytes.ts';
import code from './assembly/number-rows.ts?wasm';
import type { PlainColumn } from './column-parser.ts';
import type { RowBuffer } from './row-buffer.ts';
import type { PlainCursor } from './scanner.ts';

const kernelsOf = defineKernels<{ readRows(start: Address, limit: Address, ...settingsAndArrays: number[]): number }>(
  code,
);

/** The kernel reaches only the shared memory, so text and values pass through it in pieces that stay in the cache. */
const WINDOW_BYTES = 2 ** 16;
const VALUES_AT_ONCE = 2 ** 12;

/** No row starts in this last part of a window, so that few are cut short by its end. */
const WINDOW_MARGIN = 2 ** 12;

/** The kernel reads a word at a time, and looks at the byte after it. */
const WORD_BYTES = 8;

/** The fast path for rows of nothing but plain numbers with a separator of one byte, such as weighted edges and ratings. */
export class NumberRows {
  private readonly window: Uint8Array;
  private readonly values: Float64Array;
  private readonly fields: Int32Array;
  private readonly stop: Int32Array;
  /** Where the window lies in the scanner's bytes. */
  private origin = -Infinity;

  /** There is a parser for every field. */
  constructor(
    private readonly allocator: Allocator,
    private readonly scanner: PlainCursor,
    private readonly buffer: RowBuffer,
    private readonly parsers: PlainColumn[],
  ) {
    [this.window] = allocateArray(allocator, 'u8', WINDOW_BYTES + 2 * WORD_BYTES);
    [this.values] = allocateArray(allocator, 'f64', Math.max(VALUES_AT_ONCE, parsers.length));
    [this.fields] = allocateArray(allocator, 'i32', 2 * parsers.length);
    [this.stop] = allocateArray(allocator, 'i32', 1);
  }

  /** Reads the rows that start before `limit`, until one is not plain or the buffer has `lastRow` of them. */
  read(limit: number, lastRow: number): void {
    const { scanner, buffer, window, values, fields, stop } = this;
    const { width } = buffer;
    const kernels = kernelsOf(this.allocator.heap);
    this.parsers.forEach(({ spec, decimalMark }, column) => {
      fields[2 * spec.field] = column;
      fields[2 * spec.field + 1] = decimalMark;
    });
    const [separator] = scanner.separator;
    const otherSeparator = scanner.dialect.separator === ' ' ? TAB : separator;
    const settings = [width, separator, otherSeparator, fields.byteOffset, values.byteOffset, stop.byteOffset];
    while (scanner.position < limit && buffer.rows < lastRow) {
      if (scanner.position >= this.origin + WINDOW_BYTES - WINDOW_MARGIN) this.moveWindow();
      const start = window.byteOffset + scanner.position - this.origin;
      const end = window.byteOffset + Math.min(limit - this.origin, WINDOW_BYTES - WINDOW_MARGIN);
      const maxRows = Math.min(lastRow - buffer.rows, Math.floor(values.length / width));
      const rows = kernels.readRows(start, end, maxRows, ...settings);
      if (rows === 0) return;
      buffer.values.set(values.subarray(0, rows * width), buffer.rows * width);
      buffer.rows += rows;
      scanner.lines += rows;
      scanner.position += stop[0];
    }
  }

  private moveWindow(): void {
    const { bytes, position } = this.scanner;
    // A copy into shared memory goes word by word only if both sides have the same alignment.
    this.origin = position - (position % WORD_BYTES);
    const text = bytes.subarray(this.origin, this.origin + WINDOW_BYTES);
    this.window.set(text);
    // No plain row has two zero bytes, so these end one that is cut short.
    this.window.fill(0, text.length, text.length + 2);
  }
}
