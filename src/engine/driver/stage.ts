import { fromErrorData, KindlingError } from '../errors.ts';
import { statusOfError } from '../events/events.ts';
import type { TaskOutput } from '../executor/protocol.ts';
import type { Site } from '../plan/site.ts';
import type { PendingTask, TaskSetOutcome } from '../scheduler/task-set.ts';
import { blocksIn, type Block, type StageRecipe } from './dataset.ts';
import { IterationStateLost } from './job.ts';
import type { Reading } from './reading.ts';
import type { Scope } from './scope.ts';

/** As in Spark. Only a lost executor earns another attempt: a task that throws would throw again. */
export const MOST_ATTEMPTS = 4;

export interface StageRun {
  name: string;
  site: Site | undefined;
  recipe: StageRecipe;
  /** The dataset that it makes, if any. */
  datasetKey?: string;
  /** The kept result that it works for, if any. */
  keptAs: string | undefined;
  partitions: readonly number[];
  repeatable: boolean;
  /** Must retain whatever memory of `value` it wants to keep. */
  commit(partition: number, value: unknown, executor: number): void;
}

/** Runs a stage's tasks until each is committed. It settles only when none of its attempts can still be writing. */
export function runStage(scope: Scope, run: StageRun): Promise<void> {
  return scope.track(() => new Stage(scope, run).runToEnd());
}

class Stage {
  /** Given when the first inputs are ready, so that parents come first in the log. */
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

  async runToEnd(): Promise<void> {
    try {
      while (this.remaining.size > 0) this.checkOutcome(await this.runRemaining());
      this.logEnd('succeeded');
    } catch (error) {
      this.logEnd(statusOfError(error));
      throw error;
    }
  }

  /** Comes back early when an executor is lost, since inputs may have gone with it. */
  private async runRemaining(): Promise<TaskSetOutcome> {
    const { job } = this.scope;
    const { name, recipe } = this.run;
    const partitions = [...this.remaining];
    const ownBlocks = partitions.map((partition) => blocksIn(recipe.own[partition]));
    const inputs = [...blocksIn(recipe.shared), ...ownBlocks.flat()];
    const reading = await this.scope.read(inputs);
    try {
      job.throwIfStopped();
      return await job.driver.scheduler.run({
        job,
        stage: (this.id ??= this.logStart(inputs)),
        name,
        task: recipe.task,
        shared: reading.resolve(recipe.shared),
        tasks: partitions.map((partition, i) => this.describeTask(partition, ownBlocks[i], reading)),
        commit: (partition, output, executor) => this.commit(partition, output, executor),
        print: (partition, printed) => job.printout.add(this.id!, partition, printed),
      });
    } finally {
      reading.end();
    }
  }

  private describeTask(partition: number, blocks: Block[], reading: Reading): PendingTask {
    const { own, weights } = this.run.recipe;
    const stored = blocks.map((block) => reading.get(block));
    const inputBytes = stored.reduce((total, { bytes }) => total + bytes, 0);
    const largest = stored.reduce((a, b) => (b.bytes > a.bytes ? b : a), stored[0]);
    return {
      partition,
      own: reading.resolve(own[partition]),
      attempt: this.attempts.get(partition) ?? 1,
      weight: Math.max(1, weights?.[partition] ?? inputBytes),
      preferredExecutor: largest?.owner,
    };
  }

  private commit(partition: number, output: TaskOutput, executor: number): void {
    this.run.commit(partition, output.value, executor);
    const { keptAs } = this.run;
    const { driver, isQuestion } = this.scope.job;
    // Looking at an output counts nothing, except towards a kept result, which a cell's next action would skip.
    if (!isQuestion || keptAs !== undefined) {
      for (const update of output.accumulatorUpdates) driver.accumulatorUpdates.push({ ...update, keptAs });
    }
    this.remaining.delete(partition);
  }

  private checkOutcome({ error, lost, cutShort }: TaskSetOutcome): void {
    this.scope.job.throwIfStopped();
    // A task that never started may hold an earlier error, so the rest runs again where that is safe.
    if (error && !(cutShort && this.run.repeatable)) throw fromErrorData(error);
    for (const { task, cause, planned } of lost) {
      const deaths = (this.deaths.get(task.partition) ?? 0) + (planned ? 0 : 1);
      this.deaths.set(task.partition, deaths);
      this.attempts.set(task.partition, task.attempt + 1);
      if (deaths < MOST_ATTEMPTS) continue;
      throw new KindlingError(
        `Task ${task.partition} of "${this.run.name}" lost its executor ${MOST_ATTEMPTS} times (last: ${cause}). ` +
          'If the task itself brings executors down, give it less to hold at once, for example with more partitions.',
      );
    }
    if (lost.length > 0 && !this.run.repeatable) throw new IterationStateLost(lost[0].cause);
  }

  private logStart(inputs: Block[]): number {
    const { job } = this.scope;
    const { name, site, datasetKey, partitions } = this.run;
    const stage = job.nextStageId();
    const parents = [...new Set(inputs.flatMap(({ dataset }) => job.stageOfDataset.get(dataset.$fingerprint) ?? []))];
    if (datasetKey) job.stageOfDataset.set(datasetKey, stage);
    job.driver.emit({ type: 'stage-started', job: job.id, stage, name, site, parents, taskCount: partitions.length });
    return stage;
  }

  private logEnd(status: 'succeeded' | 'failed' | 'cancelled'): void {
    const { job } = this.scope;
    if (this.id !== undefined) job.driver.emit({ type: 'stage-ended', job: job.id, stage: this.id, status });
  }
}
