import type { CombineInput } from '../../core/driver/combine.ts';
import { defineTask } from '../../core/executor/task.ts';
import { concatBatches } from '../../data/columns/concat.ts';
import type { Range } from '../../data/columns/partitioning.ts';
import type { Batch } from '../../data/columns/types.ts';
import { workspaceOf } from '../vectors/workspace.ts';
import { runPipeline, type Pipeline } from './pipeline.ts';
import { readShuffle, type ShuffleBatch } from './shuffle.ts';

/** Reduces partial results, such as states of aggregates, to fewer rows of the same layout. */
export type CombinePipeline = Omit<Pipeline, 'source'>;

/** For the outputs of a shuffle, each task takes a range of its partitions. */
export const combineOutputs = defineTask(
  'sql.combine',
  (task, { options, outputs }: CombineInput<Batch, CombinePipeline>, destinations: Range) => {
    const space = workspaceOf(task);
    const rows =
      options.sink.kind === 'shuffle'
        ? readShuffle(space, outputs as ShuffleBatch[], options.types, destinations)
        : concatBatches(space, options.types, outputs);
    return runPipeline.run(task, { ...options, source: { kind: 'batches' } }, [rows]);
  },
);
