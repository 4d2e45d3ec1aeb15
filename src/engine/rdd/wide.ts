import type { Lazy } from '../core/driver/dataset.ts';
import { defineTask } from '../core/executor/task.ts';
import type { Closure } from '../data/closures/closure.ts';
import { mapOutputsOf } from './map-outputs.ts';
import { callOf, defineRdd, defineSink, finishStage, fromSource, pipelineOf, shipFunction } from './lowered.ts';
import type { LoweredRdd, RddPlan } from './lowered.ts';
import type { Side } from './pipeline.ts';
import { mapCombiner, writeRoundRobin, type Combiner } from './shuffle.ts';
import { chooseBounds, keyOrder, writeSortedRuns, type SortedRuns } from './sort.ts';
import type { Call } from './user-function.ts';

// Transformations that end a stage with a shuffle. Its output is kept, so that a later job can skip that stage.

function indexedSplits(partitions: number): { index: number }[] {
  return Array.from({ length: partitions }, (_, index) => ({ index }));
}

const roundRobinSink = defineSink('rdd.writeRoundRobin', (task, records, buckets: number) =>
  writeRoundRobin(task, records, buckets, task.partition),
);

export const repartition = defineRdd(
  'repartition',
  async (job, [input]: [RddPlan], { partitions }: { partitions: number }) => {
    const outputs = finishStage(job, await job.lower(input), roundRobinSink, partitions, 'recent');
    return fromSource(job, { kind: 'roundRobin', outputs }, indexedSplits(partitions));
  },
);

interface ByKey {
  /** Defaults to the count of an input that is partitioned by key, or else of the largest input. */
  partitions: number | undefined;
  /** Collects each key's values in arrays. Otherwise they are combined or, with no combiner, only repartitioned. */
  grouped: boolean;
  combiner?: Combiner<Closure>;
}

function defaultPartitions(inputs: LoweredRdd[]): number {
  const partitioned = inputs.filter((input) => input.partitionedByKey);
  return Math.max(1, ...(partitioned.length > 0 ? partitioned : inputs).map((input) => input.shufflePartitions));
}

export const byKey = defineRdd(
  'byKey',
  async (job, plans: RddPlan[], { partitions: wanted, grouped, combiner }: ByKey) => {
    const inputs = await Promise.all(plans.map((plan) => job.lower(plan)));
    const partitions = wanted ?? defaultPartitions(inputs);
    const isCoPartitioned = inputs.map((input) => input.partitionedByKey && input.splits.length === partitions);
    if (isCoPartitioned[0] && !grouped && !combiner) return inputs[0];

    const how = {
      ...callOf(job),
      combiner: combiner && mapCombiner(combiner, (closure) => shipFunction(job, closure)),
    };
    const sides = inputs.map((input, i): Lazy<Side> =>
      isCoPartitioned[i]
        ? { pipeline: pipelineOf(input) }
        : { outputs: mapOutputsOf(job, input, { buckets: partitions, how }) },
    );
    const splits = indexedSplits(partitions).map(({ index }) => ({
      index,
      parts: inputs.flatMap((input, parent) =>
        isCoPartitioned[parent] ? [{ parent, split: input.splits[index] }] : [],
      ),
    }));
    const coPartitioned = inputs.filter((_, i) => isCoPartitioned[i]);
    return {
      ...fromSource(job, { kind: 'keyed', sides, how, grouped }, splits, coPartitioned),
      partitionedByKey: true,
    };
  },
);

const runsSink = defineSink('rdd.writeRuns', (task, records, { call, ascending }: { call: Call; ascending: boolean }) =>
  writeSortedRuns(task, records, call, keyOrder(ascending)),
);

const boundsTask = defineTask(
  'rdd.chooseBounds',
  (task, { outputs, partitions, ascending }: { outputs: SortedRuns[]; partitions: number; ascending: boolean }) =>
    chooseBounds(task, outputs, partitions, keyOrder(ascending)),
);

export const sortByKey = defineRdd(
  'sortByKey',
  async (
    job,
    [plan]: [RddPlan],
    { partitions: wanted, ascending }: { partitions: number | undefined; ascending: boolean },
  ) => {
    const input = await job.lower(plan);
    const partitions = wanted ?? Math.max(1, input.shufflePartitions);
    const outputs = finishStage(job, input, runsSink, { call: callOf(job), ascending }, 'recent');
    const [bounds] = job.dataset({
      name: 'Choose the ranges of keys',
      task: boundsTask,
      shared: { outputs, partitions, ascending },
      partitions: 1,
      retention: 'recent',
    }).blocks;
    return fromSource(job, { kind: 'sorted', outputs, bounds, ascending }, indexedSplits(partitions));
  },
);
