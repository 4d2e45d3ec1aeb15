import { meansMissing } from '../fields/evidence.ts';
import { countLineBreaks, endOfLine } from '../input/bytes.ts';
import { excerpt, Unreadable } from '../input/errors.ts';
import type { ColumnPlan } from './column-plan.ts';
import { looksTyped } from './sample.ts';
import { FIELD, RecordScanner } from './scanner.ts';

/** A few of the rows that a quote swallows may be bad ones. */
const MIN_SHARE_OF_ROWS = 0.8;
const MAX_LINES_CHECKED = 100;
/** With fewer columns than this, a line of prose may have a row's commas by chance. */
const MIN_TELLING_COLUMNS = 4;

/**
 * Finds a quote that is part of a value, as in `"Open ended`, and that another such as `12"` happens to close rows later.
 * The result is valid CSV, but without the two quotes each of its lines is a whole row.
 */
export class StrayQuotes {
  private unquoted: RecordScanner | undefined;

  constructor(private readonly plan: Pick<ColumnPlan, 'names' | 'typedFields' | 'hasNeededQuotes'>) {}

  /** Checks the record that `scanner` has just read from `start`, which spans several lines. */
  check(scanner: RecordScanner, start: number): void {
    const { bytes, dialect, starts, ends, forms } = scanner;
    const { names, typedFields, hasNeededQuotes } = this.plan;
    if (dialect.isQuoteStated || names.length < 2) return;
    // Lines of a few words are too easily like rows to be suspected in a file that quotes properly.
    if (hasNeededQuotes && typedFields.length === 0 && names.length < MIN_TELLING_COLUMNS) return;
    let field = 0;
    while (field < scanner.fieldCount && countLineBreaks(bytes, starts[field], ends[field]) === 0) field++;
    // A writer that escapes the quotes within a field has quoted it on purpose.
    if (field === scanner.fieldCount || forms[field] !== FIELD.quoted) return;
    // So has one that ends a text with a line break, unless both quotes stand alone, as ditto marks do.
    const isDitto = bytes[starts[field]] === scanner.separator[0];
    if (!isDitto && countLineBreaks(bytes, ends[field] - 1, ends[field]) > 0) return;
    if (!this.areRows(scanner, start, ends[field])) return;
    const opened = new TextDecoder().decode(bytes.slice(starts[field] - 1, endOfLine(bytes, starts[field])));
    const count = countLineBreaks(bytes, starts[field], ends[field]);
    throw new Unreadable(
      `the quote in ${excerpt(opened)} is closed ${count === 1 ? 'on the next line' : `${count} lines later`}, but each of those lines looks like a row. ` +
        `If quotes are part of the values, pass { quote: '' }. If the lines are one value, pass { quote: '"' }.`,
    );
  }

  private areRows(scanner: RecordScanner, start: number, end: number): boolean {
    const lines = (this.unquoted ??= new RecordScanner(scanner.bytes, start, { ...scanner.dialect, quote: '' }));
    let [rows, others] = [0, 0];
    for (lines.position = start; lines.position <= end && rows + others < MAX_LINES_CHECKED;) {
      if (lines.next() !== 'record') continue;
      if (this.isRow(lines)) rows++;
      else if (rows === 0) return false;
      else others++;
    }
    return rows > 1 && rows >= (rows + others) * MIN_SHARE_OF_ROWS;
  }

  private isRow(line: RecordScanner): boolean {
    const { names, typedFields } = this.plan;
    if (line.fieldCount < names.length || line.filledCount > names.length) return false;
    // In an address or a sentence, a space or the line's end follows the comma.
    const isProse =
      line.filledCount < 2 ||
      names.some((_, field) => field > 0 && line.starts[field] > line.ends[field - 1] + line.separator.length);
    if (isProse && names.length < MIN_TELLING_COLUMNS && line.dialect.separator !== '\t') return false;
    return typedFields.every((field) => {
      const text = line.text(field).replaceAll('"', '');
      return meansMissing(text) || looksTyped(text);
    });
  }
}
