import { KindlingError } from '../core/common/errors.ts';
import type { Lazy } from '../core/driver/dataset.ts';
import type { Closure } from '../data/closures/closure.ts';
import { evenRanges, MAX_PARTITIONS } from '../data/columns/partitioning.ts';
import { countSink } from './actions.ts';
import { callOf, defineRdd, finishStage, fromSource, pipelineOf, shipFunction, withStep } from './lowered.ts';
import type { LoweredRdd, RddPlan } from './lowered.ts';
import type { Split } from './pipeline.ts';
import type { BuiltInStep, FunctionStepKind } from './steps.ts';

// Narrow transformations: each partition depends on a few known parent partitions, so they stay within a stage.

interface Application {
  how: FunctionStepKind;
  closure: Closure;
  preservesPartitioning: boolean;
}

export const applyFunction = defineRdd(
  'apply',
  async (job, [input]: [RddPlan], { how, closure, preservesPartitioning }: Application) => {
    const rdd = await job.lower(input);
    return withStep(job, rdd, { kind: 'apply', how, fn: shipFunction(job, closure) }, preservesPartitioning);
  },
);

export const reshape = defineRdd('reshape', async (job, [input]: [RddPlan], { step }: { step: BuiltInStep }) => {
  const preservesPartitioning =
    step.kind === 'join' ? step.how !== 'commonKeys' : ['sample', 'resample', 'sort'].includes(step.kind);
  return withStep(job, await job.lower(input), { ...step, ...callOf(job) }, preservesPartitioning);
});

/** For zipWithIndex and zipWithUniqueId. Dense indices need an extra stage that counts each partition's records. */
export const number = defineRdd('number', async (job, [input]: [RddPlan], { dense }: { dense: boolean }) => {
  const rdd = await job.lower(input);
  const counts = dense
    ? await job.summarize(finishStage(job, rdd, countSink, undefined, 'kept'))
    : rdd.splits.map(() => 1);
  let total = 0;
  const starts = counts.map((count) => (total += count) - count);
  return withStep(job, rdd, { kind: 'number', starts, stride: dense ? 1 : starts.length, ...callOf(job) }, false);
});

export const union = defineRdd('union', async (job, inputs: RddPlan[]) => {
  const parents = await Promise.all(flattenUnions(inputs).map((input) => job.lower(input)));
  const parts = parents.flatMap(({ splits }, parent) => splits.map((split) => ({ parent, split })));
  checkPartitionCount('union', parts.length);
  const splits = parts.map((part, index) => ({ index, parts: [part] }));
  return capShufflePartitions(
    fromSource(job, { kind: 'concat', parents: parents.map(pipelineOf) }, splits, parents),
    parents,
  );
});

/**
 * Combining RDDs raises the default partition count of a later shuffle no further than this. In Spark, a loop of
 * `union` and `distinct` doubles the partitions each round, until their overhead dominates.
 */
const MAX_GROWN_SHUFFLE_PARTITIONS = 64;

function capShufflePartitions(rdd: LoweredRdd, parents: LoweredRdd[]): LoweredRdd {
  const limit = Math.max(MAX_GROWN_SHUFFLE_PARTITIONS, ...parents.map((parent) => parent.shufflePartitions));
  return { ...rdd, shufflePartitions: Math.min(rdd.splits.length, limit) };
}

/** A union built up in a loop would otherwise nest as deep as the loop is long. */
function flattenUnions(inputs: readonly RddPlan[]): RddPlan[] {
  const flat: RddPlan[] = [];
  const stack = inputs.toReversed();
  for (let plan = stack.pop(); plan; plan = stack.pop()) {
    if (plan.operator === 'rdd.union' && !plan.cached) stack.push(...(plan.inputs as RddPlan[]).toReversed());
    else flat.push(plan);
    checkPartitionCount('union', flat.length);
  }
  return flat;
}

export const coalesce = defineRdd(
  'coalesce',
  async (job, [input]: [RddPlan], { partitions }: { partitions: number }) => {
    const rdd = await job.lower(input);
    if (partitions >= rdd.splits.length) return rdd;
    const splits = evenRanges(rdd.splits.length, partitions).map(({ start, end }, index) => ({
      index,
      parts: rdd.splits.slice(start, end).map((split) => ({ parent: 0, split })),
    }));
    return fromSource(job, { kind: 'concat', parents: [pipelineOf(rdd)] }, splits, [rdd]);
  },
);

/** Partitions with the same number, of any number of RDDs; or every pair of the partitions of two. */
export type Pairing = 'zip' | 'cartesian';

export function pairedSplits(kind: Pairing, parents: LoweredRdd[]): Lazy<Split>[] {
  const counts = parents.map(({ splits }) => splits.length);
  if (kind === 'zip' && new Set(counts).size > 1) {
    throw new KindlingError(
      `zip needs two RDDs with as many partitions, but they have ${counts.join(' and ')}. Join on zipWithIndex instead.`,
    );
  }
  if (kind === 'cartesian') checkPartitionCount(kind, counts[0] * counts[1]);
  const positionsOf = (index: number): number[] =>
    kind === 'zip' ? counts.map(() => index) : [Math.floor(index / counts[1]), index % counts[1]];
  return Array.from({ length: kind === 'zip' ? counts[0] : counts[0] * counts[1] }, (_, index) => ({
    index,
    parts: positionsOf(index).map((position, parent) => ({ parent, split: parents[parent].splits[position] })),
  }));
}

export const pairUp = defineRdd('pairUp', async (job, inputs: [RddPlan, RddPlan], { kind }: { kind: Pairing }) => {
  const parents = await Promise.all(inputs.map((input) => job.lower(input)));
  const source = { kind, parents: parents.map(pipelineOf), call: callOf(job) };
  return capShufflePartitions(fromSource(job, source, pairedSplits(kind, parents), parents), parents);
});

function checkPartitionCount(method: string, count: number): void {
  if (count <= MAX_PARTITIONS) return;
  throw new KindlingError(`${method} would give over ${MAX_PARTITIONS} partitions. Use coalesce on its inputs first.`);
}
