import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Heap } from '../../../engine/core/memory/heap.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { numbersOf } from '../../../engine/data/columns/read.ts';
import type { Batch, Column, Table } from '../../../engine/data/columns/types.ts';
import type { RatingScale } from './ratings.ts';

const LARGEST_FLOAT = 3.4e38;

interface PartitionSurvey {
  rows: number;
  total: number;
  squares: number;
  min: number;
  max: number;
  fault?: { row: number; found: string };
}

/** Counts the ratings and finds their scale, and refuses any that is not a finite number. Without a column, each is 1. */
export async function surveyRatings(
  planner: Planner,
  table: Table,
  column: number | undefined,
): Promise<{ count: number; scale: RatingScale }> {
  const { partitions } = table;
  const surveys = await planner.summarize(
    planner.dataset({ name: 'Check the ratings', task: surveyTask, shared: { column }, partitions, retention: 'kept' }),
  );
  let count = 0;
  for (const { rows, fault } of surveys) {
    if (fault) {
      const { name } = table.schema[column!];
      throw new KindlingError(
        `The column "${name}" must hold a finite number in every row, but row ${count + fault.row + 1} of the data has ` +
          `${fault.found}. Correct it, or leave such rows out with na.drop({ subset: [${JSON.stringify(name)}] }).`,
      );
    }
    count += rows;
  }
  const mean = sumOf(surveys.map(({ total }) => total)) / count;
  const deviation = Math.sqrt(Math.max(0, sumOf(surveys.map(({ squares }) => squares)) / count - mean * mean));
  const min = Math.min(...surveys.map((survey) => survey.min));
  const max = Math.max(...surveys.map((survey) => survey.max));
  return { count, scale: { mean, deviation, min, max } };
}

const surveyTask = defineTask(
  'ratings.survey',
  (task, { column }: { column?: number }, { rows, columns }: Batch): PartitionSurvey => {
    task.rows = rows;
    return column === undefined
      ? { rows, total: rows, squares: rows, min: 1, max: 1 }
      : surveyColumn(task.heap, columns[column]);
  },
);

function surveyColumn(heap: Heap, column: Column): PartitionSurvey {
  const values = numbersOf(heap, column);
  const firstNull = column.nulls ? heap.view(column.nulls).indexOf(1) : -1;
  let fault = firstNull < 0 ? undefined : { row: firstNull, found: 'none' };
  let total = 0;
  let squares = 0;
  let min = Infinity;
  let max = -Infinity;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (!(Math.abs(value) <= LARGEST_FLOAT)) fault ??= { row, found: String(value) };
    total += value;
    squares += value * value;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return { rows: values.length, total, squares, min, max, fault };
}
