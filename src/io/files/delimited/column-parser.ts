import type { Allocator, Heap } from '../../../engine/core/memory/heap.ts';
import { DictionaryBuilder, RunsView } from '../../../engine/data/columns/dictionary.ts';
import type { ByteRuns } from '../../../engine/data/columns/types.ts';
import {
  addEvidence,
  FITS,
  FITS_ANY,
  isSpreadsheetError,
  FITS_DATE,
  FITS_NUMBER,
  isAlwaysNull,
  classifyField,
  meansMissing,
  SHOWS,
  usualDecimal,
  type ColumnSpec,
  type Conventions,
  type Evidence,
} from '../fields/evidence.ts';
import { readField, describeMissing, findFieldFault, type FieldType } from '../fields/field-type.ts';
import { isPlainInteger, isWholeFloat } from '../fields/numbers.ts';
import { readPlainDate, NO_DECIMAL_MARK, readPlainNumber } from '../fields/plain-values.ts';
import { isUtf8 } from '../input/bytes.ts';
import { FIELD, type RecordScanner } from './scanner.ts';

/**
 * The fast paths, which read a field without making a string. They apply when it cannot change the column's evidence.
 */
export const SHORTCUT = { none: 0, skip: 1, text: 2, number: 3, date: 4, timestamp: 5 } as const;

export const NOT_UTF8 = -1;

/** What the fast paths need of a column. */
export interface PlainColumn {
  readonly spec: Pick<ColumnSpec, 'field' | 'isRequired'>;
  readonly shortcut: number;
  readonly decimalMark: number;
  readonly dictionary: DictionaryBuilder | undefined;
  intern(bytes: Uint8Array, start: number, end: number): number;
  /** Reads a field that is not text, and that the shortcut does not take. Undefined leaves the row to the scanner. */
  readOther?(bytes: Uint8Array, start: number, end: number): number | null | undefined;
}

const MINUS = 45;
const isDigit = (byte: number): boolean => byte >= 48 && byte <= 57;

const numberRead = new Float64Array(1);

/**
 * Parses one column's fields in one split as `type`, and gathers the evidence that shows whether that type is right.
 */
export class ColumnParser implements PlainColumn {
  readonly evidence: Evidence;
  readonly dictionary: DictionaryBuilder | undefined;
  shortcut: number = SHORTCUT.none;
  /** The byte that the number shortcut takes for a decimal mark. */
  decimalMark = NO_DECIMAL_MARK;
  private invalidCode = NOT_UTF8;
  /** The first bytes of the fields that may mean null. */
  private readonly nullStarts: number[];

  constructor(
    allocator: Allocator,
    readonly spec: ColumnSpec & { evidence: Evidence },
    readonly type: FieldType,
    private readonly conventions: Conventions,
    /** The shortcut for numbers does not check the range of an `int`. */
    private readonly checksRange = false,
  ) {
    this.evidence = { fits: spec.evidence.fits, shows: spec.evidence.shows };
    this.dictionary = type.kind === 'string' ? new DictionaryBuilder(allocator) : undefined;
    this.nullStarts = nullStartsOf(conventions);
    this.chooseShortcut();
  }

  /** Why this record's field makes the row bad. */
  findFault(scanner: RecordScanner): string | undefined {
    const { field, declared, isRequired, name } = this.spec;
    if ((!isRequired && (!declared || declared === 'string')) || this.isPlain(scanner)) return undefined;
    const text = scanner.text(field);
    const isMissingNumber = isRequired && !this.dictionary && !this.conventions.nullValues && meansMissing(text);
    if (isMissingNumber) return describeMissing(name, text);
    return findFieldFault(text, scanner.forms[field] !== FIELD.bare, this.conventions, this.spec, this.type.decimal);
  }

  read(scanner: RecordScanner, line: number): number | bigint | null {
    const { field } = this.spec;
    if (this.isPlain(scanner)) {
      if (!this.dictionary) return numberRead[0];
      const code = this.intern(scanner.bytes, scanner.starts[field], scanner.ends[field]);
      if (code !== NOT_UTF8) return code;
    }
    const text = scanner.text(field);
    const isQuoted = scanner.forms[field] !== FIELD.bare;
    if (isAlwaysNull(text, isQuoted, this.conventions)) return null;
    if (this.shortcut === SHORTCUT.text) return this.dictionary!.addText(text);
    const bits = classifyField(text, isQuoted, this.conventions, this.spec);
    if (bits !== undefined) {
      addEvidence(this.evidence, bits, line, text);
      this.chooseShortcut();
    } else if (isSpreadsheetError(text)) {
      addEvidence(this.evidence, FITS_ANY | SHOWS.spreadsheetError, line, text);
    }
    if (this.dictionary) return this.dictionary.addText(text);
    // If the value does not fit, the evidence now shows it, and the split will be parsed again.
    return bits === undefined ? null : (readField(text, this.type, this.conventions, this.spec.declaredType) ?? null);
  }

  /** Completes the evidence, and returns the distinct values of a column of text. */
  finish(heap: Heap): ByteRuns | undefined {
    const { isId, isRequired, declared } = this.spec;
    const texts = this.dictionary?.finish();
    if (texts && isId && isRequired && !declared) this.noteNumbersAmong(new RunsView(heap, texts));
    return texts;
  }

  /** The fast path does not look at text, so ids are looked at here, once each. */
  private noteNumbersAmong(ids: RunsView): void {
    const { bytes, offsets } = ids;
    for (let id = 0; id < ids.size; id++) {
      if (!isDigit(bytes[offsets[id + 1] - 1]) || !(isDigit(bytes[offsets[id]]) || bytes[offsets[id]] === MINUS))
        continue;
      const text = ids.text(id);
      if (isPlainInteger(text)) this.evidence.shows |= SHOWS.wholeId;
      else if (isWholeFloat(text, usualDecimal(this.conventions))) addEvidence(this.evidence, SHOWS.floatId, 0, text);
    }
  }

  /** Returns the dictionary code of a field's text, or `NOT_UTF8`. Only new text needs to be validated. */
  intern(bytes: Uint8Array, start: number, end: number): number {
    const dictionary = this.dictionary!;
    const known = dictionary.size;
    const code = dictionary.addBytes(bytes, start, end);
    if (code === known && !isUtf8(bytes, start, end)) this.invalidCode = code;
    return code === this.invalidCode ? NOT_UTF8 : code;
  }

  private isPlain({ bytes, starts, ends, forms }: RecordScanner): boolean {
    const { field } = this.spec;
    const [start, end] = [starts[field], ends[field]];
    if (start === end || forms[field] > FIELD.quoted) return false;
    if (this.shortcut === SHORTCUT.text) return !this.nullStarts.includes(bytes[start]);
    if (this.shortcut >= SHORTCUT.date)
      return readPlainDate(bytes, start, this.shortcut === SHORTCUT.timestamp, numberRead, 0) === end;
    return this.shortcut === SHORTCUT.number && readPlainNumber(bytes, start, this.decimalMark, numberRead, 0) === end;
  }

  private chooseShortcut(): void {
    const { fits, shows } = this.evidence;
    const { kind, decimal = usualDecimal(this.conventions) } = this.type;
    const declaredKind = this.spec.declaredType?.kind;
    if (this.checksRange || declaredKind === 'decimal' || declaredKind === 'timestamp_ntz') return;
    if (kind === 'string') {
      this.shortcut = fits === 0 || this.spec.declared ? SHORTCUT.text : SHORTCUT.none;
      return;
    }
    const hasNumericNull = this.conventions.nullValues?.some((text) => /^-?\d/.test(text));
    if (kind === 'date' || kind === 'timestamp') {
      // Once only dates fit, a date that starts with its year adds no evidence.
      const isInUtc = kind === 'date' || !this.conventions.timeZone;
      this.shortcut =
        !(fits & ~FITS_DATE) && shows & SHOWS.unquoted && !hasNumericNull && isInUtc ? SHORTCUT[kind] : SHORTCUT.none;
      return;
    }
    // Once only numbers fit, a whole number adds no evidence. Once only one decimal mark fits, nor does a fraction.
    const takesNumbers = (kind === 'long' || kind === 'double') && !(fits & ~FITS_NUMBER) && shows & SHOWS.unquoted;
    const isMarkKnown = kind === 'double' && !(fits & ~(decimal === '.' ? FITS.point : FITS.comma));
    this.shortcut = takesNumbers && !hasNumericNull ? SHORTCUT.number : SHORTCUT.none;
    this.decimalMark = isMarkKnown && decimal !== this.conventions.separator ? decimal.charCodeAt(0) : NO_DECIMAL_MARK;
  }
}

export function nullStartsOf({ nullValues = [], quotesText }: Conventions): number[] {
  return ['\\N', ...(quotesText ? ['NA'] : []), ...nullValues].map((text) => new TextEncoder().encode(text)[0]);
}
