import { blocksIn, type Dataset, type Lazy, type Retention } from '../core/driver/dataset.ts';
import { expectedBytesOf } from '../core/driver/flow.ts';
import type { Job } from '../core/driver/job.ts';
import { defineOperator, type Operator } from '../core/driver/operator.ts';
import { distinctOperators, type StageOperator } from '../core/events/stage-operators.ts';
import { defineTask, type Task, type TaskContext } from '../core/executor/task.ts';
import type { Plan } from '../core/plan/plan.ts';
import { shipClosure, type Closure } from '../data/closures/closure.ts';
import { sumOf } from '../data/columns/concat.ts';
import { MAX_PARTITIONS } from '../data/columns/partitioning.ts';
import { isPacked, openPipeline, type Pipeline, type Source, type Split } from './pipeline.ts';
import { storeRecords, type Records, type StoredRecords } from './records.ts';
import type { Step } from './steps.ts';
import type { Call, UserFunction } from './user-function.ts';

/** What an RDD's plan lowers to: the unfinished part of a stage. A shuffle, a cache or an action finishes it. */
export interface LoweredRdd {
  source: Lazy<Source>;
  steps: Lazy<Step>[];
  splits: Lazy<Split>[];
  /** The calls since the last shuffle, for the stage's name. */
  methods: string[];
  /** The same calls with their lines, and those of every parent that is computed in the same task. */
  operators: StageOperator[];
  /** Whether each pair is in the partition that its key hashes to, so that a keyed step needs no shuffle. */
  partitionedByKey: boolean;
  /** The default partition count for a shuffle of this RDD. */
  shufflePartitions: number;
  /** How many of its pipelines, its own included, run parent pipelines within the same task. */
  nesting: number;
}

export type RddPlan = Plan<LoweredRdd, RddOptions>;

export interface RddOptions {
  /** The method that the user called, which may be made of several operators. */
  method: string;
}

const MAX_METHODS_IN_STAGE_NAME = 6;

/** A loop can build a stage that overflows the stack, or doubles in size each round. Past these limits it is stored. */
const MAX_NESTING = 32;
const MAX_STEPS = 256;

export function callOf(job: Job): Call {
  return { method: (job.plan.options as RddOptions).method, site: job.plan.site };
}

export function shipFunction(job: Job, closure: Closure): Lazy<UserFunction> {
  return { ...callOf(job), closure: shipClosure(job, closure) };
}

/** `parents` are the RDDs that the source computes in the same task. */
export function fromSource(
  job: Job,
  source: Lazy<Source>,
  splits: Lazy<Split>[],
  parents: LoweredRdd[] = [],
): LoweredRdd {
  return {
    source,
    steps: [],
    splits,
    methods: withMethod(callOf(job), parents[0]?.methods ?? []),
    operators: withOperator(
      job,
      parents.flatMap(({ operators }) => operators),
    ),
    partitionedByKey: false,
    shufflePartitions: Math.min(splits.length, MAX_PARTITIONS),
    nesting: parents.reduce((total, { nesting }) => total + nesting, Math.min(1, parents.length)),
  };
}

export function withStep(job: Job, rdd: LoweredRdd, step: Lazy<Step>, preservesPartitioning: boolean): LoweredRdd {
  const partitionedByKey = rdd.partitionedByKey && preservesPartitioning;
  return {
    ...rdd,
    steps: [...rdd.steps, step],
    methods: withMethod(callOf(job), rdd.methods),
    operators: withOperator(job, rdd.operators),
    partitionedByKey,
  };
}

/** Names an RDD of `fromSource` after several calls that were fused into its plan. */
export function withCalls(rdd: LoweredRdd, parents: LoweredRdd[], calls: Call[]): LoweredRdd {
  const own = calls.map(({ method: name, site }) => ({ name, site }));
  return {
    ...rdd,
    methods: calls.reduce((methods, call) => withMethod(call, methods), parents[0].methods),
    operators: distinctOperators([...parents.flatMap(({ operators }) => operators), ...own]),
  };
}

function withMethod({ method }: Call, methods: string[]): string[] {
  const all = methods.at(-1) === method ? methods : [...methods, method];
  return all.length > MAX_METHODS_IN_STAGE_NAME ? [all[0], '…', ...all.slice(2 - MAX_METHODS_IN_STAGE_NAME)] : all;
}

function withOperator(job: Job, operators: StageOperator[]): StageOperator[] {
  const { method: name, site } = callOf(job);
  return distinctOperators([...operators, { name, site }]);
}

export function pipelineOf({ source, steps }: LoweredRdd): Lazy<Pipeline> {
  return { source, steps };
}

export type Sink<Options, Output> = Task<{ pipeline: Pipeline; options: Options }, Split, Output>;

/** Defines the task that ends a stage by consuming its partition's records. */
export function defineSink<Options, Output>(
  name: string,
  consume: (task: TaskContext, records: Records, options: Options) => Output,
): Sink<Options, Output> {
  return defineTask(name, async (task, { pipeline, options }: { pipeline: Pipeline; options: Options }, split: Split) =>
    consume(task, await openPipeline(task, pipeline, split), options),
  );
}

const BYTES_PER_NUMBER = 8;

/** A rough size of the records that a split reads from a file or counts up. Those in blocks have their own. */
function sourceBytesOf(split: Lazy<Split>): number {
  const { fileBytes = 0, count = 0, parts = [] } = split as Split;
  return parts.reduce((total, part) => total + sourceBytesOf(part.split), fileBytes + count * BYTES_PER_NUMBER);
}

/** Undefined where the stage inherits its size from the blocks that it reads. */
function expectedBytesOfSplits(splits: Lazy<Split>[]): number | undefined {
  const bytes = sumOf(splits.map(sourceBytesOf));
  return bytes > 0 ? bytes + expectedBytesOf(blocksIn(splits)) : undefined;
}

export function finishStage<Options, Output>(
  job: Job,
  rdd: LoweredRdd,
  sink: Sink<Options, Output>,
  options: NoInfer<Lazy<Options>>,
  retention: Retention = 'job',
): Dataset<Output> {
  const name = withMethod(callOf(job), rdd.methods).join(' → ');
  const shared = { pipeline: pipelineOf(rdd), options } as Lazy<{ pipeline: Pipeline; options: Options }>;
  return job.dataset({
    name,
    operators: withOperator(job, rdd.operators),
    task: sink,
    shared,
    partitions: rdd.splits,
    retention,
    expectedBytes: expectedBytesOfSplits(rdd.splits),
  });
}

export const storeSink = defineSink('rdd.store', (task, records, limit: number) => storeRecords(task, records, limit));

function fromStored(job: Job, stored: Dataset<StoredRecords>, origin: LoweredRdd): LoweredRdd {
  const splits = stored.blocks.map((block, index) => ({ index, stored: block }));
  return fromSource(job, { kind: 'stored', isPacked: isPacked(origin.source as Source) }, splits);
}

/** Defines an operator that returns an RDD. If its plan is cached, the stage ends there and its records are stored. */
export function defineRdd<Inputs extends readonly Plan[], Options = unknown>(
  name: string,
  lower: (job: Job, inputs: Inputs, options: Options) => LoweredRdd | Promise<LoweredRdd>,
): Operator<Inputs, Options & RddOptions, LoweredRdd> {
  return defineOperator(`rdd.${name}`, async (job, inputs: Inputs, options: Options & RddOptions) => {
    const rdd = await lower(job, inputs, options);
    const { cached } = job.plan;
    if (!cached && rdd.nesting <= MAX_NESTING && rdd.steps.length <= MAX_STEPS) return rdd;
    const stored = fromStored(job, finishStage(job, rdd, storeSink, Infinity, cached ? 'kept' : 'recent'), rdd);
    const { partitionedByKey, shufflePartitions } = rdd;
    const operators = cached ? [{ name: 'cache', site: job.plan.site }] : stored.operators;
    return { ...stored, methods: [cached ? 'cache' : '…'], operators, partitionedByKey, shufflePartitions };
  });
}
