import { countOf } from '../../../engine/core/common/format.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { FieldType } from '../fields/field-type.ts';
import { endOfLine } from '../input/bytes.ts';
import { excerpt, RECORD_TOO_LONG, Unreadable } from '../input/errors.ts';
import type { Lines } from '../input/splits.ts';
import { addBadRow, noFaults } from '../rows/bad-rows.ts';
import { ColumnParser, nullStartsOf } from './column-parser.ts';
import type { ColumnPlan } from './column-plan.ts';
import { PlainRows } from './plain-rows.ts';
import { RowBuffer } from './row-buffer.ts';
import { RecordScanner, type Dialect } from './scanner.ts';
import { StrayQuotes } from './stray-quote.ts';

/** `columns` and `types` are those of the columns to check, which may be only some of the table's. */
export interface ParseOptions extends Omit<ColumnPlan, 'missingWords'> {
  dialect: Dialect;
  types: FieldType[];
  /** For each of those columns, its position in the table, and whether to return it. */
  positions: readonly number[];
  isKept: boolean[];
  /** Blocks that were planned with other types of the remaining columns are not reused, so each is checked anew. */
  typesKey: string;
  /** Whether a bad row is kept, with nulls. */
  isPermissive: boolean;
  /** Whether the comment marks were guessed, and a row could start with one. */
  areCommentsGuessed: boolean;
}

/** The values that changed a column's evidence in one split, with the bits that it had after each. */
export type Turns = { line: number; fits: number; shows: number }[];

/** Each time the fast path reads no row, it is skipped for twice as many records, up to this many. */
const MAX_BACKOFF_RECORDS = 64;

const NUMBER_BYTES = new TextEncoder().encode('0123456789.- \t');

/** Parses one split's records into a buffer, and notes its faults and the evidence for its types. */
export class SplitParser {
  readonly faults = noFaults();
  readonly scanner: RecordScanner;
  readonly parsers: ColumnParser[];
  readonly buffer: RowBuffer;
  readonly turns: Turns[];
  private readonly strayQuotes: StrayQuotes;
  private spacedScanner: RecordScanner | undefined;
  private commentScanner: RecordScanner | undefined;

  constructor(
    private readonly task: TaskContext,
    private readonly options: ParseOptions,
    private readonly lines: Lines,
    checksRanges: readonly boolean[] = [],
  ) {
    const { columns, types, conventions, dialect } = options;
    this.scanner = new RecordScanner(lines.bytes, lines.start, dialect);
    this.parsers = columns.map((column, i) => new ColumnParser(task, column, types[i], conventions, checksRanges[i]));
    this.buffer = new RowBuffer(columns.length);
    this.strayQuotes = new StrayQuotes(options);
    this.turns = columns.map(() => []);
  }

  /** Returns false if the last record continues past the lines that were read. */
  parse(): boolean {
    const { scanner, buffer, lines } = this;
    const { names, conventions } = this.options;
    const plainRows = new PlainRows(this.task, scanner, buffer, this.parsers, {
      width: names.length,
      limit: lines.limit,
      nullStarts: nullStartsOf(conventions),
    });
    let line = 0;
    try {
      for (let backoff = 1; scanner.position < lines.limit;) {
        this.task.checkCancelled();
        const rowsBefore = buffer.rows;
        plainRows.read();
        backoff = buffer.rows > rowsBefore ? 1 : Math.min(2 * backoff, MAX_BACKOFF_RECORDS);
        for (let i = 0; i < backoff && scanner.position < lines.limit; i++) {
          line = scanner.lines;
          if (!this.parseRecord(line)) return false;
        }
      }
      line = scanner.lines;
      if (lines.isCutShort) throw new Unreadable(RECORD_TOO_LONG);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.faults.fatal = { line, cause: error.message };
    }
    return true;
  }

  private parseRecord(line: number): boolean {
    const { scanner } = this;
    const start = scanner.position;
    const scanned = scanner.next();
    if (scanned === 'record' && scanner.lines > line + 1) this.strayQuotes.check(scanner, start);
    if (scanned === 'record') this.addRow(this.respaced(start) ?? scanner, line, start);
    if (scanned === 'comment' && this.options.areCommentsGuessed) this.checkComment(start);
    if (scanned !== 'unclosed') return true;
    if (!this.lines.isFinal) return false;
    addBadRow(this.faults, line, `a quote is opened and never closed, in ${this.showLine(start)}.`);
    scanner.skipLine();
    return true;
  }

  /**
   * Refuses a comment with a row's fields, such as `# of users,2`: skipping it could lose a row, and keeping it could
   * invent one.
   */
  private checkComment(start: number): void {
    const { dialect, names } = this.options;
    const { bytes } = this.lines;
    const scanner = (this.commentScanner ??= new RecordScanner(bytes, start, { ...dialect, commentMarks: '' }));
    scanner.position = start;
    if (scanner.next() !== 'record' || scanner.fieldCount < names.length || scanner.filledCount > names.length) return;
    const first = scanner.text(0);
    if (/^[#%]+$/.test(first)) return;
    throw new Unreadable(
      `${this.showLine(start)} could be a comment or a row. Skip such lines with { comment: '${first[0]}' }, or read them with { comment: '' }.`,
    );
  }

  /** Some of SNAP's files have a few rows with a space where the others have a tab. */
  private respaced(start: number): RecordScanner | undefined {
    const { dialect, names } = this.options;
    if (dialect.separator !== '\t' || this.scanner.fieldCount >= names.length) return undefined;
    const { bytes } = this.lines;
    const isAllNumbers = bytes.subarray(start, endOfLine(bytes, start)).every((byte) => NUMBER_BYTES.includes(byte));
    if (!isAllNumbers || !this.parsers.some(({ spec }) => spec.isRequired)) return undefined;
    const spaced = (this.spacedScanner ??= new RecordScanner(bytes, start, { ...dialect, separator: ' ' }));
    spaced.position = start;
    return spaced.next() === 'record' && spaced.fieldCount === names.length ? spaced : undefined;
  }

  private addRow(scanner: RecordScanner, line: number, start: number): void {
    const { buffer, parsers } = this;
    const { names, isPermissive } = this.options;
    const { fieldCount, filledCount } = scanner;
    let fault: string | undefined;
    if (fieldCount < names.length || filledCount > names.length) {
      const found = countOf(fieldCount < names.length ? fieldCount : filledCount, 'field');
      fault = `this row has ${found} where the table has ${names.length}: ${this.showLine(start)}.`;
    }
    const unreadable: ColumnParser[] = [];
    for (const parser of fault && !isPermissive ? [] : parsers) {
      const fieldFault = parser.spec.field < fieldCount ? parser.findFault(scanner) : fault;
      if (fieldFault) unreadable.push(parser);
      fault ??= fieldFault;
    }
    if (fault) addBadRow(this.faults, line, fault);
    if (fault && (!isPermissive || unreadable.some(({ spec }) => spec.isRequired))) return;
    const gaps = fault ? new Set(unreadable) : undefined;
    buffer.reserve();
    for (let column = 0; column < parsers.length; column++) {
      const parser = parsers[column];
      const { evidence } = parser;
      const { fits, shows } = evidence;
      buffer.set(column, gaps?.has(parser) ? null : parser.read(scanner, line));
      if (evidence.fits !== fits || evidence.shows !== shows)
        this.turns[column].push({ line, fits: evidence.fits, shows: evidence.shows });
    }
    buffer.rows++;
  }

  private showLine(start: number): string {
    const window = this.lines.bytes.subarray(start, start + 256);
    return excerpt(new TextDecoder().decode(window.subarray(0, endOfLine(window, 0))));
  }
}
