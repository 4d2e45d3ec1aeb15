import {
  afterLineBreak,
  BACKSLASH,
  countLineBreaks,
  CR,
  decodeText,
  endOfLine,
  LF,
  SPACE,
  TAB,
} from '../input/bytes.ts';
import { MAX_COLUMNS } from '../input/limits.ts';

/** How a file cuts its lines into fields. */
export interface Dialect {
  /** A space stands for any run of spaces and tabs. */
  separator: string;
  /** Empty if no field is quoted. */
  quote: string;
  /** Whether a quote inside quotes is always `\"`. Otherwise it is `""`, or `\"` in a field that only parses so. */
  backslashEscapes: boolean;
  trim: boolean;
  /** The characters that start a comment line. */
  commentMarks: string;
  /** Whether a mark starts a comment only before a space or another mark, so that `#tag` is data. */
  commentsAreSpaced: boolean;
  /** Whether each record ends in a Python dictionary, which is one field whatever it holds. */
  endsInDictionary?: boolean;
  /** Whether the user named the quote, so that none is suspected of being stray. */
  isQuoteStated?: boolean;
  /** Whether a record counts as one line however many it has, as a sheet's row does. */
  countsRecords?: boolean;
  /** Whether a record of nothing but a first `""` is all null. A table of only text has no other way to spell that. */
  hasRowsOfNulls?: boolean;
}

export const FIELD = { bare: 0, quoted: 1, withDoubledQuotes: 2, withBackslashes: 3 } as const;

/** `blank` is also a line of nothing but separators. `unclosed` leaves the scanner where it was. */
export type Scanned = 'record' | 'blank' | 'comment' | 'unclosed';

const SPREADSHEET_ERROR = /^#(N\/A|[A-Z/0]+[!?])/;
const OPENING_BRACE = 123;
const NO_CLOSING_QUOTE = -1;
const TEXT_AFTER_QUOTE = -2;

/** What the fast paths need of a scanner, whose place they advance. */
export type PlainCursor = Pick<RecordScanner, 'bytes' | 'position' | 'lines' | 'separator' | 'quote'> & {
  dialect: Pick<Dialect, 'separator' | 'commentMarks'>;
};

/** Finds the fields of one record after another, as positions in the bytes. */
export class RecordScanner {
  /** Line breaks passed so far. */
  lines = 0;
  /** Whether a quote was still open at any of those line breaks, even if it then proved to be part of the text. */
  hasQuotedBreaks = false;
  fieldCount = 0;
  /** The number of fields up to the last that is not empty. */
  filledCount = 0;
  readonly starts = new Int32Array(MAX_COLUMNS + 1);
  readonly ends = new Int32Array(MAX_COLUMNS + 1);
  readonly forms = new Uint8Array(MAX_COLUMNS + 1);
  readonly separator: Uint8Array;
  readonly quote: number;
  private readonly isSpaced: boolean;

  constructor(
    readonly bytes: Uint8Array,
    public position: number,
    readonly dialect: Dialect,
  ) {
    this.separator = new TextEncoder().encode(dialect.separator);
    this.quote = dialect.quote ? dialect.quote.charCodeAt(0) : -1;
    this.isSpaced = dialect.separator === ' ';
  }

  next(): Scanned {
    const { bytes } = this;
    let position = this.skipPadding(this.position);
    let quotedBreaks = 0;
    this.fieldCount = 0;
    this.filledCount = 0;
    if (this.startsComment(position)) {
      this.skipLine();
      return 'comment';
    }
    for (;;) {
      const end = bytes[position] === this.quote ? this.scanQuoted(position) : TEXT_AFTER_QUOTE;
      if (end === NO_CLOSING_QUOTE) return 'unclosed';
      if (end >= 0) quotedBreaks += countLineBreaks(bytes, position, end);
      position = end >= 0 ? end : this.scanBare(position);
      if (this.endsLine(position)) break;
      position = this.skipPadding(position + this.separator.length);
      if (this.isSpaced && this.endsLine(position)) break;
    }
    this.position = afterLineBreak(bytes, position);
    this.lines += this.dialect.countsRecords ? 1 : quotedBreaks + 1;
    this.hasQuotedBreaks ||= quotedBreaks > 0;
    if (this.filledCount === 1 && this.starts[0] === this.ends[0] && this.dialect.hasRowsOfNulls)
      this.forms[0] = FIELD.bare;
    return this.filledCount === 0 ? 'blank' : 'record';
  }

  skipLine(): void {
    this.position = afterLineBreak(this.bytes, endOfLine(this.bytes, this.position));
    this.lines++;
  }

  text(field: number): string {
    const text = decodeText(this.bytes, this.starts[field], this.ends[field]);
    const { quote } = this.dialect;
    if (this.forms[field] === FIELD.withDoubledQuotes) return text.replaceAll(quote + quote, () => quote);
    if (this.forms[field] !== FIELD.withBackslashes) return text;
    return text.replace(/\\([^])/g, (escape, next: string) => (next === quote || next === '\\' ? next : escape));
  }

  private startsComment(position: number): boolean {
    const { commentMarks, commentsAreSpaced } = this.dialect;
    const mark = this.bytes[position];
    if (commentMarks === '' || !commentMarks.includes(String.fromCharCode(mark))) return false;
    const next = this.bytes[position + 1];
    if (next === SPACE || next === mark || this.endsLine(position + 1)) return true;
    return (
      !commentsAreSpaced && !SPREADSHEET_ERROR.test(String.fromCharCode(...this.bytes.subarray(position, position + 8)))
    );
  }

  private endsLine(position: number): boolean {
    return position >= this.bytes.length || this.bytes[position] === LF || this.bytes[position] === CR;
  }

  private separates(position: number): boolean {
    const { bytes, separator } = this;
    if (bytes[position] !== separator[0]) return this.isSpaced && bytes[position] === TAB;
    for (let i = 1; i < separator.length; i++) if (bytes[position + i] !== separator[i]) return false;
    return true;
  }

  private isPadding(position: number): boolean {
    const byte = this.bytes[position];
    return (byte === SPACE || byte === TAB) && (this.isSpaced || (this.dialect.trim && !this.separates(position)));
  }

  private skipPadding(position: number): number {
    while (position < this.bytes.length && this.isPadding(position)) position++;
    return position;
  }

  private addField(start: number, end: number, form: number): void {
    const field = Math.min(this.fieldCount++, MAX_COLUMNS);
    this.starts[field] = start;
    this.ends[field] = end;
    this.forms[field] = form;
    if (end > start || form !== FIELD.bare) this.filledCount = this.fieldCount;
  }

  private scanBare(start: number): number {
    let position = start;
    if (this.dialect.endsInDictionary && this.bytes[start] === OPENING_BRACE) position = endOfLine(this.bytes, start);
    while (!this.endsLine(position) && !this.separates(position)) position++;
    let end = position;
    while (end > start && this.isPadding(end - 1)) end--;
    this.addField(start, end, FIELD.bare);
    return position;
  }

  /** A field such as `"Weird Al" Yankovic` is not quoted: it only starts with a quote. */
  private scanQuoted(opening: number): number {
    if (this.dialect.backslashEscapes) return this.scanToClosingQuote(opening, true);
    const end = this.scanToClosingQuote(opening, false);
    if (end !== TEXT_AFTER_QUOTE) return end;
    const escapedEnd = this.scanToClosingQuote(opening, true, true);
    return escapedEnd >= 0 ? escapedEnd : end;
  }

  private scanToClosingQuote(opening: number, backslashes: boolean, withinLine = false): number {
    const { bytes, quote } = this;
    let form: number = FIELD.quoted;
    for (let position = opening + 1; position < bytes.length; position++) {
      if (withinLine && this.endsLine(position)) break;
      if (backslashes && bytes[position] === BACKSLASH && !this.endsLine(position + 1)) {
        form = FIELD.withBackslashes;
        position++;
      } else if (bytes[position] !== quote) {
        continue;
      } else if (!backslashes && bytes[position + 1] === quote) {
        form = FIELD.withDoubledQuotes;
        position++;
      } else {
        const end = this.isSpaced ? position + 1 : this.skipPadding(position + 1);
        if (!this.endsLine(end) && !this.separates(end)) {
          this.hasQuotedBreaks ||= countLineBreaks(bytes, opening, position) > 0;
          return TEXT_AFTER_QUOTE;
        }
        this.addField(opening + 1, position, form);
        return end;
      }
    }
    return NO_CLOSING_QUOTE;
  }
}
