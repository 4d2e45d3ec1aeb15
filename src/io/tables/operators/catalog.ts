// What SQL's statements ask of the catalogue. None of it reads a table's rows.
import { suggest } from '../../../engine/core/common/errors.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { BOOLEAN, STRING } from '../../../engine/data/columns/data-types.ts';
import { smallTable } from '../../../engine/sql/physical/local-table.ts';
import { matchesPattern } from '../../../engine/sql/syntax/name-pattern.ts';
import { errorAt, type Place } from '../../../engine/sql/syntax/place.ts';
import { unreadableError } from '../catalog/reader.ts';
import { NO_STORAGE } from '../nodes/storage-host.ts';
import { storeOf } from './client.ts';
import { savedTableNames } from './open.ts';
import { TABLE_KIND } from './save.ts';

/** A saved table's columns, with no rows. Its user does not depend on the rows, and so may replace them. */
export const emptyCopy = defineOperator(
  'tableColumns',
  async (job, _: [], { name, place }: { name: string; place?: Place }) => {
    const current = await storeOf(job).peek(name);
    if (current === 'unreadable') throw unreadableError(name);
    if (current !== 'absent' && current.unit.kind === TABLE_KIND)
      return smallTable(job, current.unit.tables[0].schema, []);
    const known = await savedTableNames(job);
    const advice = known.length > 0 ? suggest(name, known) : 'Make one with CREATE TABLE.';
    throw errorAt(place, `There is no saved table "${name}". ${advice}`, { condition: 'TABLE_OR_VIEW_NOT_FOUND' });
  },
);

function namesIfStored(job: Job): Promise<string[]> {
  return savedTableNames(job).catch((error: Error) => {
    if (error.name !== NO_STORAGE) throw error;
    return [];
  });
}

export const savedNames = defineOperator<[], null, string[]>('listTables', namesIfStored);

const TABLE_LIST = [
  { name: 'namespace', type: STRING },
  { name: 'tableName', type: STRING },
  { name: 'isTemporary', type: BOOLEAN },
];

/** SHOW TABLES: the saved tables, and then these temporary views. */
export const showTables = defineOperator(
  'SHOW_TABLES',
  async (job, _: [], { views, pattern }: { views: string[]; pattern?: string }) => {
    const saved = await namesIfStored(job);
    const listed = (names: string[]): string[] => names.filter((name) => matchesPattern(name, pattern)).sort();
    return smallTable(job, TABLE_LIST, [
      ...listed(saved).map((name) => ['default', name, false]),
      ...listed(views).map((name) => ['', name, true]),
    ]);
  },
);
