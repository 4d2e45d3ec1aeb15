import { combinedInOrder, type CombineInput, type Pile } from '../core/driver/combine.ts';
import type { Lazy } from '../core/driver/dataset.ts';
import type { Job } from '../core/driver/job.ts';
import { defineTask } from '../core/executor/task.ts';
import { evenRanges, isLarge, type Range } from '../data/columns/partitioning.ts';
import { defineSink, finishStage, type LoweredRdd } from './lowered.ts';
import { concatRecords, type Records } from './records.ts';
import { fetchBuckets, mergeByKey, reviveMerging, writeByKey, type KeyedWrite, type MapOutput } from './shuffle.ts';

interface KeyedOptions {
  buckets: number;
  how: KeyedWrite;
}

const keyedSink = defineSink('rdd.writeByKey', (task, records, options: KeyedOptions) =>
  writeByKey(task, records, { ...options, partition: task.partition }),
);

const combineBuckets = defineTask(
  'rdd.combineBuckets',
  (
    task,
    { options: { buckets, how }, outputs, round }: CombineInput<MapOutput, KeyedOptions>,
    { start, end }: Range,
  ) => {
    const { partition } = task;
    const merge = reviveMerging(task, how.combiner!.merge, `round ${round}, part ${partition}`);
    const merged = (bucket: number): Records => mergeByKey(task, fetchBuckets(task, outputs, bucket), how, merge);
    const own = Array.from({ length: end - start }, (_, i) => start + i);
    return writeByKey(task, concatRecords(own, merged), { buckets, partition, how: { ...how, combiner: undefined } });
  },
);

// Combining can change the order of a reducer's keys, so when it happens depends on the data alone, and not on the budget.

const MIN_COMBINED_PARTITIONS = 16;
const MIN_ROUND_BYTES = 16 * 2 ** 20;

/** Every reducer visits each output, so even small ones are combined when there are this many. */
const MAX_PENDING_BLOCKS = 128;

/** While most keys are new, a round saves little, so the next waits for this many times what has been combined. */
const BACK_OFF_FACTOR = 3;
const MOSTLY_NEW = 0.75;

const TASKS_PER_ROUND = 16;

function isDue({ combinedBytes, pendingBytes, pendingBlocks, growth }: Pile): boolean {
  if (pendingBytes < combinedBytes * (growth > MOSTLY_NEW ? BACK_OFF_FACTOR : 1)) return false;
  return pendingBytes >= MIN_ROUND_BYTES || pendingBlocks >= MAX_PENDING_BLOCKS;
}

/** The map side of a shuffle by key. With a combiner, those of a large input are combined as they come. */
export function mapOutputsOf(
  job: Job,
  rdd: LoweredRdd,
  options: { buckets: number; how: Lazy<KeyedWrite> },
): Lazy<MapOutput[]> {
  const outputs = finishStage(job, rdd, keyedSink, options, 'recent');
  const { combiner } = options.how as KeyedWrite;
  if (!combiner || rdd.splits.length < MIN_COMBINED_PARTITIONS || !isLarge(outputs.blocks)) return outputs;
  return combinedInOrder(job, finishStage(job, rdd, keyedSink, options, 'once').blocks, {
    name: 'Combine partial results',
    task: combineBuckets,
    options,
    partitions: evenRanges(options.buckets, Math.min(options.buckets, TASKS_PER_ROUND)),
    isDue,
  });
}
