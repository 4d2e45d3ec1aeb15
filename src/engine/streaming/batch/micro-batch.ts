import { procedureKey, type Block } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { allocateCopy } from '../../core/memory/heap.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { evenRanges } from '../../data/columns/partitioning.ts';
import type { Batch, Schema } from '../../data/columns/types.ts';
import type { StoredRecords } from '../../rdd/records.ts';
import type { LocalRecords } from '../../rdd/sources.ts';
import { addMalformed, noneMalformed, type Malformed } from './malformed.ts';
import { notResident } from './resident.ts';
import { stageTask, type EventChunk, type Stage, type StageOutput } from './stage-task.ts';
import type { Run } from './state-runs.ts';
import type { Step, StepPlan } from './steps.ts';

interface ResidentTable {
  schema: Schema;
  partitions: Batch[];
}

/** A batch's events: sent by the kernel, or rows of the table that is being replayed. */
export type BatchInput = { records: LocalRecords } | { start: number; end: number; receivers: number };

/** Indexed by stage, then by partition. */
export type ByStage<T> = T[][];

interface BatchOptions {
  /** Identifies the state, across its versions. */
  id: number;
  /** The version of the state that the batch reads. It commits the next version. */
  version: number;
  partitions: number;
  input: BatchInput;
  /** The kernel's copy of that version, sent on a retry in case the driver has lost it. */
  checkpoint?: ByStage<Int32Array[]>;
}

interface StateVersion {
  state: ByStage<Run[]>;
}

export interface BatchResult extends StateVersion {
  kept: ByStage<number>;
  outputs: StoredRecords[];
  malformed: Malformed;
}

const STATE = 'Stream state';

export function stateKey(id: number, version: number): string {
  return procedureKey(STATE, [id, version]);
}

function stagesOf(steps: Step[]): Stage[] {
  const stages: Stage[] = [{ steps: [] }];
  for (const step of steps) {
    const last = stages.at(-1)!;
    if (step.kind === 'keyed') stages.push({ keyed: (last.next = step), steps: [] });
    else last.steps.push(step);
  }
  return stages;
}

function nameOf({ keyed, steps }: Stage): string {
  return [keyed?.method ?? 'Receive', ...steps.map((step) => (step.kind === 'apply' ? step.how : step.kind))].join(
    ' → ',
  );
}

function rowsBetween({ schema, partitions }: ResidentTable, from: number, to: number): EventChunk[] {
  let first = 0;
  return partitions.flatMap((batch) => {
    const [start, end] = [Math.max(0, from - first), Math.min(batch.rows, to - first)];
    first += batch.rows;
    return start < end ? [{ batch, schema, start, end }] : [];
  });
}

/** Each receiver takes consecutive events, so that their order survives any number of receivers. */
function receive(procedure: Procedure, input: BatchInput, table: ResidentTable | undefined): EventChunk[][] {
  if ('records' in input) {
    const stream = allocateCopy(procedure, 'u8', input.records.payload.bytes);
    return input.records.partitions.map(({ start, count }) => [{ records: { count, stream }, start }]);
  }
  const ranges = evenRanges(input.end - input.start, input.receivers);
  return ranges.map(({ start, end }) => rowsBetween(table!, input.start + start, input.start + end));
}

async function runBatch(
  procedure: Procedure,
  { steps, table, previous }: { steps: Step[]; table?: ResidentTable; previous?: StateVersion },
  { version, partitions, input }: BatchOptions,
): Promise<BatchResult> {
  const byStage: StageOutput[][] = [];
  let inputs = receive(procedure, input, table);
  for (const [position, stage] of stagesOf(steps).entries()) {
    const tasks = inputs.map((chunks, partition) => ({
      chunks,
      state: previous?.state[position][partition] ?? [],
      label: `${version}/${partition}`,
    }));
    const shared = { stage, partitions };
    const outputs = await procedure.stage({ name: nameOf(stage), task: stageTask, shared, partitions: tasks });
    byStage.push(outputs);
    inputs = outputs[0].buckets.map((_, bucket) => outputs.map(({ buckets }) => ({ records: buckets[bucket] })));
  }
  return {
    state: byStage.map((outputs) => outputs.map(({ state }) => state)),
    kept: byStage.map((outputs) => outputs.map(({ kept }) => kept)),
    outputs: byStage.at(-1)!.map(({ buckets }) => buckets[0]),
    malformed: byStage.flat().reduce((total, { malformed }) => addMalformed(total, malformed), noneMalformed()),
  };
}

export const streamSteps = defineOperator('stream.steps', (job, steps: StepPlan[], _options: null) =>
  Promise.all(steps.map((step) => job.lower(step))),
);

/**
 * Runs one micro-batch. Its result is also the next version of the state, which shares the unchanged runs. A version
 * has no lineage, so a lost one is restored from the kernel's checkpoint.
 */
export const microBatch = defineOperator(
  'microBatch',
  async (job, residents: Plan<Block<unknown>>[], options: BatchOptions): Promise<Block<BatchResult>> => {
    const { id, version, checkpoint } = options;
    const [steps, table] = (await Promise.all(residents.map((plan) => job.lower(plan)))) as [
      Block<Step[]>,
      Block<ResidentTable>?,
    ];
    const restore = (procedure: Procedure): StateVersion => {
      if (!checkpoint) throw notResident("The stream's state");
      return {
        state: checkpoint.map((stage) => stage.map((runs) => runs.map((run) => allocateCopy(procedure, 'i32', run)))),
      };
    };
    const previous = version > 0 ? job.procedure(STATE, restore, [id, version]) : undefined;
    const run = async (procedure: Procedure): Promise<BatchResult> =>
      runBatch(procedure, await procedure.hold({ steps, table, previous }), options);
    return job.procedure(STATE, run, [id, version + 1]);
  },
);

export const countResidentRows = defineOperator(
  'replay',
  async (job, [plan]: [Plan<Block<unknown>>], _options: null) => {
    const { partitions } = await job.summarize((await job.lower(plan)) as Block<ResidentTable>);
    return partitions.reduce((total, { rows }) => total + rows, 0);
  },
);
