import { fromErrorData, KindlingError } from '../common/errors.ts';
import { findAll } from '../common/nested-values.ts';
import { statusOfError, type ProcedureName } from '../events/events.ts';
import type { StageOperator } from '../events/stage-operators.ts';
import type { TaskOutput } from '../executor/protocol.ts';
import { bytesIn } from '../memory/slice.ts';
import type { PendingTask, TaskSetOutcome } from '../scheduler/task-set.ts';
import { blocksIn, Dataset, isReference, type Block, type StageRecipe } from './dataset.ts';
import { IterationStateLost } from './job.ts';
import type { ReadLocks } from './read-locks.ts';
import type { Scope } from './scope.ts';

/** As in Spark. A task is retried only if its executor was lost: one that threw would throw again. */
export const MAX_ATTEMPTS = 4;

export interface StageRun {
  name: string;
  operators: readonly StageOperator[];
  recipe: StageRecipe;
  /** The dataset that it makes, if any. */
  datasetKey?: string;
  /** The procedure that runs it, if any. */
  procedure?: ProcedureName;
  /** The stages that it depends on besides those of its input blocks. */
  after?: readonly number[];
  /** The key of the dataset that it computes or helps to compute, if that dataset outlasts the job. */
  keptAs: string | undefined;
  partitions: readonly number[];
  repeatable: boolean;
  /** Must retain whatever memory of `value` it wants to keep. */
  commit(partition: number, value: unknown, executor: number): void;
}

/**
 * Runs a stage's tasks until each is committed, and gives its id if it had any. It settles only when none of its attempts
 * can still be writing.
 */
export function runStage(scope: Scope, run: StageRun): Promise<number | undefined> {
  return scope.track(() => new Stage(scope, run).runToEnd());
}

class Stage {
  /** The id is assigned when the first inputs are ready, so that parents come first in the log. */
  private id: number | undefined;
  private readonly remaining: Set<number>;
  private readonly attempts = new Map<number, number>();
  private readonly deaths = new Map<number, number>();

  constructor(
    private readonly scope: Scope,
    private readonly run: StageRun,
  ) {
    this.remaining = new Set(run.partitions);
  }

  async runToEnd(): Promise<number | undefined> {
    try {
      while (this.remaining.size > 0) this.checkOutcome(await this.runRemaining());
      this.logEnd('succeeded');
      return this.id;
    } catch (error) {
      this.logEnd(statusOfError(error));
      throw error;
    }
  }

  /** Returns early when an executor is lost, since inputs may have gone with it. */
  private async runRemaining(): Promise<TaskSetOutcome> {
    const { job } = this.scope;
    const { name, recipe } = this.run;
    const partitions = [...this.remaining];
    const ownBlocks = partitions.map((partition) => blocksIn(recipe.own[partition]));
    const inputs = [...blocksIn(recipe.shared), ...ownBlocks.flat()];
    const locks = await this.scope.lockForReading(inputs);
    try {
      job.throwIfStopped();
      return await job.driver.scheduler.run({
        job,
        stage: (this.id ??= this.logStart(inputs, locks)),
        name,
        task: recipe.task,
        shared: locks.resolve(recipe.shared),
        tasks: partitions.map((partition, i) => this.describeTask(partition, ownBlocks[i], locks)),
        commit: (partition, output, executor) => this.commit(partition, output, executor),
        print: (partition, printed) => job.printout.add(this.id!, partition, printed),
      });
    } finally {
      locks.release();
    }
  }

  private describeTask(partition: number, blocks: Block[], locks: ReadLocks): PendingTask {
    const { own, weights } = this.run.recipe;
    const stored = blocks.map((block) => locks.get(block));
    const inputBytes = stored.reduce((total, { bytes }) => total + bytes, 0);
    const largest = stored.reduce((a, b) => (b.bytes > a.bytes ? b : a), stored[0]);
    // A block that other tasks get too is read only in part, which only the task can count.
    const whole = blocks.filter((block) => block.partition === partition && block.dataset.blocks.length === own.length);
    return {
      partition,
      partitionBytes: whole.length > 0 ? bytesIn(whole.map((block) => locks.get(block).value)) : undefined,
      own: locks.resolve(own[partition]),
      attempt: this.attempts.get(partition) ?? 1,
      weight: Math.max(1, weights?.[partition] ?? inputBytes),
      preferredExecutor: largest?.owner,
    };
  }

  private commit(partition: number, output: TaskOutput, executor: number): void {
    this.run.recipe.check?.(partition, output.value);
    this.run.commit(partition, output.value, executor);
    const { keptAs } = this.run;
    const { job } = this.scope;
    // Browsing an output must not add to accumulators. The exception is a stage whose blocks outlast the job, since a
    // cell's next action skips that stage and would miss its updates.
    if (!job.isQuestion || keptAs !== undefined) {
      for (const update of output.accumulatorUpdates) job.addAccumulatorUpdate({ ...update, keptAs });
    }
    this.remaining.delete(partition);
  }

  private checkOutcome({ error, lost, cutShort }: TaskSetOutcome): void {
    this.scope.job.throwIfStopped();
    // A task that never started might have thrown for a lower partition, so the rest runs again where that is safe.
    if (error && !(cutShort && this.run.repeatable)) throw fromErrorData(error);
    for (const { task, cause, planned } of lost) {
      const deaths = (this.deaths.get(task.partition) ?? 0) + (planned ? 0 : 1);
      this.deaths.set(task.partition, deaths);
      this.attempts.set(task.partition, task.attempt + 1);
      if (deaths < MAX_ATTEMPTS) continue;
      throw new KindlingError(
        `Task ${task.partition} of "${this.run.name}" lost its executor ${MAX_ATTEMPTS} times (last: ${cause}). ` +
          'If the task itself brings executors down, give it less to hold at once, for example with more partitions.',
      );
    }
    if (lost.length > 0 && !this.run.repeatable) throw new IterationStateLost(lost[0].cause);
  }

  private logStart(inputs: Block[], locks: ReadLocks): number {
    const { job } = this.scope;
    const { name, operators, datasetKey, partitions, procedure, after = [] } = this.run;
    const stage = job.nextStageId();
    const parents = [...new Set([...after, ...job.stagesOf(inputs)])];
    const shuffles = inputs.length > 0 ? this.shufflesRead(locks) : [];
    const kind = datasetKey ?? `${procedure?.id} ${name}`;
    const repeats = job.firstStages.get(kind);
    job.firstStages.set(kind, repeats ?? stage);
    if (datasetKey) job.stagesOfDataset.set(datasetKey, [stage]);
    const lineage = { parents, shuffles, procedure, repeats };
    job.driver.emit({
      type: 'stage-started',
      job: job.id,
      stage,
      name,
      operators,
      taskCount: partitions.length,
      ...lineage,
    });
    return stage;
  }

  /** A dataset in a stage's shared input is a shuffle: each task reads its own part of every block. */
  private shufflesRead(locks: ReadLocks): { stage: number; bytes: number }[] {
    const datasets = findAll(this.run.recipe.shared, isReference).filter((found) => found instanceof Dataset);
    return [...new Set(datasets)].flatMap(({ blocks }) => {
      const bytes = blocks.reduce((total, block) => total + locks.get(block).bytes, 0);
      return this.scope.job.stagesOf(blocks).map((stage) => ({ stage, bytes }));
    });
  }

  private logEnd(status: 'succeeded' | 'failed' | 'cancelled'): void {
    const { job } = this.scope;
    if (this.id !== undefined) job.driver.emit({ type: 'stage-ended', job: job.id, stage: this.id, status });
  }
}
