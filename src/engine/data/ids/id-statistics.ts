import { KindlingError } from '../../core/common/errors.ts';
import type { Block } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import { numbersOf, type Numbers } from '../columns/read.ts';
import type { Batch } from '../columns/types.ts';

/** One id column of one partition. */
export interface IdPartition<Rows = Block<Batch>> {
  batch: Rows;
  column: number;
  name: string;
}

export type IntegerEncoding = 'i32' | 'f64' | 'i64';

export interface IdStatistics {
  rows: number;
  /** Of the integers; rounded where they are beyond the safe ones. */
  least: number;
  greatest: number;
  /** The narrowest that holds them all. */
  encoding: IntegerEncoding;
}

interface PartitionStatistics {
  rows: number;
  least: number;
  greatest: number;
  firstNull: number;
}

function checkWhole(values: Numbers, name: string): void {
  const misfit = values.find((value) => !Number.isSafeInteger(value));
  if (misfit === undefined) return;
  throw new KindlingError(
    `Ids are whole numbers or text, but the column "${name}" holds ${misfit}. Read it as text, or cast it to a string.`,
  );
}

const scanPartition = defineTask(
  'ids.survey',
  (task, _shared: undefined, piece: IdPartition<Batch>): PartitionStatistics => {
    const { rows, columns } = piece.batch;
    const column = columns[piece.column];
    const firstNull = column.nulls ? task.heap.view(column.nulls).indexOf(1) : -1;
    task.rows = rows;
    if (column.encoding !== 'plain' || rows === 0) return { rows, least: Infinity, greatest: -Infinity, firstNull };
    const values = numbersOf(task.heap, column);
    if (column.values.$slice === 'f32' || column.values.$slice === 'f64') checkWhole(values, piece.name);
    let least = values[0];
    let greatest = least;
    for (let row = 1; row < rows; row++) {
      const value = values[row];
      if (value < least) least = value;
      if (value > greatest) greatest = value;
    }
    return { rows, least, greatest, firstNull };
  },
);

function checkNoNull(pieces: IdPartition[], surveys: PartitionStatistics[]): void {
  const faulty = surveys.findIndex(({ firstNull }) => firstNull >= 0);
  if (faulty < 0) return;
  const { name } = pieces[faulty];
  const earlier = surveys.filter((_, i) => i < faulty && pieces[i].name === name);
  const row = earlier.reduce((total, { rows }) => total + rows, surveys[faulty].firstNull + 1);
  throw new KindlingError(
    `The column "${name}" must hold an id in every row, but row ${row} of the data has none. ` +
      `Fill it in, or leave such rows out with na.drop({ subset: [${JSON.stringify(name)}] }).`,
  );
}

/** Checks the ids, and finds what decides how they are indexed. */
export async function scanIds(procedure: Procedure, pieces: IdPartition[]): Promise<IdStatistics> {
  const surveys = await procedure.stage({
    name: 'Survey the ids',
    task: scanPartition,
    shared: undefined,
    partitions: pieces,
  });
  checkNoNull(pieces, surveys);
  const rows = surveys.reduce((total, survey) => total + survey.rows, 0);
  const least = surveys.reduce((bound, survey) => Math.min(bound, survey.least), Infinity);
  const greatest = surveys.reduce((bound, survey) => Math.max(bound, survey.greatest), -Infinity);
  if (least > greatest) return { rows, least: 0, greatest: 0, encoding: 'i32' };
  const isSafe = Number.isSafeInteger(least) && Number.isSafeInteger(greatest);
  const isSmall = least >= -(2 ** 31) && greatest < 2 ** 31;
  return { rows, least, greatest, encoding: isSmall ? 'i32' : isSafe ? 'f64' : 'i64' };
}
