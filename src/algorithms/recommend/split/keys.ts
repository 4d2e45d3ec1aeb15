// A split cuts a table into training and test rows, each in their old order. Every row gets a key, its time or a
// random number, and the rows from a cutoff key on are for testing.
import { typeName } from '../../../engine/data/columns/data-types.ts';
import { gather } from '../../../engine/data/columns/gather.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import type { Batch, Table } from '../../../engine/data/columns/types.ts';
import type { Dataset } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { numbersOf } from '../../../engine/data/ids/survey.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { seedFrom } from '../../../engine/core/common/fingerprint.ts';
import { draw } from '../draw.ts';
import { requireColumn } from '../ratings/columns.ts';
import { surveyRatings } from '../ratings/survey.ts';

const TIME_KINDS = ['long', 'double', 'date', 'timestamp'];

export interface SplitSettings {
  part: 'train' | 'test';
  testFraction: number;
  /** Without it, the keys are times. */
  seed?: number;
  userCol?: string;
  timestampCol?: string;
}

export interface Piece {
  batch: Batch;
  keys: Slice<'f64'>;
}

export async function keysOf(
  job: Job,
  table: Table,
  { seed, timestampCol }: SplitSettings,
): Promise<Dataset<Slice<'f64'>>> {
  const { partitions, schema } = table;
  if (seed !== undefined) return job.dataset({ name: 'Draw the rows', task: drawTask, shared: seed, partitions });
  const column = requireColumn(schema, 'timestamp', timestampCol);
  const { name, type } = schema[column];
  if (!TIME_KINDS.includes(type.kind)) {
    throw new KindlingError(
      `The column "${name}" has the type ${typeName(type)}, which holds no times. Cast it to a timestamp first.`,
    );
  }
  await surveyRatings(job, table, column);
  return job.dataset({ name: 'Read the times', task: timesTask, shared: column, partitions });
}

const drawTask = defineTask('split.draw', (task, seed: number, { rows }: Batch) => {
  const [keys, slice] = allocateArray(task, 'f64', rows);
  const partitionSeed = seedFrom(seed, task.partition);
  for (let row = 0; row < rows; row++) keys[row] = draw(partitionSeed, row);
  return slice;
});

const timesTask = defineTask('split.times', (task, column: number, { rows, columns }: Batch) => {
  const slice = task.allocate('f64', rows);
  task.heap.view(slice).set(numbersOf(task.heap, columns[column]));
  return slice;
});

export function keepPart(
  task: TaskContext,
  batch: Batch,
  part: SplitSettings['part'],
  isTest: (row: number) => boolean,
): Batch {
  const kept = task.heap.view(task.allocate('i32', batch.rows));
  const wantsTest = part === 'test';
  let rows = 0;
  for (let row = 0; row < batch.rows; row++) if (isTest(row) === wantsTest) kept[rows++] = row;
  task.rows = batch.rows;
  return { rows, columns: batch.columns.map((column) => gather(task, column, kept.subarray(0, rows))) };
}
