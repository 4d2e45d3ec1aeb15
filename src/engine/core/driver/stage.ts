import { fromErrorData } from '../common/errors.ts';
import { statusOfError, type Ending } from '../events/events.ts';
import type { TaskOutput } from '../executor/protocol.ts';
import { bytesIn } from '../memory/slice.ts';
import { needsInterpreter } from '../scheduler/interpreter-hosts.ts';
import { SharedInput } from '../scheduler/shared-input.ts';
import type { PendingTask, TaskSet, TaskSetOutcome } from '../scheduler/task-set.ts';
import { blocksIn, outlastsJobs, type Block, type Dataset, type StageRecipe } from './dataset.ts';
import type { ReadLocks } from './read-locks.ts';
import { isOutOfMemory } from './refusal.ts';
import type { Scope } from './scope.ts';
import { StageLog, type StageDescription } from './stage-log.ts';
import { TaskLosses } from './task-losses.ts';
import type { WindowedRun } from './windowed-run.ts';

export interface StageRun extends StageDescription {
  /** The key of the dataset that it computes or helps to compute, if that dataset outlasts the job. */
  keptAs: string | undefined;
  repeatable: boolean;
}

/** Must retain whatever memory of `value` it wants to keep. */
export type Commit = (partition: number, value: unknown, executor: number) => void;

/** One stage in the log. Its tasks run all at once, or a few at a time in a `WindowedRun`. */
export class Stage {
  readonly log: StageLog;
  private tasksDone = 0;
  private tasksUnderWay = 0;
  private hasFailed = false;
  private readonly shared: Block[];
  private readonly attempts = new Map<number, number>();
  private readonly losses = new TaskLosses();

  constructor(
    private readonly scope: Scope,
    private readonly run: StageRun,
  ) {
    this.log = new StageLog(scope.job, run);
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
        await this.runTogetherOrSingly(partitions, commit);
        this.end('succeeded');
      } catch (error) {
        this.log.end(statusOfError(error));
        throw error;
      }
    });
  }

  /** Gives the error that one of these tasks threw, if any. Other failures, such as an input's, are thrown. */
  async runTasks(partitions: readonly number[], commit: Commit, window?: WindowedRun): Promise<Error | undefined> {
    const remaining = new Set(partitions);
    this.tasksUnderWay += remaining.size;
    this.log.resize(Math.max(this.log.taskCount, this.tasksDone + this.tasksUnderWay));
    const commitOutput = (partition: number, output: TaskOutput, executor: number): void => {
      this.run.recipe.check?.(partition, output.value);
      commit(partition, output.value, executor);
      this.noteCommitted(output);
      remaining.delete(partition);
    };
    try {
      while (remaining.size > 0) {
        const outcome = await this.launch([...remaining], commitOutput, window);
        this.hasFailed ||= outcome.error !== undefined || outcome.lost.length > 0;
        const error = this.checkOutcome(outcome);
        if (error) return error;
      }
      return undefined;
    } finally {
      this.tasksUnderWay -= remaining.size;
    }
  }

  /** The failure of a windowed run may be another stage's. And another job may have made some of this one's blocks. */
  end(status: Ending): void {
    if (status === 'succeeded') this.log.resize(this.tasksDone);
    this.log.end(status === 'failed' && !this.hasFailed ? 'cancelled' : status);
  }

  /** Tasks that are refused memory together may each fit alone. Even on one executor, all hold inputs and some advances. */
  private async runTogetherOrSingly(partitions: readonly number[], commit: Commit): Promise<void> {
    const left = new Set(partitions);
    const commitOne: Commit = (partition, value, executor) => {
      commit(partition, value, executor);
      left.delete(partition);
    };
    const error = await this.runTasks(partitions, commitOne);
    if (!error) return;
    if (!isOutOfMemory(error) || partitions.length === 1 || !this.run.repeatable) throw error;
    const done = partitions.filter((partition) => !left.has(partition));
    const lastInputs = this.lastInputsOf([...done, ...left]);
    // Room must come from the inputs of the tasks that are done, and not from those that would have to be made again.
    const markInputsSpent = (partition: number): void => {
      for (const block of lastInputs.get(partition)!) this.scope.job.driver.store.markSpent(block);
    };
    done.forEach(markInputsSpent);
    for (const partition of left) {
      const errorAlone = await this.runTasks([partition], commitOne);
      if (errorAlone) throw errorAlone;
      markInputsSpent(partition);
    }
  }

  /** For each of the tasks, in the order given, its own inputs that no later one reads. */
  private lastInputsOf(partitions: readonly number[]): Map<number, Block[]> {
    const readLater = new Set<string>();
    const lastInputs = new Map<number, Block[]>();
    for (const partition of partitions.toReversed()) {
      const blocks = blocksIn(this.run.recipe.own[partition]).filter(
        ({ $fingerprint }) => !readLater.has($fingerprint),
      );
      for (const { $fingerprint } of blocks) readLater.add($fingerprint);
      lastInputs.set(partition, blocks);
    }
    return lastInputs;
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
      if (this.log.id === undefined) this.log.start(partitions, locks);
      const outcome = await job.driver.scheduler.run({
        job,
        stage: this.log.id!,
        name,
        task: recipe.task,
        input: new SharedInput(locks.resolve(recipe.shared)),
        needsInterpreter: needsInterpreter(recipe.shared),
        tasks: partitions.map((partition, i) => this.describeTask(partition, ownBlocks[i], locks)),
        commit,
        print: (partition, printed) => {
          if (printed.lines.length > 0) job.printout.add(this.log.id!, partition, printed);
          for (const notice of printed.notices ?? []) job.notices.add(notice);
        },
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
    this.scope.job.addAccumulatorUpdates(output.accumulatorUpdates, this.run.keptAs);
    this.tasksDone++;
    this.tasksUnderWay--;
  }

  private checkOutcome({ error, lost, cutShort }: TaskSetOutcome): Error | undefined {
    this.scope.job.throwIfStopped();
    // A task that never started might have thrown for a lower partition, so the rest runs again where that is safe.
    if (error && !(cutShort && this.run.repeatable)) return fromErrorData(error);
    const stage = { id: this.log.id!, name: this.run.name, isRepeatable: this.run.repeatable };
    for (const { task, ...loss } of lost) {
      this.attempts.set(task.partition, task.attempt + 1);
      const failure = this.losses.note(stage, task.partition, loss);
      if (failure) throw failure;
    }
    return undefined;
  }
}
