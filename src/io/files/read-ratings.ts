import type { Job } from '../../engine/core/driver/job.ts';
import { defineOperator } from '../../engine/core/driver/operator.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { DOUBLE } from '../../engine/data/columns/data-types.ts';
import { allocateArray } from '../../engine/data/columns/scratch.ts';
import type { Batch, Table } from '../../engine/data/columns/types.ts';
import { excerpt } from './input/errors.ts';
import { openInput } from './input/open.ts';
import { readList } from './read-list.ts';
import type { FileRead } from './read-table.ts';
import { reportRoles } from './rows/roles.ts';

const RATING_POSITION = 2;

const rateAllOne = defineTask('files.rateAllOne', (task, _: undefined, { rows, columns }: Batch): Batch => {
  const [ones, slice] = allocateArray(task, 'f32', rows);
  ones.fill(1);
  task.rows = rows;
  return { rows, columns: columns.toSpliced(RATING_POSITION, 0, plain(slice)) };
});

/** The columns user, item and rating, and timestamp if the file has one. */
export const readRatings = defineOperator(
  'read.ratings',
  async (job: Job, _: [], { name, settings }: FileRead): Promise<Table> => {
    const input = await openInput(job, name, settings);
    const { table, names, assignments } = await readList(job, input, 'ratings', settings);
    reportRoles(job, name, { names, assignments });
    if (assignments.some(({ role }) => role === 'rating')) return table;
    const unused = names.filter((_name, field) => !assignments.some((assignment) => assignment.field === field));
    if (unused.length > 0 && settings.rating === undefined) {
      job.notify(
        `${name}: no column looks like a rating, so each row counts as 1. To use ${excerpt(unused[0])} or another, name it with the option rating.`,
      );
    }
    const rated = job.dataset({
      name: 'Count each row as 1',
      task: rateAllOne,
      shared: undefined,
      partitions: table.partitions,
      retention: 'kept',
    });
    return {
      schema: table.schema.toSpliced(RATING_POSITION, 0, { name: 'rating', type: DOUBLE }),
      partitions: rated.blocks,
    };
  },
);
