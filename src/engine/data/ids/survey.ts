import type { Batch, Column } from '../columns/types.ts';
import type { Block } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { KindlingError } from '../../core/common/errors.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';

/** One id column of one partition. */
export interface IdPiece<Rows = Block<Batch>> {
  batch: Rows;
  column: number;
  name: string;
}

export type IntegerEncoding = 'i32' | 'f64' | 'i64';

export interface IdSurvey {
  rows: number;
  /** Of the integers; rounded where they are beyond the safe ones. */
  least: number;
  greatest: number;
  /** The narrowest that holds them all. */
  encoding: IntegerEncoding;
}

interface PieceSurvey {
  rows: number;
  least: number;
  greatest: number;
  firstNull: number;
}

export type Numbers = Uint8Array | Int32Array | Float32Array | Float64Array;

/** The values of a plain column. An integer beyond the safe ones is rounded, but stays beyond them. */
export function numbersOf(heap: Heap, column: Column): Numbers {
  if (column.encoding !== 'plain') throw new TypeError(`A ${column.encoding} column holds no numbers.`);
  const values = heap.view(column.values);
  return values instanceof BigInt64Array ? Float64Array.from(values, Number) : values;
}

function checkWhole(values: Numbers, name: string): void {
  const misfit = values.find((value) => !Number.isSafeInteger(value));
  if (misfit === undefined) return;
  throw new KindlingError(
    `Ids are whole numbers or text, but the column "${name}" holds ${misfit}. Read it as text, or cast it to a string.`,
  );
}

const surveyPiece = defineTask('ids.survey', (task, _shared: undefined, piece: IdPiece<Batch>): PieceSurvey => {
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
});

function checkNoNull(pieces: IdPiece[], surveys: PieceSurvey[]): void {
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
export async function surveyIds(procedure: Procedure, pieces: IdPiece[]): Promise<IdSurvey> {
  const surveys = await procedure.stage({
    name: 'Survey the ids',
    task: surveyPiece,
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
