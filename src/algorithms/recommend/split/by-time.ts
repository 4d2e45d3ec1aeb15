import { sumOf } from '../../../engine/data/columns/concat.ts';
import type { Table } from '../../../engine/data/columns/types.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { defineOperator, type Plan } from '../../../engine/core/plan/plan.ts';
import { keepPart, keysOf, type Piece, type SplitSettings } from './keys.ts';

/** Beyond this many rows, the cutoff time comes from an even sample, which is right to a tenth of a percent. */
const MAX_TIMES_SORTED = 1_000_000;

export const splitByTime = defineOperator(
  'splitByTime',
  async (job, [plan]: [Plan<Table>], settings: SplitSettings): Promise<Table> => {
    const { part, testFraction } = settings;
    const table = await job.lower(plan);
    const keys = await keysOf(job, table, settings);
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
  (task, { cutoff, part }: { cutoff: number; part: SplitSettings['part'] }, piece: Piece) => {
    const times = task.heap.view(piece.keys);
    return keepPart(task, piece.batch, part, (row) => times[row] >= cutoff);
  },
);
