import { fromErrorData, KindlingError } from '../common/errors.ts';
import { findAll } from '../common/nested-values.ts';
import { statusOfError, type Ending, type ProcedureName } from '../events/events.ts';
import type { StageOperator } from '../events/stage-operators.ts';
import type { TaskOutput } from '../executor/protocol.ts';
import { bytesIn } from '../memory/slice.ts';
import type { PendingTask, TaskSet, TaskSetOutcome } from '../scheduler/task-set.ts';
import { blocksIn, Dataset, isReference, outlastsJobs, type Block, type StageRecipe } from './dataset.ts';
import { isCombined } from './combine.ts';
import { IterationStateLost } from './job.ts';
import type { ReadLocks } from './read-locks.ts';
import type { Scope } from './scope.ts';
import type { WindowedRun } from './windowed-run.ts';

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
  /** How many tasks it is expected to run. */
  taskCount: number;
  repeatable: boolean;
}

/** Must retain whatever memory of `value` it wants to keep. */
export type Commit = (partition: number, value: unknown, executor: number) => void;

/** One stage in the log. Its tasks run all at once, or a few at a time in a `WindowedRun`. */
export class Stage {
  /** Assigned after its parents', so that they come first in the log. */
  id: number | undefined;
  private taskCount: number;
  private tasksDone = 0;
  private tasksUnderWay = 0;
  private hasThrown = false;
  private hasEnded = false;
  private readonly shared: Block[];
  private readonly attempts = new Map<number, number>();
  private readonly deaths = new Map<number, number>();

  constructor(
    private readonly scope: Scope,
    private readonly run: StageRun,
  ) {
    this.taskCount = run.taskCount;
    this.shared = blocksIn(run.recipe.shared);
  }

  /** The stage that makes blocks of `dataset`. */
  static of(scope: Scope, dataset: Dataset, taskCount: number): Stage {
    const { name, operators, $fingerprint: datasetKey } = dataset;
    return new Stage(scope, {
      name,
      operators,
      recipe: dataset.recipe as StageRecipe,
      datasetKey,
      after: scope.job.planningStages.get(datasetKey),
      keptAs: outlastsJobs(dataset.retention) ? datasetKey : undefined,
      taskCount,
      repeatable: true,
    });
  }

  get recipe(): StageRecipe {
    return this.run.recipe;
  }

  get isRepeatable(): boolean {
    return this.run.repeatable;
  }

  /** Whether it has run the tasks that it was started for, and no others. */
  get isComplete(): boolean {
    return this.tasksDone === this.run.taskCount && this.tasksUnderWay === 0;
  }

  /** Runs the tasks until each is committed. It settles only when none of their attempts can still be writing. */
  runToEnd(partitions: readonly number[], commit: Commit): Promise<void> {
    return this.scope.track(async () => {
      try {
        const error = await this.runTasks(partitions, commit);
        if (error) throw error;
        this.end('succeeded');
      } catch (error) {
        this.end(statusOfError(error));
        throw error;
      }
    });
  }

  /** Gives the error that one of these tasks threw, if any. Other failures, such as an input's, are thrown. */
  async runTasks(partitions: readonly number[], commit: Commit, window?: WindowedRun): Promise<Error | undefined> {
    const remaining = new Set(partitions);
    this.tasksUnderWay += remaining.size;
    this.resize(Math.max(this.taskCount, this.tasksDone + this.tasksUnderWay));
    const commitOutput = (partition: number, output: TaskOutput, executor: number): void => {
      this.run.recipe.check?.(partition, output.value);
      commit(partition, output.value, executor);
      this.noteCommitted(output);
      remaining.delete(partition);
    };
    try {
      while (remaining.size > 0) {
        const error = this.checkOutcome(await this.launch([...remaining], commitOutput, window));
        this.hasThrown ||= error !== undefined;
        if (error) return error;
      }
      return undefined;
    } finally {
      this.tasksUnderWay -= remaining.size;
    }
  }

  /** Logs its start. `locks` holds its shared inputs. */
  start(partitions: readonly number[], locks: ReadLocks): void {
    const { job } = this.scope;
    const { name, operators, datasetKey, recipe, procedure, after = [] } = this.run;
    const inputs = [...this.shared, ...partitions.flatMap((partition) => blocksIn(recipe.own[partition]))];
    const stage = (this.id = job.nextStageId());
    const parents = [...new Set([...after, ...job.stagesOf(inputs)])];
    const shuffles = this.shared.length > 0 ? this.shufflesRead(locks) : [];
    const kind = datasetKey ?? `${procedure?.id} ${name}`;
    const repeats = job.firstStages.get(kind);
    job.firstStages.set(kind, repeats ?? stage);
    if (datasetKey) job.stagesOfDataset.set(datasetKey, [stage]);
    const lineage = { parents, shuffles, procedure, repeats };
    const { taskCount } = this;
    job.driver.emit({ type: 'stage-started', job: job.id, stage, name, operators, taskCount, ...lineage });
  }

  end(status: Ending): void {
    const { job } = this.scope;
    if (this.id === undefined || this.hasEnded) return;
    this.hasEnded = true;
    // Another job may have made some of its blocks meanwhile.
    if (status === 'succeeded') this.resize(this.tasksDone);
    job.driver.emit({ type: 'stage-ended', job: job.id, stage: this.id, status });
  }

  /** Ends it with the run that it is part of, whose failure may be another stage's. */
  endWith(status: Ending): void {
    this.end(status === 'failed' && !this.hasThrown ? 'cancelled' : status);
  }

  private resize(taskCount: number): void {
    const { job } = this.scope;
    if (taskCount === this.taskCount) return;
    this.taskCount = taskCount;
    if (this.id !== undefined) job.driver.emit({ type: 'stage-resized', job: job.id, stage: this.id, taskCount });
  }

  /** Returns early when an executor is lost, since inputs may have gone with it. */
  private async launch(partitions: number[], commit: TaskSet['commit'], window?: WindowedRun): Promise<TaskSetOutcome> {
    const { job } = this.scope;
    const { name, recipe } = this.run;
    const ownBlocks = partitions.map((partition) => blocksIn(recipe.own[partition]));
    const locks = await this.scope.lockForReading([...this.shared, ...ownBlocks.flat()], window);
    try {
      job.throwIfStopped();
      window?.keep(this.shared);
      if (this.id === undefined) this.start(partitions, locks);
      const outcome = await job.driver.scheduler.run({
        job,
        stage: this.id!,
        name,
        task: recipe.task,
        shared: locks.resolve(recipe.shared),
        tasks: partitions.map((partition, i) => this.describeTask(partition, ownBlocks[i], locks)),
        commit,
        print: (partition, printed) => job.printout.add(this.id!, partition, printed),
      });
      if (!outcome.error && !outcome.cutShort) window?.noteRead(ownBlocks.flat(), locks);
      return outcome;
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

  private noteCommitted(output: TaskOutput): void {
    const { keptAs } = this.run;
    const { job } = this.scope;
    // Browsing an output must not add to accumulators. The exception is a stage whose blocks outlast the job, since a
    // cell's next action skips that stage and would miss its updates.
    if (!job.isQuestion || keptAs !== undefined) {
      for (const update of output.accumulatorUpdates) job.addAccumulatorUpdate({ ...update, keptAs });
    }
    this.tasksDone++;
    this.tasksUnderWay--;
  }

  private checkOutcome({ error, lost, cutShort }: TaskSetOutcome): Error | undefined {
    this.scope.job.throwIfStopped();
    // A task that never started might have thrown for a lower partition, so the rest runs again where that is safe.
    if (error && !(cutShort && this.run.repeatable)) return fromErrorData(error);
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
    return undefined;
  }

  /** A dataset in a stage's shared input is a shuffle: each task reads its own part of every block. */
  private shufflesRead(locks: ReadLocks): { stage: number; bytes: number }[] {
    const datasets = findAll(this.run.recipe.shared, isReference).filter((found) => found instanceof Dataset);
    const combined = this.shared.filter(isCombined).map(({ dataset }) => dataset);
    return [...new Set([...datasets, ...combined])].flatMap(({ blocks }) => {
      const bytes = blocks.reduce((total, block) => total + locks.get(block).bytes, 0);
      return this.scope.job
        .stagesOf(blocks)
        .slice(isCombined(blocks[0]) ? -1 : 0)
        .map((stage) => ({ stage, bytes }));
    });
  }
}
