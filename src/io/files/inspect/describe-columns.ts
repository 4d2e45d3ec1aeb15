// What can be said of a file's columns without reading its rows, so that guesses can be corrected when the read fails.
import { toErrorData } from '../../../engine/core/common/errors.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { isNumeric, isTemporal } from '../../../engine/data/columns/data-types.ts';
import type { Layout } from '../delimited/layout.ts';
import { layoutOf } from '../delimited/read-delimited.ts';
import { openSheet } from '../excel/read-excel.ts';
import type { Input } from '../input/open.ts';
import { isTableFormat, readRows } from '../read-table.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Candidate } from '../rows/role-names.ts';
import type { Assignment, Purpose } from '../rows/roles.ts';
import { kindByLayout, kindByNames, seemsPlainText, type FileKind } from './guess-kind.ts';
import { PREVIEW_ROWS } from './preview.ts';

export interface ColumnFacts {
  /** The file's own columns, and the roles that they were given. */
  names?: string[];
  assignments?: Assignment[];
  text?: { separator: string; hasHeader: boolean; firstRows: string[][] };
}

/** Whether an error says nothing about the file, but stops the job or has it planned again. */
export function isForTheDriver(error: unknown): boolean {
  return ['CancelledError', 'NotIndexedError', 'OverturnedError'].includes(toErrorData(error).name);
}

/** The read itself reports why a file cannot be read. */
function unlessUnreadable<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (isForTheDriver(error)) throw error;
    return undefined;
  });
}

function hasLayout({ format }: Input): boolean {
  return format === 'delimited' || format === 'excel';
}

async function findLayout(job: Job, input: Input, purpose: Purpose, settings: ReadSettings): Promise<Layout> {
  const text = input.format === 'excel' ? await openSheet(job, input, purpose, settings) : { input, settings };
  return layoutOf(job, text.input, { settings: text.settings, purpose });
}

/** With its ends given, a list is asked no questions, and with every column as text, no value is at fault. */
function findPlainLayout(
  job: Job,
  input: Input,
  purpose: 'table' | 'edges',
  settings: ReadSettings,
): Promise<Layout | undefined> {
  const ends = purpose === 'edges' && { src: 0, dst: 1 };
  return unlessUnreadable(
    findLayout(job, input, purpose, { ...settings, ...ends, schema: undefined, inferSchema: false }),
  );
}

async function typedColumns(job: Job, input: Input, settings: ReadSettings): Promise<Candidate[] | undefined> {
  const rows = await unlessUnreadable(readRows(job, input, 'table', { ...settings, schema: undefined }));
  return rows?.table.schema.map(({ name, type }) => ({
    name,
    holds: isNumeric(type) ? 'numbers' : isTemporal(type) ? 'dates' : 'other',
  }));
}

export async function guessKind(job: Job, input: Input, settings: ReadSettings): Promise<FileKind> {
  if (!isTableFormat(input.format)) return 'graph';
  const file = input.name.split('/').at(-1)!;
  if (!hasLayout(input)) return kindByNames(file, (await typedColumns(job, input, settings)) ?? []);
  const list = await findPlainLayout(job, input, 'edges', settings);
  const kind = list ? kindByLayout(file, list) : 'table';
  if (kind !== 'table' || input.format !== 'delimited') return kind;
  return seemsPlainText(input.parts[0].name, await findPlainLayout(job, input, 'table', settings)) ? 'lines' : 'table';
}

export async function describeColumns(
  job: Job,
  input: Input,
  purpose: Purpose,
  settings: ReadSettings,
): Promise<ColumnFacts> {
  if (!isTableFormat(input.format)) return {};
  if (!hasLayout(input)) return { names: (await typedColumns(job, input, settings))?.map(({ name }) => name) };
  const own = await unlessUnreadable(findLayout(job, input, purpose, settings));
  const layout =
    own ??
    (purpose === 'table' ? undefined : await findPlainLayout(job, input, 'edges', settings)) ??
    (await findPlainLayout(job, input, 'table', settings));
  if (!layout) return {};
  const { names, dialect, hasHeader, firstRows } = layout;
  return {
    names,
    assignments: own?.columns,
    text: { separator: dialect.separator, hasHeader, firstRows: firstRows.slice(0, PREVIEW_ROWS) },
  };
}
