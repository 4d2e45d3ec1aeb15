// Train/test splits, which keep the rows' order. Every row gets a key, its time or a random number, and rows at or
// after a cutoff key are the test set.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { seedFrom } from '../../../engine/core/common/fingerprint.ts';
import { uniformHash } from '../../../engine/core/common/random.ts';
import type { Dataset } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { typeName } from '../../../engine/data/columns/data-types.ts';
import { gather } from '../../../engine/data/columns/gather.ts';
import { withPlainNumbers } from '../../../engine/data/columns/plain-numbers.ts';
import { numbersOf } from '../../../engine/data/columns/read.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import type { Batch, Table } from '../../../engine/data/columns/types.ts';
import { indexIds, type IdIndex } from '../../../engine/data/ids/id-index.ts';
import { lookUpIds } from '../../../engine/data/ids/lookup.ts';
import type { Entries } from './bins.ts';
import { requireColumn } from './columns.ts';
import { defaultBlockCount, groupEntries } from './group.ts';
import { viewBlock, type RatingBlock } from './ratings.ts';
import { ratingStatistics } from './statistics.ts';
import { TIME_KINDS } from './times.ts';

export interface SplitSettings {
  part: 'train' | 'test';
  testFraction: number;
  /** The seed of random keys. Without it, the keys are times. */
  seed?: number;
  userCol?: string;
  timestampCol?: string;
}

interface KeyedBatch {
  batch: Batch;
  keys: Slice<'f64'>;
}

async function keysOf(job: Job, table: Table, { seed, timestampCol }: SplitSettings): Promise<Dataset<Slice<'f64'>>> {
  const { partitions, schema } = table;
  if (seed !== undefined) return job.dataset({ name: 'Draw the rows', task: drawTask, shared: seed, partitions });
  const column = requireColumn(schema, 'timestamp', timestampCol);
  const { name, type } = schema[column];
  if (!TIME_KINDS.includes(type.kind)) {
    throw new KindlingError(
      `The column "${name}" has the type ${typeName(type)}, which holds no times. Cast it to a timestamp first.`,
    );
  }
  await ratingStatistics(job, table, column);
  return job.dataset({ name: 'Read the times', task: timesTask, shared: column, partitions });
}

const drawTask = defineTask('split.draw', (task, seed: number, { rows }: Batch) => {
  const [keys, slice] = allocateArray(task, 'f64', rows);
  const partitionSeed = seedFrom(seed, task.partition);
  for (let row = 0; row < rows; row++) keys[row] = uniformHash(partitionSeed, row);
  return slice;
});

const timesTask = defineTask('split.times', (task, column: number, { rows, columns }: Batch) => {
  const [times, slice] = allocateArray(task, 'f64', rows);
  times.set(numbersOf(task.heap, columns[column]));
  return slice;
});

function keepPart(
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

/** Beyond this many rows, the cutoff time comes from a systematic sample, which is accurate to 0.1% of the rows. */
const MAX_TIMES_SORTED = 1_000_000;

export const splitByTime = defineOperator(
  'splitByTime',
  async (job, [plan]: [Plan<Table>], settings: SplitSettings): Promise<Table> => {
    const { part, testFraction } = settings;
    const table = await job.lower(plan);
    const keys = await keysOf(job, withPlainNumbers(job, table), settings);
    const [cutoff] = job.dataset({
      name: 'Find the cutoff time',
      task: cutoffTimeTask,
      shared: { keys, testFraction },
      partitions: 1,
      retention: 'kept',
    }).blocks;
    const partitions = table.partitions.map((batch, p) => ({ batch, keys: keys.blocks[p] }));
    const { blocks } = job.dataset({ name: 'Split by time', task: byTimeTask, shared: { cutoff, part }, partitions });
    return { schema: table.schema, partitions: blocks };
  },
);

const cutoffTimeTask = defineTask(
  'split.cutoffTime',
  (task, { keys, testFraction }: { keys: Slice<'f64'>[]; testFraction: number }) => {
    const step = Math.ceil(sumOf(keys.map(({ length }) => length)) / MAX_TIMES_SORTED);
    const sample = task.heap.view(
      task.allocate('f64', sumOf(keys.map(({ length }) => Math.ceil(length / Math.max(1, step))))),
    );
    for (const times of keys.map((slice) => task.heap.view(slice))) {
      for (let row = 0; row < times.length; row += step) sample[task.rows++] = times[row];
    }
    return sample.sort()[sample.length - Math.round(testFraction * sample.length)] ?? Infinity;
  },
);

const byTimeTask = defineTask(
  'split.byTime',
  (task, { cutoff, part }: { cutoff: number; part: SplitSettings['part'] }, own: KeyedBatch) => {
    const times = task.heap.view(own.keys);
    return keepPart(task, own.batch, part, (row) => times[row] >= cutoff);
  },
);

export const splitByUser = defineOperator(
  'splitByUser',
  async (job, [plan]: [Plan<Table>], settings: SplitSettings): Promise<Table> => {
    const { part, testFraction } = settings;
    const table = await job.lower(plan);
    const column = requireColumn(table.schema, 'user', settings.userCol);
    const numbers = withPlainNumbers(job, table);
    const keys = await keysOf(job, numbers, settings);
    const { index } = indexIds(job, 'Index the user ids', [{ table: numbers, column }]);
    const sizes = job.dataset({
      name: 'Count the rows',
      task: sizeTask,
      shared: undefined,
      partitions: table.partitions,
      retention: 'kept',
    });
    const [rows, { count: userCount }] = await Promise.all([job.summarize(sizes), job.summarize(index)]);
    const firstRows = rows.map((_, p) => sumOf(rows.slice(0, p)));
    const entries = job.dataset({
      name: 'Look up the users',
      task: positionsTask,
      shared: { index, column, firstRows },
      partitions: numbers.partitions,
    });
    const grouping = {
      name: 'rows by user',
      keyCount: userCount,
      blockCount: defaultBlockCount(sumOf(rows)),
      retention: 'once',
    } as const;
    const cutoffs = job.dataset({
      name: "Find each user's cutoff",
      task: userCutoffsTask,
      shared: { keys, firstRows, testFraction },
      partitions: groupEntries(job, entries.blocks, grouping),
      retention: 'kept',
    });
    const partitions = table.partitions.map((batch, p) => ({
      batch,
      keys: keys.blocks[p],
      entries: entries.blocks[p],
    }));
    const { blocks } = job.dataset({ name: 'Split by user', task: byUserTask, shared: { cutoffs, part }, partitions });
    return { schema: table.schema, partitions: blocks };
  },
);

const sizeTask = defineTask('split.size', (_task, _shared: undefined, { rows }: Batch) => rows);

/** Entries keyed by user. `others` holds each row's position in the whole table, instead of an item. */
const positionsTask = defineTask(
  'split.positions',
  (
    task,
    { index, column, firstRows }: { index: IdIndex; column: number; firstRows: number[] },
    batch: Batch,
  ): Entries => {
    const [positions, others] = allocateArray(task, 'i32', batch.rows);
    for (let row = 0; row < batch.rows; row++) positions[row] = firstRows[task.partition] + row;
    return { keys: lookUpIds(task, index, batch.columns[column]), others };
  },
);

/** Each user's first test row, in order of key and then of position. */
interface Cutoffs {
  firstUser: number;
  keys: Slice<'f64'>;
  positions: Slice<'i32'>;
}

interface CutoffsInput {
  keys: Slice<'f64'>[];
  firstRows: number[];
  testFraction: number;
}

const userCutoffsTask = defineTask(
  'split.userCutoffs',
  (task, { keys, firstRows, testFraction }: CutoffsInput, block: RatingBlock): Cutoffs => {
    const { heap } = task;
    const cutoffs = {
      firstUser: block.firstRow,
      keys: task.allocate('f64', block.rows),
      positions: task.allocate('i32', block.rows),
    };
    const [cutoffKeys, cutoffPositions] = [heap.view(cutoffs.keys).fill(Infinity), heap.view(cutoffs.positions)];
    const [offsets, allPositions] = viewBlock(heap, block);
    const keysByPartition = keys.map((slice) => heap.view(slice));
    const [userKeys, scratch] = [new Float64Array(block.maxRowLength), new Float64Array(block.maxRowLength)];
    for (let user = 0; user < block.rows; user++) {
      const count = offsets[user + 1] - offsets[user];
      const trainCount = Math.max(1, count - Math.round(testFraction * count));
      if (trainCount === count) continue;
      for (let i = 0, p = 0; i < count; i++) {
        const position = allPositions[offsets[user] + i];
        while (position >= firstRows[p] + keysByPartition[p].length) p++;
        userKeys[i] = scratch[i] = keysByPartition[p][position - firstRows[p]];
      }
      const sorted = scratch.subarray(0, count).sort();
      const cutoff = sorted[trainCount];
      let first = userKeys.indexOf(cutoff);
      for (let tie = sorted.indexOf(cutoff); tie < trainCount; tie++) first = userKeys.indexOf(cutoff, first + 1);
      cutoffKeys[user] = cutoff;
      cutoffPositions[user] = allPositions[offsets[user] + first];
    }
    task.rows = allPositions.length;
    return cutoffs;
  },
);

const byUserTask = defineTask(
  'split.byUser',
  (
    task,
    { cutoffs, part }: { cutoffs: Cutoffs[]; part: SplitSettings['part'] },
    own: KeyedBatch & { entries: Entries },
  ) => {
    const { heap } = task;
    const userCount = sumOf(cutoffs.map(({ keys }) => keys.length));
    const [cutoffKeys] = allocateArray(task, 'f64', userCount);
    const [cutoffPositions] = allocateArray(task, 'i32', userCount);
    for (const { firstUser, keys, positions } of cutoffs) {
      cutoffKeys.set(heap.view(keys), firstUser);
      cutoffPositions.set(heap.view(positions), firstUser);
    }
    const [keys, users, positions] = [heap.view(own.keys), heap.view(own.entries.keys), heap.view(own.entries.others)];
    return keepPart(task, own.batch, part, (row) => {
      const cutoff = cutoffKeys[users[row]];
      return keys[row] > cutoff || (keys[row] === cutoff && positions[row] >= cutoffPositions[users[row]]);
    });
  },
);
