import { excerpt, fileError, inFile, notInEncoding } from '../input/errors.ts';
import { MAX_COLUMNS } from '../input/limits.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Purpose } from '../rows/roles.ts';
import { guessHeader, hasUsualNames, withRowNameColumn } from './guess-header.ts';
import { countTitleRecords } from './guess-titles.ts';
import { linesBetween, looksTyped, sampleRecords, type Head, type SampledRecord } from './sample.ts';
import type { Dialect } from './scanner.ts';

export interface LayoutRequest {
  settings: ReadSettings;
  purpose: Purpose;
  /** Whether the first record gives the size of a matrix. */
  hasSizeLine?: boolean;
  /** Whether a few rows will do, since only the header and its place are wanted. */
  isBrief?: boolean;
}

/** What comes before a file's first row. */
export interface TableStart {
  width: number;
  /** From the header, or from a comment that serves as one. */
  names?: string[];
  header?: SampledRecord;
  body: { start: number; line: number };
  preamble: string[];
  hasComments: boolean;
  sizeLine?: string[];
  warnings: string[];
}

/** The fields of the last comment, if they could be names: SNAP and NumPy write `# source target`. */
function namesInComment(head: Head, dialect: Dialect, preamble: string[]): string[] | undefined {
  const [, mark, text] = /^\s*([#%])[#%]* ?(.*)/s.exec(preamble.at(-1) ?? '') ?? [];
  if (!mark) return undefined;
  const bytes = new TextEncoder().encode(text);
  const [record] = sampleRecords({ ...head, bytes, start: 0, limit: bytes.length }, { ...dialect, commentMarks: '' });
  if (!record || record.fields.some((name, field) => looksTyped(name) && !record.quoted[field])) return undefined;
  return record.fields.slice(0, record.filledCount).with(0, record.fields[0] || mark);
}

/** A separator at the end of every line makes no column. */
function widthOf(records: SampledRecord[]): number {
  const alike = records.filter(({ fields }) => fields.length === records[0].fields.length);
  return alike.reduce((max, { filledCount }) => Math.max(max, filledCount), 0);
}

function checkFirstRecord({ name }: Head, { fields, line }: SampledRecord): void {
  // UTF-16 without a byte-order mark is valid UTF-8, with a zero byte beside each letter.
  if (fields.some((text) => /\0[^\0]\0/.test(text))) throw fileError(name, notInEncoding('UTF-8'), line);
  // This is a byte-order mark with its bytes swapped.
  if (fields[0].startsWith('\uFFFE')) {
    throw fileError(
      name,
      "its bytes are in the other order. Pass the other of { encoding: 'utf-16be' } and { encoding: 'utf-16le' }.",
    );
  }
  if (fields.length > MAX_COLUMNS) {
    throw fileError(name, `it has more than the limit of ${MAX_COLUMNS} columns. Check the option sep.`, line);
  }
}

export function findTableStart(
  head: Head,
  dialect: Dialect,
  { settings, purpose, hasSizeLine }: LayoutRequest,
): TableStart {
  const all = withRowNameColumn(sampleRecords(head, dialect));
  if (all.length > 0) checkFirstRecord(head, all[0]);
  const sizeLine = hasSizeLine ? all.shift() : undefined;
  const titles = settings.skipRows === undefined && settings.header !== false ? countTitleRecords(all, purpose) : 0;
  const records = all.slice(titles);
  const first = records.at(0);
  const preamble = linesBetween(head, head.start, (sizeLine ?? first)?.start ?? head.limit);
  const above = { preamble, hasComments: preamble.length > titles, sizeLine: sizeLine?.fields };
  const commented =
    settings.header === false
      ? undefined
      : namesInComment(head, first ? dialect : { ...dialect, separator: '\t' }, preamble);
  if (!first) {
    const names = commented && hasUsualNames(commented) ? commented : undefined;
    const body = { start: head.bytes.length, line: head.line };
    return { ...above, width: names?.length ?? 0, names, body, warnings: [] };
  }

  checkFirstRecord(head, first);
  const guess = dialect.endsInDictionary
    ? { header: false, isUnclear: false }
    : inFile(head.name, () => guessHeader(records, purpose, settings, dialect.separator), first.line);
  const width = widthOf(records);
  const body = { start: first.start, line: first.line };
  const warnings =
    titles > 0
      ? [
          `the table was taken to start on line ${first.line}, below ${excerpt(all[0].fields.join(' ').trim())}. The option skipRows changes that.`,
        ]
      : [];
  if (commented && commented.length >= width && commented.length <= first.fields.length) {
    const isOurOwn = commented[0] === 'src' && commented[1] === 'dst';
    const isLone =
      preamble.length === 1 && dialect.separator !== ' ' && width > 1 && !(settings.header ?? guess.header);
    if (isOurOwn || isLone || (hasUsualNames(commented) && !hasUsualNames(first.fields))) {
      return { ...above, width: commented.length, names: commented, body, warnings };
    }
  }
  if (guess.isUnclear && settings.header === undefined) {
    const fate = guess.header
      ? 'was taken to name the columns. If it is a row, pass { header: false }'
      : 'was read as data. If it names the columns, pass { header: true }';
    warnings.push(`line ${first.line}, ${excerpt(first.fields.join(dialect.separator))}, ${fate}.`);
  }
  if (!(settings.header ?? guess.header)) return { ...above, width, body, warnings };
  return { ...above, width, names: first.fields.slice(0, width), header: first, body: first.next, warnings };
}
