import { toErrorData, type ErrorData } from '../common/errors.ts';
import { statusOfError, type Emit, type TaskEnding } from '../events/events.ts';
import type { BatchReply, TaskResult } from '../executor/protocol.ts';
import type { ExecutorHandle, ExecutorLoss } from './executor-handle.ts';
import type { Work } from './speed-tracker.ts';
import type { PendingTask, TaskSet, TaskSetOutcome } from './task-set.ts';

export interface SentBatch {
  tasks: PendingTask[];
  reply: Promise<BatchReply>;
}

export interface RunningBatch {
  work: TaskSetManager;
  executor: ExecutorHandle;
  tasks: PendingTask[];
  launchedAt: number;
  /** What the executor goes on to. It counts as launched once this batch has come back. */
  next?: SentBatch;
}

/** Tracks which tasks of one task set are waiting, running, lost or failed. */
export class TaskSetManager {
  /** Heaviest first. */
  waiting: PendingTask[];
  readonly running = new Set<RunningBatch>();
  readonly workByExecutor = new Map<number, Work>();
  readonly hasRetries: boolean;
  /** Stages of one kind are taken to cost the same for their weight. */
  readonly kind: string;
  private readonly lost: TaskSetOutcome['lost'] = [];
  private dropped = false;
  private failure: { partition: number; error: ErrorData } | undefined;

  constructor(
    readonly spec: TaskSet,
    private readonly emit: Emit,
    private readonly finish: (outcome: TaskSetOutcome) => void,
  ) {
    this.waiting = spec.tasks.toSorted((a, b) => b.weight - a.weight || a.partition - b.partition);
    this.hasRetries = spec.tasks.some(({ attempt }) => attempt > 1);
    // The user's function decides what a task costs, so measured times are reused only within one job.
    this.kind = `${spec.job.id} ${spec.task} ${spec.name.replace(/\d+/g, '')}`;
  }

  get wantsExecutors(): boolean {
    return this.waiting.length > 0;
  }

  get hasFailed(): boolean {
    return this.failure !== undefined;
  }

  noteSent(tasks: readonly PendingTask[]): void {
    for (const task of tasks) this.waiting.splice(this.waiting.indexOf(task), 1);
  }

  noteLaunched(batch: RunningBatch): void {
    this.running.add(batch);
    this.cancelIfPastFailure(batch);
    const tasks = batch.tasks.map(({ partition, attempt }) => ({ partition, attempt }));
    this.emit({ type: 'tasks-launched', ...this.placeOf(batch), tasks });
  }

  noteResults(batch: RunningBatch, { start: batchStart, results }: BatchReply): void {
    const { executor, tasks } = batch;
    const endings: TaskEnding[] = [];
    let start = batchStart;
    results.forEach((result, i) => {
      const task = tasks[i];
      const span = { partition: task.partition, start, end: (start += result.milliseconds) };
      if (result.printed?.lines.length || result.printed?.notices) this.spec.print(task.partition, result.printed);
      if ('error' in result) {
        this.noteFailure(task, executor.explain(result.error));
        endings.push({ ...span, status: statusOfError(result.error), rows: 0, bytesWritten: 0 });
        return;
      }
      this.commit(task, result, executor.id);
      const bytesWritten = result.output.allocations.reduce((total, { bytes }) => total + bytes, 0);
      const { rows, bytesRead = task.partitionBytes } = result.output;
      endings.push({ ...span, status: 'succeeded', rows, bytesRead, bytesWritten });
    });
    // The error of the lowest partition is the one reported, so lower partitions that were not reached still run.
    const unreached = tasks.slice(results.length);
    if (!this.dropped) this.waiting.push(...unreached.filter((task) => task.partition < this.failure!.partition));
    this.emit({ type: 'tasks-ended', ...this.placeOf(batch), tasks: endings });
  }

  noteLost(executor: number, loss: ExecutorLoss, now: number): void {
    const batch = [...this.running].find((running) => running.executor.id === executor);
    if (!batch) return;
    for (const task of batch.tasks) this.lost.push({ task, ...loss });
    const ending = { start: batch.launchedAt, end: now, status: 'lost', rows: 0, bytesWritten: 0 } as const;
    const tasks = batch.tasks.map(({ partition }) => ({ partition, ...ending }));
    this.emit({ type: 'tasks-ended', ...this.placeOf(batch), tasks });
  }

  noteEnded(batch: RunningBatch): void {
    this.running.delete(batch);
    this.finishIfIdle();
  }

  /** Launches no more tasks. */
  dropWaiting(): void {
    this.dropped = true;
    this.waiting.length = 0;
    this.finishIfIdle();
  }

  private commit(task: PendingTask, result: Extract<TaskResult, { output: unknown }>, executor: number): void {
    try {
      this.spec.commit(task.partition, result.output, executor);
    } catch (error) {
      return this.noteFailure(task, toErrorData(error));
    }
    const work = this.workByExecutor.get(executor) ?? { weight: 0, milliseconds: 0 };
    work.weight += task.weight;
    work.milliseconds += result.milliseconds;
    this.workByExecutor.set(executor, work);
  }

  private noteFailure({ partition }: PendingTask, error: ErrorData): void {
    if (this.failure && this.failure.partition < partition) return;
    this.failure = { partition, error };
    this.waiting = this.waiting.filter((task) => task.partition < partition);
    for (const batch of this.running) this.cancelIfPastFailure(batch);
  }

  private cancelIfPastFailure({ executor, tasks, next }: RunningBatch): void {
    const { failure } = this;
    if (!failure || !executor.alive) return;
    if ([...tasks, ...(next?.tasks ?? [])].every(({ partition }) => partition > failure.partition))
      executor.cancelBatch();
  }

  private finishIfIdle(): void {
    if (this.waiting.length > 0 || this.running.size > 0) return;
    this.finish({ error: this.failure?.error, lost: this.lost, cutShort: this.dropped });
  }

  private placeOf({ executor }: RunningBatch): { job: number; stage: number; executor: number } {
    return { job: this.spec.job.id, stage: this.spec.stage, executor: executor.id };
  }
}
