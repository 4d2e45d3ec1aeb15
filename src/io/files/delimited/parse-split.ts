import { countOf } from '../../../engine/core/common/format.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import type { Batch, Column } from '../../../engine/data/columns/types.ts';
import type { Evidence } from '../fields/evidence.ts';
import type { FieldType } from '../fields/field-type.ts';
import { endOfLine } from '../input/bytes.ts';
import { excerpt, RECORD_TOO_LONG, Unreadable } from '../input/errors.ts';
import type { Source } from '../input/source.ts';
import { withLines, type Lines, type Range } from '../input/splits.ts';
import { addBadRow, noFaults, type SplitFaults } from '../rows/bad-rows.ts';
import { ColumnParser } from './column-parser.ts';
import type { ColumnPlan } from './column-plan.ts';
import { PlainRows } from './plain-rows.ts';
import { RowBuffer } from './row-buffer.ts';
import { RecordScanner, type Dialect } from './scanner.ts';

export interface Parsing extends ColumnPlan {
  dialect: Dialect;
  types: FieldType[];
  /** Whether a bad row is kept, with nulls. */
  isPermissive: boolean;
  /** Whether the comment marks were guessed, and a row could start with one. */
  doubtsComments: boolean;
}

export interface SplitReport {
  /** Where the piece's first record starts, and where the record after its last does. */
  start: number;
  next: number;
  rows: number;
  endsWithTotals: boolean;
  hasQuotedBreaks: boolean;
  evidence: Evidence[];
  faults: SplitFaults;
}

export type ParsedSplit = Batch & { report: SplitReport };

/** With many awkward rows, it does not pay to try the fast path on each. */
const LONGEST_PAUSE = 64;

const LONGEST_TOTALS = 4096;
const NUMBER_BYTES = new TextEncoder().encode('0123456789.- \t');

class SplitParser {
  readonly faults = noFaults();
  readonly scanner: RecordScanner;
  readonly parsers: ColumnParser[];
  readonly grid: RowBuffer;
  private spacedScanner: RecordScanner | undefined;
  private commentScanner: RecordScanner | undefined;

  constructor(
    private readonly task: TaskContext,
    private readonly parsing: Parsing,
    private readonly lines: Lines,
  ) {
    const { columns, types, conventions, dialect } = parsing;
    this.scanner = new RecordScanner(lines.bytes, lines.start, dialect);
    this.parsers = columns.map((column, i) => new ColumnParser(task, column, types[i], conventions));
    this.grid = new RowBuffer(columns.length);
  }

  /** False if the last record goes on past the lines that were read. */
  parse(): boolean {
    const { scanner, grid, lines } = this;
    const { names, conventions } = this.parsing;
    const plainRows = new PlainRows(this.task, scanner, grid, this.parsers, {
      width: names.length,
      limit: lines.limit,
      conventions,
    });
    let line = 0;
    try {
      for (let pause = 1; scanner.position < lines.limit;) {
        this.task.checkCancelled();
        const rowsBefore = grid.rows;
        plainRows.read();
        pause = grid.rows > rowsBefore ? 1 : Math.min(2 * pause, LONGEST_PAUSE);
        for (let i = 0; i < pause && scanner.position < lines.limit; i++) {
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
    this.faults.lines = scanner.lines;
    return true;
  }

  private parseRecord(line: number): boolean {
    const { scanner } = this;
    const start = scanner.position;
    const scanned = scanner.next();
    if (scanned === 'record') this.addRow(this.respaced(start) ?? scanner, line, start);
    if (scanned === 'comment' && this.parsing.doubtsComments) this.checkComment(start);
    if (scanned !== 'unclosed') return true;
    if (!this.lines.isFinal) return false;
    addBadRow(this.faults, line, `a quote is opened and never closed, in ${this.showLine(start)}.`);
    scanner.skipLine();
    return true;
  }

  /** `# of users,2` has a row's fields, so skipping it could lose a row, and keeping it could make one up. */
  private checkComment(start: number): void {
    const { dialect, names } = this.parsing;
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
    const { dialect, names } = this.parsing;
    if (dialect.separator !== '\t' || this.scanner.fieldCount >= names.length) return undefined;
    const { bytes } = this.lines;
    const isAllNumbers = bytes.subarray(start, endOfLine(bytes, start)).every((byte) => NUMBER_BYTES.includes(byte));
    if (!isAllNumbers || !this.parsers.some(({ spec }) => spec.isRequired)) return undefined;
    const spaced = (this.spacedScanner ??= new RecordScanner(bytes, start, { ...dialect, separator: ' ' }));
    spaced.position = start;
    return spaced.next() === 'record' && spaced.fieldCount === names.length ? spaced : undefined;
  }

  private addRow(scanner: RecordScanner, line: number, start: number): void {
    const { grid, parsers } = this;
    const { names, isPermissive } = this.parsing;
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
    grid.reserve();
    for (let column = 0; column < parsers.length; column++) {
      grid.set(column, gaps?.has(parsers[column]) ? null : parsers[column].read(scanner, line));
    }
    grid.rows++;
  }

  private showLine(start: number): string {
    const window = this.lines.bytes.subarray(start, start + 256);
    return excerpt(new TextDecoder().decode(window.subarray(0, endOfLine(window, 0))));
  }
}

function endsWithTotals(bytes: Uint8Array): boolean {
  const lastLine = new TextDecoder()
    .decode(bytes.subarray(-LONGEST_TOTALS))
    .trimEnd()
    .split(/[\r\n]/)
    .at(-1)!;
  return /^[",;\t]*(grand )?(totals?|sum):?[",;\t]/i.test(lastLine);
}

function parseLines(task: TaskContext, parsing: Parsing, lines: Lines): ParsedSplit | undefined {
  const parser = new SplitParser(task, parsing, lines);
  if (!parser.parse()) return undefined;
  const { grid, parsers, scanner, faults } = parser;
  const columns = parsers.map(({ type, dictionary }, i): Column => {
    const packed = grid.pack(task, i, type.kind);
    if (!dictionary) return packed;
    const { values, nulls } = packed;
    return {
      encoding: 'dictionary',
      codes: values as Slice<'i32'>,
      dictionary: dictionary.finish(),
      ...(nulls && { nulls }),
    };
  });
  task.rows = grid.rows;
  const evidence = parsers.map((column) => column.evidence);
  const report = {
    start: lines.offset + lines.start,
    next: lines.offset + scanner.position,
    rows: grid.rows,
    endsWithTotals: endsWithTotals(lines.bytes.subarray(lines.start, scanner.position)),
    hasQuotedBreaks: scanner.hasQuotedBreaks,
    evidence,
    faults,
  };
  return { rows: grid.rows, columns, report };
}

/** Parses the records that start in a range, supposing that its first line starts one and that `types` hold. */
export const parseSplit = defineTask(
  'files.parseDelimited',
  (task, parsing: Parsing, piece: Range & { source: Source }) =>
    withLines(task, piece.source, piece, (lines) => parseLines(task, parsing, lines)),
);
