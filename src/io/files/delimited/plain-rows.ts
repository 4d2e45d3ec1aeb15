import type { Allocator } from '../../../engine/core/memory/heap.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import type { DictionaryBuilder } from '../../../engine/data/columns/dictionary.ts';
import { GrowingArray } from '../../../engine/data/columns/scratch.ts';
import type { Conventions } from '../fields/evidence.ts';
import { readPlainDate, readPlainNumber } from '../fields/plain-values.ts';
import { BACKSLASH, CR, LF, SPACE, TAB } from '../input/bytes.ts';
import type { Range } from '../input/splits.ts';
import { NOT_UTF8, nullStartsOf, SHORTCUT, type ColumnParser } from './column-parser.ts';
import type { RowBuffer } from './row-buffer.ts';
import type { RecordScanner } from './scanner.ts';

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
    private readonly grid: RowBuffer,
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

/** So that a stopped task is noticed within milliseconds. */
const MAX_CELLS_AT_ONCE = 200_000;

/**
 * The fast path: rows whose fields are all plain numbers, ISO dates or text with no escapes, read in one pass over the bytes. It stops at any
 * other row, which the scanner then reads, so it only has to be right about the rows that it accepts.
 */
export class PlainRows {
  /** By field. */
  private readonly shortcuts: Uint8Array;
  private readonly decimalMarks: Int32Array;
  private readonly columnOfField: Int32Array;
  /** By byte: whether text that starts with it needs the scanner. */
  private readonly isSpecialStart = new Uint8Array(256);
  /** Rows that start before this end in a line break, so no loop needs to look for the end of the bytes. */
  private readonly limit: number;
  private readonly pendingTexts: PendingTexts;

  constructor(
    allocator: Allocator,
    private readonly scanner: RecordScanner,
    private readonly grid: RowBuffer,
    private readonly parsers: ColumnParser[],
    { width, limit, conventions }: { width: number; limit: number; conventions: Conventions },
  ) {
    this.pendingTexts = new PendingTexts(
      allocator,
      grid,
      parsers.map(({ dictionary }) => dictionary),
    );
    this.shortcuts = new Uint8Array(width).fill(SHORTCUT.skip);
    this.decimalMarks = new Int32Array(width);
    this.columnOfField = new Int32Array(width);
    parsers.forEach(({ spec }, column) => (this.columnOfField[spec.field] = column));
    const marks = Array.from(scanner.dialect.commentMarks, (mark) => mark.charCodeAt(0));
    for (const byte of [scanner.quote, SPACE, TAB, ...marks, ...nullStartsOf(conventions)])
      this.isSpecialStart[byte] = 1;
    const { bytes, separator } = scanner;
    let lastBreak = bytes.length - 2;
    while (lastBreak >= 0 && bytes[lastBreak] !== LF && bytes[lastBreak] !== CR) lastBreak--;
    this.limit = separator.length <= 2 ? Math.min(limit, lastBreak) : 0;
  }

  /** Reads rows until one is not plain, the piece ends or the grid is full. */
  read(): void {
    const { scanner, grid, shortcuts, decimalMarks, columnOfField, limit } = this;
    for (const { spec, shortcut, decimalMark } of this.parsers) {
      shortcuts[spec.field] = shortcut;
      decimalMarks[spec.field] = decimalMark;
    }
    const lastRow = Math.min(grid.reserve(), grid.rows + Math.ceil(MAX_CELLS_AT_ONCE / shortcuts.length));
    const { bytes } = scanner;
    const { values, width } = grid;
    const separator = scanner.separator[0];
    const secondByte = scanner.separator.length === 2 ? scanner.separator[1] : -1;
    const otherSeparator = scanner.dialect.separator === ' ' ? TAB : separator;
    const lastField = shortcuts.length - 1;
    let rowStart = scanner.position;
    let row = grid.rows;
    rows: for (; row < lastRow && rowStart < limit; row++) {
      let position = rowStart;
      for (let field = 0; ; field++) {
        const cell = row * width + columnOfField[field];
        const end =
          shortcuts[field] === SHORTCUT.number
            ? readPlainNumber(bytes, position, decimalMarks[field], values, cell)
            : -1;
        position = end >= 0 ? end : this.readOtherField(field, position, cell);
        if (position < 0) break rows;
        const byte = bytes[position++];
        if (field === lastField) {
          if (byte === LF) break;
          if (byte !== CR) break rows;
          if (bytes[position] === LF) position++;
          break;
        }
        if (byte !== separator && byte !== otherSeparator) break rows;
        if (secondByte >= 0 && bytes[position++] !== secondByte) break rows;
      }
      rowStart = position;
    }
    const firstRow = grid.rows;
    grid.rows = row;
    grid.abandonRow();
    this.pendingTexts.settle(firstRow, bytes, { from: scanner.position, to: rowStart });
    scanner.position = rowStart;
    scanner.lines += row - firstRow;
  }

  /** Text, a date, an unwanted field or an empty one. Gives the position after it, or -1. */
  private readOtherField(field: number, start: number, cell: number): number {
    const { scanner, grid } = this;
    const { bytes } = scanner;
    const separator = scanner.separator[0];
    const shortcut = this.shortcuts[field];
    const parser = this.parsers[this.columnOfField[field]];
    if (shortcut >= SHORTCUT.date) {
      const dateEnd = readPlainDate(bytes, start, shortcut === SHORTCUT.timestamp, grid.values, cell);
      if (dateEnd >= 0) return dateEnd;
    }
    if (bytes[start] === scanner.quote)
      return shortcut === SHORTCUT.text ? this.readQuotedText(parser, start + 1, cell) : -1;
    let end = start;
    let allBits = 0;
    // Tabs and other control bytes end the field too, and then fail the caller's check for a separator.
    for (let byte = bytes[end]; byte !== separator && byte >= SPACE; byte = bytes[++end]) allBits |= byte;
    if (end === start) {
      // An empty first field may be a blank row, and between spaces there are no empty fields.
      if (field === 0 || separator === SPACE) return -1;
      if (shortcut === SHORTCUT.skip) return end;
      if (parser.spec.isRequired) return -1;
      grid.values[cell] = 0;
      grid.nulls[cell] = grid.hasNulls[this.columnOfField[field]] = 1;
      return end;
    }
    if (this.isSpecialStart[bytes[start]] || bytes[end - 1] === SPACE) return -1;
    if (shortcut === SHORTCUT.skip) return end;
    if (shortcut !== SHORTCUT.text) return -1;
    return this.storeText(parser, start, end, cell, allBits) ? end : -1;
  }

  private readQuotedText(parser: ColumnParser, start: number, cell: number): number {
    const { bytes, quote } = this.scanner;
    let end = start;
    let allBits = 0;
    while (bytes[end] !== quote && bytes[end] >= SPACE && bytes[end] !== BACKSLASH) allBits |= bytes[end++];
    if (bytes[end] !== quote || bytes[end + 1] === quote || this.isSpecialStart[bytes[start]]) return -1;
    return this.storeText(parser, start, end, cell, allBits) ? end + 1 : -1;
  }

  /** Text that is all ASCII cannot be invalid, so it can wait for its code. */
  private storeText(parser: ColumnParser, start: number, end: number, cell: number, allBits: number): boolean {
    if (allBits < 0x80) {
      this.grid.values[cell] = pendingText(start, end);
      return true;
    }
    const code = parser.intern(this.scanner.bytes, start, end);
    this.grid.values[cell] = code;
    return code !== NOT_UTF8;
  }
}
