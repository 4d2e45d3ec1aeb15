// A sheet is written out as tab-separated text with a line for each of its rows, and that is what is read. So headers,
// types, ids and bad rows follow the same rules and options as in CSV.
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { readDelimited, type DelimitedRows } from '../delimited/read-delimited.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { excerpt, fileError, inFile, Unreadable } from '../input/errors.ts';
import { sourceOfBytes } from '../input/made-source.ts';
import type { Input } from '../input/open.ts';
import { readBytes, type Source } from '../input/source.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Purpose } from '../rows/roles.ts';
import { Grid } from './grid.ts';
import { checkFormulas, checkLongNumbers, clearErrors, clearNotesAndTotals, repeatMergedCells } from './table-body.ts';
import { clearAboveTable, type TableTop } from './table-top.ts';
import { MAX_WORKBOOK_BYTES, openWorkbook, readSheet, TOO_LARGE, type Workbook } from './workbook.ts';

export interface SheetChoice {
  /** The names of all the sheets, hidden and empty ones too. */
  sheets: string[];
  /** The one that was read. */
  sheet: string;
}

export interface ExcelRows extends DelimitedRows {
  workbook: SheetChoice;
}

interface SheetRequest {
  purpose: Purpose;
  settings: Pick<ReadSettings, 'sheet' | 'skipRows' | 'header' | 'decimal' | 'mode'>;
}

type SheetText = Source & {
  report: { name: string; size: number; workbook: SheetChoice; top: TableTop; warnings: string[] };
};

const DIALECT = { sep: '\t', quote: '"', escape: '"', comment: '', isSheet: true } satisfies ReadSettings;

async function withWorkbook<T>(
  task: TaskContext,
  source: Source,
  use: (workbook: Workbook) => Promise<T> | T,
): Promise<T> {
  try {
    if (source.size > MAX_WORKBOOK_BYTES) throw new Unreadable(`it has ${formatBytes(source.size)}, and ${TOO_LARGE}`);
    return await use(await openWorkbook(await readBytes(task, source, 0, source.size)));
  } catch (error) {
    throw error instanceof Unreadable ? fileError(source.name, error.message) : error;
  }
}

function fieldOf(text: string): string {
  return /["\t\r\n]|^\s*\\N\s*$|^sep=/i.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The columns that hold anything. One of nothing but errors counts, so this comes before they are cleared. */
function usedColumns({ rows }: Grid): number[] {
  return [...(rows.at(0)?.keys() ?? [])].filter((column) => rows.some((values) => values[column] !== null));
}

function writeGrid(task: TaskContext, grid: Grid, columns: number[], top: number): Uint8Array {
  const lines = grid.rows.map((_, row) => {
    if (row % 1024 === 0) task.checkCancelled();
    const fields = columns.map((column) => fieldOf(grid.text(row, column)));
    // Otherwise a last column without a name would be taken for a separator at the end of the line.
    if (row === top && fields.at(-1) === '') fields[fields.length - 1] = '""';
    return fields.some(Boolean) ? `${fields.join('\t')}\n` : '\n';
  });
  return new TextEncoder().encode(lines.join(''));
}

const convertSheet = defineTask('files.convertSheet', (task, { purpose, settings }: SheetRequest, source: Source) =>
  withWorkbook(task, source, async (opened): Promise<SheetText> => {
    const warnings: string[] = [];
    const sheet = await readSheet(opened, settings.sheet, warnings);
    const name = `${source.name}, sheet ${excerpt(sheet.name)}`;
    const grid = new Grid(sheet, opened.is1904, settings.decimal);
    const top = clearAboveTable(grid, settings, purpose, warnings);
    clearNotesAndTotals(grid, top.row, warnings);
    inFile(name, () => checkFormulas(grid, settings.mode, warnings));
    const columns = usedColumns(grid);
    clearErrors(grid, warnings);
    repeatMergedCells(grid, top.row, warnings);
    checkLongNumbers(grid, warnings);
    const bytes = writeGrid(task, grid, columns, top.row);
    const workbook = { sheets: opened.sheets.map((each) => each.name), sheet: sheet.name };
    return { ...sourceOfBytes(task, name, bytes), report: { name, size: bytes.length, workbook, top, warnings } };
  }),
);

const listSheets = defineTask('files.listSheets', (task, _: undefined, source: Source) =>
  withWorkbook(task, source, ({ sheets }) => ({ names: sheets.map(({ name }) => name) })),
);

export async function sheetNames(job: Job, { name, parts }: Input): Promise<string[]> {
  const stage = { name: `List the sheets of ${name}`, shared: undefined, partitions: [parts[0].source] };
  return (await cachedMetadata(job, job.dataset({ ...stage, task: listSheets }), 'names'))[0];
}

/** A workbook's sheet as delimited text, with the settings that read it. */
export async function openSheet(
  job: Job,
  input: Input,
  purpose: Purpose,
  settings: ReadSettings,
): Promise<{ input: Input; settings: ReadSettings; workbook: SheetChoice; warnings: string[] }> {
  const { sheet, skipRows, header, decimal, mode } = settings;
  const texts = job.dataset({
    name: `Open a sheet of ${input.name}`,
    task: convertSheet,
    shared: { purpose, settings: { sheet, skipRows, header, decimal, mode } },
    partitions: input.parts.map(({ source }) => source),
    retention: 'kept',
  });
  const reports = await cachedMetadata(job, texts, 'report');
  const parts = reports.map(({ name, size }, i) => ({ ...input.parts[i], name, size, source: texts.blocks[i] }));
  const [{ top, workbook }] = reports;
  return {
    input: { ...input, name: parts.length === 1 ? parts[0].name : input.name, format: 'delimited', parts },
    settings: { ...settings, ...DIALECT, skipRows: 0, header: header ?? (top.isHeader || undefined) },
    workbook,
    warnings: reports.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}`)),
  };
}

export async function readExcel(job: Job, input: Input, purpose: Purpose, settings: ReadSettings): Promise<ExcelRows> {
  const sheet = await openSheet(job, input, purpose, settings);
  for (const warning of sheet.warnings) job.notify(warning);
  const rows = await readDelimited(job, sheet.input, { settings: sheet.settings, purpose });
  return { ...rows, workbook: sheet.workbook };
}
