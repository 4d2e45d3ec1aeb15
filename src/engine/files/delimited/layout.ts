import { defineTask, type TaskContext } from '../../executor/task.ts';
import { afterLineBreak, endOfLine } from '../bytes.ts';
import { excerpt, fileError, inFile, notInEncoding, RECORD_TOO_LONG } from '../faults.ts';
import { LONGEST_RECORD_BYTES, MOST_COLUMNS } from '../limits.ts';
import { withLines } from '../pieces.ts';
import type { ReadSettings } from '../read-options.ts';
import { distinctNames, type Purpose } from '../roles.ts';
import type { Source } from '../source.ts';
import { planColumns, type ColumnPlan } from './column-plan.ts';
import { guessDialect } from './guess-dialect.ts';
import { countTitleRecords, guessHeader, hasUsualNames } from './guess-header.ts';
import { needsQuotes } from './quoting.ts';
import { linesBetween, looksTyped, sampleRecords, type Head, type SampledRecord } from './sample.ts';
import type { Dialect } from './scanner.ts';

export interface LayoutRequest {
  settings: ReadSettings;
  purpose: Purpose;
  /** Whether the first record gives the size of a matrix. */
  hasSizeLine?: boolean;
}

/** Where a file's table lies, and how it is written. */
export interface Layout extends ColumnPlan {
  dialect: Dialect;
  hasHeader: boolean;
  /** The file's own columns. */
  names: string[];
  /** Where the first row starts, in bytes and in lines. */
  body: { start: number; line: number };
  /** The comments and titles above the table. */
  preamble: string[];
  sizeLine?: string[];
  /** The start of the first rows, as text. */
  firstRows: string[][];
  /** Guesses that the user should hear of. */
  remarks: string[];
}

const HEAD_SIZES = [2 ** 16, 2 ** 20, LONGEST_RECORD_BYTES];
const ENOUGH_RECORDS = 20;
const MOST_PREAMBLE_LINES = 50;
const SHOWN_FIELDS = 12;

function shorten(text: string): string {
  return text.slice(0, 200);
}

function skipLines(head: Head, count: number): Head {
  let { start, line } = head;
  for (; line < head.line + count && start < head.limit; line++) {
    start = afterLineBreak(head.bytes, endOfLine(head.bytes, start));
  }
  return { ...head, start, line };
}

/** Enough of the file's start to hold some records, however long its comments are. */
async function readHead(task: TaskContext, source: Source, { skipRows = 0 }: ReadSettings): Promise<Head> {
  for (const to of HEAD_SIZES) {
    const lines = await withLines(task, source, { from: 0, to }, (read) => read);
    if (lines.isCutShort && lines.bytes.length === 0) throw fileError(source.name, RECORD_TOO_LONG, 1);
    const head = skipLines({ ...lines, name: source.name, line: 1 }, skipRows);
    const records = linesBetween(head, head.start, head.limit).filter((line) => !/^[#%]/.test(line));
    if (records.length >= ENOUGH_RECORDS || to >= source.size || to === LONGEST_RECORD_BYTES) return head;
  }
  throw new Error('The last size always returns.');
}

/** `# source target`, as SNAP and NumPy write a header. */
function commentedHeader(head: Head, dialect: Dialect, preamble: string[], width: number): string[] | undefined {
  const [, mark, text] = /^\s*([#%])[#%]* ?(.*)/.exec(preamble.at(-1) ?? '') ?? [];
  if (!mark) return undefined;
  const bytes = new TextEncoder().encode(text);
  const [record] = sampleRecords({ ...head, bytes, start: 0, limit: bytes.length }, { ...dialect, commentMarks: '' });
  if (record?.fields.length !== width || record.fields.some(looksTyped)) return undefined;
  const isOnlyLine = preamble.length === 1 && dialect.separator !== ' ' && width > 1;
  return hasUsualNames(record.fields) || isOnlyLine ? record.fields.with(0, record.fields[0] || mark) : undefined;
}

/** A separator at the end of every line makes no column. */
function widthOf(first: SampledRecord, records: SampledRecord[]): number {
  const filled = records.reduce(
    (most, { fields, filledCount }) => Math.max(most, fields.length === first.fields.length ? filledCount : 0),
    0,
  );
  return Math.min(first.fields.length, filled);
}

function quotesEverything(records: SampledRecord[], header: SampledRecord | undefined): boolean {
  // Names that need their quotes say nothing about the writer's habits.
  if (header?.fields.every((name) => needsQuotes(name, header.fields.length))) return false;
  return records.every(({ fields, quoted }) => fields.every((text, field) => quoted[field] || text === ''));
}

function findLayout(whole: Head, request: LayoutRequest): Layout {
  const { purpose } = request;
  // Excel's way to state the separator.
  const stated = /^"?sep=(.)"?\s*$/i.exec(linesBetween(whole, whole.start, whole.start + 32)[0] ?? '')?.[1];
  const head = skipLines(whole, stated ? 1 : 0);
  const settings = { sep: stated, ...request.settings };
  let dialect = guessDialect(head, settings, purpose);
  let records = sampleRecords(head, dialect);
  if (records.slice(0, 2).some(({ fields }) => fields.some((text) => /\0[^\0]\0/.test(text)))) {
    throw fileError(head.name, notInEncoding('UTF-8'), 1);
  }
  const sizeLine = request.hasSizeLine ? records.shift() : undefined;
  const findsTitles = settings.skipRows === undefined && settings.header !== false && !sizeLine;
  const titles = records.slice(0, findsTitles ? countTitleRecords(records, purpose) : 0);
  records = records.slice(titles.length);
  const first = records.at(0);
  if (first && first.fields.length > MOST_COLUMNS) {
    throw fileError(
      head.name,
      `it has more than the limit of ${MOST_COLUMNS} columns. Check the option sep.`,
      first.line,
    );
  }
  const preamble = linesBetween(head, head.start, (sizeLine ?? first)?.start ?? head.limit);
  const guess = first && guessHeader(records, purpose, settings);
  const width = first ? widthOf(first, records) : (preamble.at(-1)?.split('\t').length ?? 0);
  const commented =
    settings.header === false ||
    (guess?.header &&
      (hasUsualNames(first!.fields) || purpose !== 'table' || records.length < 2 || records[1].fields.some(looksTyped)))
      ? undefined
      : commentedHeader(head, first ? dialect : { ...dialect, separator: '\t' }, preamble, width);
  const header = !commented && (settings.header ?? guess?.header) ? first : undefined;
  const given = commented ?? header?.fields.slice(0, width);
  const names = distinctNames(given ?? Array.from({ length: first ? width : 0 }, () => ''));

  const hasComments = preamble.length > titles.length + (commented ? 1 : 0);
  const isBareList = dialect.separator === ' ' || (!header && purpose !== 'table');
  const body = header?.next ?? first ?? { start: head.bytes.length, line: head.line };
  if (settings.comment === undefined && !hasComments && !isBareList) dialect = { ...dialect, commentMarks: '' };
  const rows = sampleRecords({ ...head, start: body.start, line: body.line }, dialect);

  const remarks: string[] = [];
  if (titles.length > 0) {
    remarks.push(
      `the table was taken to start on line ${first!.line}, below ${excerpt(preamble[0])}. The option skipRows changes that.`,
    );
  }
  if (guess?.isUnclear && settings.header === undefined && !commented) {
    remarks.push(
      `line ${first!.line}, ${excerpt(first!.fields.join(dialect.separator))}, was read as data. If it names the columns, pass { header: true }.`,
    );
  }
  const table = {
    names,
    isNamed: given !== undefined,
    rows,
    separator: dialect.separator,
    quotesAll: quotesEverything(header ? [header, ...rows] : rows, header),
  };
  return {
    ...inFile(
      head.name,
      () => undefined,
      () => planColumns(table, settings, purpose, sizeLine !== undefined),
    ),
    dialect,
    hasHeader: header !== undefined,
    body: { start: body.start, line: body.line },
    preamble: preamble.slice(0, MOST_PREAMBLE_LINES).map(shorten),
    sizeLine: sizeLine?.fields,
    firstRows: rows.map(({ fields }) => fields.slice(0, SHOWN_FIELDS).map(shorten)),
    remarks,
  };
}

export const guessLayout = defineTask('files.layout', async (task, request: LayoutRequest, source: Source) => ({
  layout: findLayout(await readHead(task, source, request.settings), request),
}));
