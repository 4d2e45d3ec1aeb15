import { refuseUnused } from '../../engine/core/common/options.ts';
import type { Job } from '../../engine/core/driver/job.ts';
import { defineOperator } from '../../engine/core/driver/operator.ts';
import { withFileNames } from '../../engine/data/columns/table-source.ts';
import type { Schema, Table } from '../../engine/data/columns/types.ts';
import { readExcel, type ExcelRows } from './excel/read-excel.ts';
import { layoutOf } from './delimited/read-delimited.ts';
import { keyColumnsOf, refuseKeysInRoles, withKeyColumns, withoutKeys } from './folders/key-columns.ts';
import { readDelimitedFiles, type DelimitedFiles } from './folders/read-delimited-files.ts';
import { fileError } from './input/errors.ts';
import { FORMAT_NAMES, type Format } from './input/format.ts';
import { openInput, type Input, type Part } from './input/open.ts';
import type { JsonRows } from './json/read-json.ts';
import { readJsonTable } from './json/unwrap.ts';
import { readParquet, type ParquetRows } from './parquet/read-parquet.ts';
import type { ReadSettings } from './rows/read-options.ts';
import type { ParsedRows, Purpose } from './rows/roles.ts';

/** A file's rows, with the details that only its format has. */
export type Rows = ParsedRows &
  Partial<DelimitedFiles & JsonRows & ExcelRows & ParquetRows> & {
    /** If folders gave `table` more columns: the files' own, which `assignments` describe. */
    ownSchema?: Schema;
  };

export type TableFormat = 'delimited' | 'json' | 'parquet' | 'excel';

export function isTableFormat(format: Format): format is TableFormat {
  return format === 'delimited' || format === 'json' || format === 'parquet' || format === 'excel';
}

const CHOOSE_FILES = 'Choose files of one format with a pattern, or with the option pathGlobFilter.';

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

/** Records may look like a node-link graph, and a line of text like the start of GML or Pajek. */
function familyOf(format: Format): Format {
  return format === 'node-link' ? 'json' : format === 'gml' || format === 'pajek' ? 'delimited' : format;
}

function refuseMixedFormats({ parts: [first, ...others] }: Input): void {
  const odd = others.find(({ format }) => familyOf(format) !== familyOf(first.format));
  if (!odd) return;
  throw fileError(
    odd.name,
    `this is ${FORMAT_NAMES[odd.format]}, but ${first.name} is ${FORMAT_NAMES[first.format]}. ${CHOOSE_FILES}`,
  );
}

async function readFiles(job: Job, input: Input, purpose: Purpose, settings: ReadSettings): Promise<Rows> {
  refuseMixedFormats(input);
  if (isTableFormat(input.format)) refuseTextOptions(input, purpose, settings);
  if (input.format === 'delimited') return readDelimitedFiles(job, input, purpose, settings);
  if (input.format === 'excel') return readExcel(job, input, purpose, settings);
  if (input.format === 'json') return readJsonTable(job, input, purpose, settings);
  if (input.format === 'parquet') return readParquet(job, input, purpose, settings);
  throw fileError(input.name, `this is a graph in ${FORMAT_NAMES[input.format]}. Read it with spark.read.graph.`);
}

/** The rows of all the input's files, with the columns of their `key=value` folders. */
export async function readRows(job: Job, input: Input, purpose: Purpose, settings: ReadSettings): Promise<Rows> {
  const keys = keyColumnsOf(input, settings);
  if (keys.length === 0) return readFiles(job, input, purpose, settings);
  refuseKeysInRoles(input, keys, purpose, settings);
  const isByPosition = input.format === 'delimited' && settings.schema?.isComplete;
  const own =
    isByPosition && (await layoutOf(job, input, { settings: { ...settings, schema: undefined }, purpose: 'table' }));
  const rows = await readFiles(job, input, purpose, withoutKeys(settings, keys, own ? own.names : []));
  if (purpose === 'ratings') return rows;
  return {
    ...rows,
    ownSchema: rows.table.schema,
    table: withKeyColumns(job, input.name, rows.table, rows.partOfSplit!, keys),
  };
}

export interface FileRead {
  name: string;
  settings: ReadSettings;
}

const READERS: Partial<Record<Format, string>> = { delimited: 'csv', json: 'json', parquet: 'parquet', excel: 'excel' };

function partAs(part: Part, wanted: TableFormat, settings: ReadSettings, isAlone: boolean): Part {
  const { format, name } = part;
  const isPlainlyOther =
    wanted === 'delimited'
      ? format === 'parquet' ||
        format === 'excel' ||
        (['json', 'node-link', 'gexf', 'graphml'].includes(format) && settings.sep === undefined)
      : format !== wanted && (wanted !== 'json' || (format !== 'delimited' && format !== 'node-link'));
  if (!isPlainlyOther) return { ...part, format: wanted };
  if (part.size === 0) throw fileError(name, 'the file is empty. Check that it was saved in full.');
  const reader = `spark.read.${READERS[format] ?? 'graph'}`;
  throw fileError(
    name,
    `this looks like ${FORMAT_NAMES[format]}, not ${FORMAT_NAMES[wanted]}. ${isAlone ? `Read it with ${reader}.` : CHOOSE_FILES}`,
  );
}

/** Applies the format that the user asked for, unless a file is clearly in another. */
export function readAs(input: Input, wanted: TableFormat, settings: ReadSettings): Input {
  const isAlone = input.parts.every(({ format }) => format === input.format);
  return { ...input, format: wanted, parts: input.parts.map((part) => partAs(part, wanted, settings, isAlone)) };
}

export const readTable = defineOperator(
  'read',
  async (job: Job, _: [], { name, settings, format }: FileRead & { format?: TableFormat }): Promise<Table> => {
    const input = await openInput(job, name, settings);
    const { table, partOfSplit } = await readRows(
      job,
      format ? readAs(input, format, settings) : input,
      'table',
      settings,
    );
    return withFileNames(
      table,
      partOfSplit?.map((part) => input.parts[part].name),
    );
  },
);
