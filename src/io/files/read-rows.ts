import type { Table } from '../../engine/data/columns/types.ts';
import type { Job } from '../../engine/core/driver/job.ts';
import type { CellType } from './fields/cell-type.ts';
import type { Layout } from './delimited/layout.ts';
import { readDelimited } from './delimited/read-delimited.ts';
import { fileError } from './faults.ts';
import { FORMAT_NAMES, type Format } from './format.ts';
import { readJson } from './json/read-json.ts';
import type { Input } from './open.ts';
import { readParquet } from './parquet/read-parquet.ts';
import type { ReadSettings } from './read-options.ts';
import type { Assignment, Purpose } from './roles.ts';

/** A file's rows, with the columns that the purpose wants. */
export interface Rows {
  table: Table;
  rows: number;
  badRows: number;
  /** The file's own columns, and which of them the table's are. */
  names: string[];
  assignments: Assignment[];
  /** Only for delimited text. */
  layout?: Layout;
  cellTypes?: CellType[];
  hasQuotedBreaks?: boolean;
  /** Only for JSON: the names as they are written, and how the records follow one another. */
  json?: { keys: string[]; form: 'lines' | 'array' | 'run' };
}

export type TableFormat = 'delimited' | 'json' | 'parquet';

export function isTableFormat(format: Format): format is TableFormat {
  return format === 'delimited' || format === 'json' || format === 'parquet';
}

export async function readRows(job: Job, input: Input, purpose: Purpose, settings: ReadSettings): Promise<Rows> {
  if (input.format === 'delimited') return readDelimited(job, input, { settings, purpose });
  if (input.format === 'json') return readJson(job, input, purpose, settings);
  if (input.format === 'parquet') return readParquet(job, input, purpose, settings);
  throw fileError(input.name, `this is a graph in ${FORMAT_NAMES[input.format]}. Read it with spark.read.graph.`);
}
