import type { Allocator } from '../../../engine/core/memory/heap.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import type { DictionaryBuilder } from '../../../engine/data/columns/dictionary.ts';
import { GrowingArray } from '../../../engine/data/columns/scratch.ts';
import { readPlainDate, readPlainNumber } from '../fields/plain-values.ts';
import { BACKSLASH, CR, LF, SPACE, TAB } from '../input/bytes.ts';
import type { Range } from '../input/splits.ts';
import { NOT_UTF8, SHORTCUT, type PlainColumn } from './column-parser.ts';
import { NumberRows } from './number-rows.ts';
import type { RowBuffer } from './row-buffer.ts';
import type { PlainCursor } from './scanner.ts';

/** Bounds one call of `read`, so that a cancelled task stops within milliseconds. */
const MAX_FIELDS_PER_READ = 200_000;

/** Exceeds any field's length, so that one number can hold a start and a length. */
const LENGTH_RADIX = 2 ** 26;

/** The placeholder for text that has no code yet: its position in the split, as a negative number. */
function pendingText(start: number, end: number): number {
  return -1 - (start * LENGTH_RADIX + (end - start));
}

/** Encodes the texts of many rows at once, which lets the dictionary overlap its cache misses. */
class PendingTexts {
  private readonly window: GrowingArray<'u8'>;
  private readonly spans: GrowingArray<'i32'>;

  /** `dictionaries` are by column, and absent for those that are not text. */
  constructor(
    allocator: Allocator,
    private readonly buffer: RowBuffer,
    private readonly dictionaries: (DictionaryBuilder | undefined)[],
  ) {
    this.window = new GrowingArray(allocator, 'u8');
    this.spans = new GrowingArray(allocator, 'i32');
  }

  /** Replaces the placeholders in the rows from `firstRow` on, which were read from this range of `bytes`. */
  flush(firstRow: number, bytes: Uint8Array, { from, to }: Range): void {
    if (from === to || !this.dictionaries.some(Boolean)) return;
    // A copy into shared memory goes word by word only if both sides have the same alignment.
    const origin = from - (from % 8);
    this.window.reserve(to - origin).set(bytes.subarray(origin, to));
    this.dictionaries.forEach(
      (dictionary, column) => dictionary && this.flushColumn(dictionary, column, firstRow, origin),
    );
  }

  private flushColumn(dictionary: DictionaryBuilder, column: number, firstRow: number, origin: number): void {
    const { values, width, rows } = this.buffer;
    const room = rows - firstRow;
    const spans = this.spans.reserve(3 * room);
    let count = 0;
    for (let slot = firstRow * width + column; slot < rows * width; slot += width) {
      if (values[slot] >= 0) continue;
      const place = -1 - values[slot];
      const start = Math.floor(place / LENGTH_RADIX);
      spans[count] = start - origin;
      spans[room + count++] = start - origin + (place - start * LENGTH_RADIX);
    }
    const [starts, ends, codes] = [0, room, 2 * room].map((at) => subslice(this.spans.slice, at, at + count));
    dictionary.addAll({ bytes: this.window.slice, starts, ends }, codes);
    for (let slot = firstRow * width + column, next = 2 * room; slot < rows * width; slot += width) {
      if (values[slot] < 0) values[slot] = spans[next++];
    }
  }
}

/**
 * The fast path: reads rows whose fields are all plain numbers, ISO dates or text without escapes, in one pass over the
 * bytes. It stops at any other row, which the scanner then reads, so it only has to be right about the rows that it
 * accepts.
 */
export class PlainRows {
  /** These three are indexed by field. */
  private readonly shortcuts: Uint8Array;
  private readonly decimalMarks: Int32Array;
  private readonly columnOfField: Int32Array;
  /** For each byte, whether text that starts with it needs the scanner. */
  private readonly isSpecialStart = new Uint8Array(256);
  /** Rows that start before this end in a line break, so no loop needs to look for the end of the bytes. */
  private readonly limit: number;
  private readonly pendingTexts: PendingTexts;
  private numberRows: NumberRows | undefined;

  constructor(
    private readonly allocator: Allocator,
    private readonly scanner: PlainCursor,
    private readonly buffer: RowBuffer,
    private readonly parsers: PlainColumn[],
    { width, limit, nullStarts }: { width: number; limit: number; nullStarts: number[] },
  ) {
    const dictionaries = parsers.map(({ dictionary }) => dictionary);
    this.pendingTexts = new PendingTexts(allocator, buffer, dictionaries);
    this.shortcuts = new Uint8Array(width).fill(SHORTCUT.skip);
    this.decimalMarks = new Int32Array(width);
    this.columnOfField = new Int32Array(width);
    parsers.forEach(({ spec }, column) => (this.columnOfField[spec.field] = column));
    const marks = Array.from(scanner.dialect.commentMarks, (mark) => mark.charCodeAt(0));
    for (const byte of [scanner.quote, SPACE, TAB, ...marks, ...nullStarts]) this.isSpecialStart[byte] = 1;
    const { bytes, separator } = scanner;
    let lastBreak = bytes.length - 2;
    while (lastBreak >= 0 && bytes[lastBreak] !== LF && bytes[lastBreak] !== CR) lastBreak--;
    this.limit = separator.length <= 2 ? Math.min(limit, lastBreak) : 0;
  }

  /** Reads rows until one is not plain, the split ends or the buffer is full. */
  read(): void {
    const { scanner, buffer, shortcuts, decimalMarks, columnOfField, limit } = this;
    for (const { spec, shortcut, decimalMark } of this.parsers) {
      shortcuts[spec.field] = shortcut;
      decimalMarks[spec.field] = decimalMark;
    }
    const lastRow = Math.min(buffer.reserve(), buffer.rows + Math.ceil(MAX_FIELDS_PER_READ / shortcuts.length));
    if (scanner.separator.length === 1 && shortcuts.every((shortcut) => shortcut === SHORTCUT.number)) {
      this.numberRows ??= new NumberRows(this.allocator, scanner, buffer, this.parsers);
      this.numberRows.read(limit, lastRow);
    }
    const { bytes } = scanner;
    const { values, width } = buffer;
    const separator = scanner.separator[0];
    const secondByte = scanner.separator.length === 2 ? scanner.separator[1] : -1;
    const otherSeparator = scanner.dialect.separator === ' ' ? TAB : separator;
    const lastField = shortcuts.length - 1;
    let rowStart = scanner.position;
    let row = buffer.rows;
    rows: for (; row < lastRow && rowStart < limit; row++) {
      let position = rowStart;
      for (let field = 0; ; field++) {
        const slot = row * width + columnOfField[field];
        const end =
          shortcuts[field] === SHORTCUT.number
            ? readPlainNumber(bytes, position, decimalMarks[field], values, slot)
            : -1;
        position = end >= 0 ? end : this.readOtherField(field, position, slot);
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
    const firstRow = buffer.rows;
    buffer.rows = row;
    buffer.abandonRow();
    this.pendingTexts.flush(firstRow, bytes, { from: scanner.position, to: rowStart });
    scanner.position = rowStart;
    scanner.lines += row - firstRow;
  }

  /** Reads text, a date, an unused field or an empty one. Returns the position after it, or -1. */
  private readOtherField(field: number, start: number, slot: number): number {
    const { scanner, buffer } = this;
    const { bytes } = scanner;
    const separator = scanner.separator[0];
    const shortcut = this.shortcuts[field];
    const parser = this.parsers[this.columnOfField[field]];
    if (shortcut >= SHORTCUT.date) {
      const dateEnd = readPlainDate(bytes, start, shortcut === SHORTCUT.timestamp, buffer.values, slot);
      if (dateEnd >= 0) return dateEnd;
    }
    if (bytes[start] === scanner.quote) {
      if (shortcut === SHORTCUT.skip) return this.readQuotedText(undefined, start + 1, slot);
      return shortcut === SHORTCUT.text ? this.readQuotedText(parser, start + 1, slot) : -1;
    }
    let end = start;
    let allBits = 0;
    // Tabs and other control bytes end the field too, and then fail the caller's check for a separator.
    for (let byte = bytes[end]; byte !== separator && byte >= SPACE; byte = bytes[++end]) allBits |= byte;
    if (end === start) {
      // An empty first field may be a blank row, and between spaces there are no empty fields.
      if (field === 0 || separator === SPACE) return -1;
      if (shortcut === SHORTCUT.skip) return end;
      return !parser.spec.isRequired && this.store(field, slot, null) ? end : -1;
    }
    if (shortcut !== SHORTCUT.text && shortcut !== SHORTCUT.skip) {
      const isBare =
        bytes[start] !== SPACE && bytes[end - 1] !== SPACE && (field > 0 || !this.isSpecialStart[bytes[start]]);
      return isBare && this.store(field, slot, parser.readOther?.(bytes, start, end)) ? end : -1;
    }
    if (this.isSpecialStart[bytes[start]] || bytes[end - 1] === SPACE) return -1;
    if (shortcut === SHORTCUT.skip) return end;
    return this.storeText(parser, start, end, slot, allBits) ? end : -1;
  }

  private store(field: number, slot: number, value: number | null | undefined): boolean {
    const { buffer } = this;
    buffer.values[slot] = value ?? 0;
    if (value === null) buffer.nulls[slot] = buffer.hasNulls[this.columnOfField[field]] = 1;
    return value !== undefined;
  }

  /** Without a parser, it only skips the field. */
  private readQuotedText(parser: PlainColumn | undefined, start: number, slot: number): number {
    const { bytes, quote } = this.scanner;
    let end = start;
    let allBits = 0;
    while (bytes[end] !== quote && bytes[end] >= SPACE && bytes[end] !== BACKSLASH) allBits |= bytes[end++];
    if (bytes[end] !== quote || bytes[end + 1] === quote || this.isSpecialStart[bytes[start]]) return -1;
    return !parser || this.storeText(parser, start, end, slot, allBits) ? end + 1 : -1;
  }

  /** ASCII text needs no validation, so its dictionary lookup can be deferred. */
  private storeText(parser: PlainColumn, start: number, end: number, slot: number, allBits: number): boolean {
    if (allBits < 0x80) {
      this.buffer.values[slot] = pendingText(start, end);
      return true;
    }
    const code = parser.intern(this.scanner.bytes, start, end);
    this.buffer.values[slot] = code;
    return code !== NOT_UTF8;
  }
}
