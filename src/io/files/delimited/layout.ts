import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { meansMissing } from '../fields/evidence.ts';
import { inferKind } from '../fields/field-type.ts';
import { afterLineBreak, endOfLine } from '../input/bytes.ts';
import { fileError, inFile, RECORD_TOO_LONG } from '../input/errors.ts';
import { MAX_RECORD_BYTES } from '../input/limits.ts';
import type { Source } from '../input/source.ts';
import { withLines } from '../input/splits.ts';
import { uniqueColumnNames } from '../rows/roles.ts';
import { checkDecimalMarks } from './check-types.ts';
import { planColumns, type ColumnPlan } from './column-plan.ts';
import { guessDialect } from './guess-dialect.ts';
import { checkListShape, refuseGraphFormats } from './list-shape.ts';
import { COMMENT_LINE, firstLines, linesBetween, looksTyped, needsQuotes, sampleRecords, textOf } from './sample.ts';
import type { Head, SampledRecord } from './sample.ts';
import type { Dialect } from './scanner.ts';
import { findTableStart, type LayoutRequest, type TableStart } from './table-start.ts';

/** Where a file's table lies, and how it is written. */
export interface Layout extends ColumnPlan {
  dialect: Dialect;
  hasHeader: boolean;
  /** Where the first row starts, in bytes and in lines. */
  body: { start: number; line: number };
  /** The comments and titles above the table. */
  preamble: string[];
  sizeLine?: string[];
  /** The first fields of the first rows, as text. */
  firstRows: string[][];
  /** Guesses to report to the user. */
  warnings: string[];
}

const HEAD_SIZES = [2 ** 16, 2 ** 20, MAX_RECORD_BYTES];
const BRIEF_HEAD_SIZES = [2 ** 10, 2 ** 12, 2 ** 14, ...HEAD_SIZES];
const ENOUGH_RECORDS = 20;
const MAX_PREAMBLE_LINES = 50;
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

/** Reads enough of the file's start to hold some records, however long its comments are. */
async function readHead(task: TaskContext, source: Source, { settings, isBrief }: LayoutRequest): Promise<Head> {
  const { skipRows = 0 } = settings;
  for (const to of isBrief ? BRIEF_HEAD_SIZES : HEAD_SIZES) {
    const lines = await withLines(task, source, { from: 0, to }, (read) => read);
    if (lines.isCutShort && lines.bytes.length === 0) throw fileError(source.name, RECORD_TOO_LONG, 1);
    const head = skipLines({ ...lines, name: source.name, line: 1 }, skipRows);
    const records = firstLines(textOf(head), ENOUGH_RECORDS, COMMENT_LINE);
    if (records.length >= ENOUGH_RECORDS || to >= source.size || to === MAX_RECORD_BYTES) return head;
  }
  throw new Error('The last size always returns.');
}

function quotesEverything({ header, names }: TableStart, rows: SampledRecord[]): boolean {
  // Names that must be quoted do not show that the writer quotes everything.
  if (names && (!header || names.every((name) => needsQuotes(name, names.length)))) return false;
  const records = header ? [header, ...rows] : rows;
  return records.every(({ fields, quoted }) => fields.every((text, field) => quoted[field] || text === ''));
}

function quotesAllText({ header }: TableStart, rows: SampledRecord[]): boolean {
  if (!header?.quoted.every(Boolean)) return false;
  const isValue = (text: string): boolean => meansMissing(text) || looksTyped(text);
  return rows.every(({ fields, quoted }) => fields.every((text, field) => quoted[field] || isValue(text)));
}

/** Our writer quotes a name without need, which no spreadsheet does. */
function quotesSomeName({ header }: TableStart): boolean {
  if (!header || header.quoted.every(Boolean)) return false;
  return header.fields.some((name, field) => header.quoted[field] && !needsQuotes(name, header.fields.length));
}

function isAllText({ columns, conventions }: ColumnPlan): boolean {
  return columns.every(({ declared, evidence }) => (declared ?? inferKind(evidence, conventions)) === 'string');
}

function findLayout(whole: Head, request: LayoutRequest): Layout {
  const { purpose } = request;
  // Excel states the separator in a first line such as `sep=;`.
  const stated = /^sep=(.)\s*$/i.exec(linesBetween(whole, whole.start, whole.start + 32)[0] ?? '')?.[1];
  const head = skipLines(whole, stated ? 1 : 0);
  const settings = { sep: stated, ...request.settings };
  refuseGraphFormats(head, request);
  const guessed = guessDialect(head, settings, purpose);
  const start = findTableStart(head, guessed, { ...request, settings });
  const { header, body, preamble, sizeLine, warnings } = start;

  // In ordinary CSV, a row that starts with # is a row.
  const mayHaveComments =
    settings.comment !== undefined ||
    start.hasComments ||
    guessed.separator === ' ' ||
    (!header && purpose !== 'table');
  const dialect = mayHaveComments ? guessed : { ...guessed, commentMarks: '' };
  checkListShape(head, dialect, start, request);
  const rows = sampleRecords({ ...head, ...body }, dialect);
  const quotesText = quotesAllText(start, rows);
  const table = {
    names: uniqueColumnNames(start.names ?? Array.from({ length: start.width }, () => '')),
    isNamed: start.names !== undefined,
    rows,
    separator: dialect.separator,
    quotesAll: quotesEverything(start, rows),
    quotesText,
    quotesByChoice: quotesText || quotesSomeName(start),
  };
  const plan = inFile(head.name, () => planColumns(table, settings, purpose, sizeLine !== undefined));
  checkDecimalMarks(head.name, plan, rows);
  return {
    ...plan,
    dialect: { ...dialect, hasRowsOfNulls: purpose === 'table' && isAllText(plan) },
    hasHeader: header !== undefined,
    body,
    preamble: preamble.slice(0, MAX_PREAMBLE_LINES).map(shorten),
    sizeLine,
    firstRows: rows.map(({ fields }) => fields.slice(0, SHOWN_FIELDS).map(shorten)),
    warnings,
  };
}

export const guessLayout = defineTask('files.layout', async (task, request: LayoutRequest, source: Source) => ({
  layout: findLayout(await readHead(task, source, request), request),
}));
