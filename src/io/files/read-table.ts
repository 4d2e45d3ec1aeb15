import type { Table } from '../../engine/data/columns/types.ts';
import type { Job } from '../../engine/core/driver/job.ts';
import { defineOperator } from '../../engine/core/plan/plan.ts';
import { fileError } from './faults.ts';
import { FORMAT_NAMES, type Format } from './format.ts';
import { openInput, type Input } from './open.ts';
import type { ReadSettings } from './read-options.ts';
import { readRows, type TableFormat } from './read-rows.ts';

export interface FileRead {
  name: string;
  settings: ReadSettings;
}

const READERS: Partial<Record<Format, string>> = { delimited: 'csv', json: 'json', parquet: 'parquet' };

/** The user's word for the format is taken, unless the file is plainly something else. */
export function readAs(input: Input, wanted: TableFormat, settings: ReadSettings): Input {
  const { format, name } = input;
  const isPlainlyOther =
    wanted === 'delimited'
      ? format === 'parquet' ||
        (['json', 'node-link', 'gexf', 'graphml'].includes(format) && settings.sep === undefined)
      : format !== wanted && (wanted === 'parquet' || (format !== 'delimited' && format !== 'node-link'));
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
