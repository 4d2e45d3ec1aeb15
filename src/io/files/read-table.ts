import { refuseUnused } from '../../engine/core/common/options.ts';
import type { Job } from '../../engine/core/driver/job.ts';
import { defineOperator } from '../../engine/core/driver/operator.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { readDelimited, type DelimitedRows } from './delimited/read-delimited.ts';
import { readExcel, type ExcelRows } from './excel/read-excel.ts';
import { fileError } from './input/errors.ts';
import { FORMAT_NAMES, type Format } from './input/format.ts';
import { openInput, type Input } from './input/open.ts';
import type { JsonRows } from './json/read-json.ts';
import { readJsonTable } from './json/unwrap.ts';
import { readParquet } from './parquet/read-parquet.ts';
import type { ReadSettings } from './rows/read-options.ts';
import type { ParsedRows, Purpose } from './rows/roles.ts';

/** A file's rows, with the details that only its format has. */
export type Rows = ParsedRows & Partial<DelimitedRows & JsonRows & ExcelRows>;

export type TableFormat = 'delimited' | 'json' | 'parquet' | 'excel';

export function isTableFormat(format: Format): format is TableFormat {
  return format === 'delimited' || format === 'json' || format === 'parquet' || format === 'excel';
}

const DIALECT_OPTIONS = ['sep', 'quote', 'escape', 'comment'] as const;
const DELIMITED_OPTIONS = [...DIALECT_OPTIONS, 'header', 'skipRows', 'trim', 'inferSchema'] as const;

/** `load`, `ratings` and `graph` take the options of delimited text, and only the file says whether they apply. */
function refuseTextOptions({ name, format }: Input, purpose: Purpose, settings: ReadSettings): void {
  const call = `the reader of ${name}`;
  const when = `on ${FORMAT_NAMES[format]}`;
  if (format !== 'excel') refuseUnused(call, settings, ['sheet'], when);
  if (format !== 'json') refuseUnused(call, settings, ['records', 'orient'], when);
  if (format === 'delimited') return;
  if (format === 'excel') return refuseUnused(call, settings, DIALECT_OPTIONS, when);
  refuseUnused(call, settings, DELIMITED_OPTIONS, when);
  // A graph's two files share the rest, and the other file may be text.
  if (purpose === 'edges' || purpose === 'vertices') return;
  refuseUnused(call, { nullValue: settings.nullValues }, ['nullValue'], when);
  if (format === 'parquet') refuseUnused(call, settings, ['encoding'], when);
}

export async function readRows(job: Job, input: Input, purpose: Purpose, settings: ReadSettings): Promise<Rows> {
  if (isTableFormat(input.format)) refuseTextOptions(input, purpose, settings);
  if (input.format === 'delimited') return readDelimited(job, input, { settings, purpose });
  if (input.format === 'excel') return readExcel(job, input, purpose, settings);
  if (input.format === 'json') return readJsonTable(job, input, purpose, settings);
  if (input.format === 'parquet') return readParquet(job, input, purpose, settings);
  throw fileError(input.name, `this is a graph in ${FORMAT_NAMES[input.format]}. Read it with spark.read.graph.`);
}

export interface FileRead {
  name: string;
  settings: ReadSettings;
}

const READERS: Partial<Record<Format, string>> = { delimited: 'csv', json: 'json', parquet: 'parquet', excel: 'excel' };

/** Applies the format that the user asked for, unless the file is clearly in another. */
export function readAs(input: Input, wanted: TableFormat, settings: ReadSettings): Input {
  const { format, name } = input;
  const isPlainlyOther =
    wanted === 'delimited'
      ? format === 'parquet' ||
        format === 'excel' ||
        (['json', 'node-link', 'gexf', 'graphml'].includes(format) && settings.sep === undefined)
      : format !== wanted && (wanted !== 'json' || (format !== 'delimited' && format !== 'node-link'));
  if (!isPlainlyOther) return { ...input, format: wanted };
  if (input.parts[0].size === 0) throw fileError(name, 'the file is empty. Check that it was saved in full.');
  const reader = `spark.read.${READERS[format] ?? 'graph'}`;
  throw fileError(
    name,
    `this looks like ${FORMAT_NAMES[format]}, not ${FORMAT_NAMES[wanted]}. Read it with ${reader}.`,
  );
}

export const readTable = defineOperator(
  'read',
  async (job: Job, _: [], { name, settings, format }: FileRead & { format?: TableFormat }): Promise<Table> => {
    const input = await openInput(job, name, settings.encoding);
    return (await readRows(job, format ? readAs(input, format, settings) : input, 'table', settings)).table;
  },
);
