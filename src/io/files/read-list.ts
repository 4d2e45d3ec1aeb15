import type { Job } from '../../engine/core/driver/job.ts';
import type { Input } from './input/open.ts';
import { readRows, type Rows } from './read-table.ts';
import type { ReadSettings } from './rows/read-options.ts';
import { areKeysChosen, type Purpose } from './rows/roles.ts';
import { checkUnnamedRecords } from './rows/unnamed-records.ts';

/** The rows of a list of edges or ratings, in any table format. */
export async function readList(
  job: Job,
  input: Input,
  purpose: Extract<Purpose, 'edges' | 'ratings'>,
  settings: ReadSettings,
): Promise<Rows> {
  const rows = await readRows(job, input, purpose, settings);
  if (!rows.layout && !areKeysChosen(purpose, settings) && rows.names.every((name, field) => name === `_c${field}`)) {
    const { table } = await readRows(job, input, 'table', { ...settings, schema: undefined });
    await checkUnnamedRecords(job, input.name, purpose, table);
  }
  return rows;
}
