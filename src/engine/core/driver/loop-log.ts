import type { Ending, EndedTask, ProcedureName, TaskEnding } from '../events/events.ts';
import type { StageOperator } from '../events/stage-operators.ts';
import type { LoopBoard } from '../executor/loop-board.ts';
import { TaskStatus, type Entry } from '../executor/loop-journal.ts';
import type { Work } from '../scheduler/speed-tracker.ts';
import type { JobState } from './job-state.ts';

export interface LoopDescription {
  procedure: ProcedureName;
  operators: readonly StageOperator[];
  stages: Record<string, { name: string; repeatable?: boolean }>;
  /** The stages that its first one depends on. */
  after: readonly number[];
}

/** Tells the event log of the stages and tasks that executors wrote in a loop's journal. */
export class LoopLog {
  /** The stage that it is at. */
  entry: Entry;
  /** That stage's id, or the last one's. */
  id: number | undefined;
  /** The executor of the last task that it logged as succeeded. */
  lastExecutor: number | undefined;
  /** How many of each task's attempts in this stage have been logged as ended. */
  private attempts: number[] = [];
  private hasSucceeded: boolean[] = [];
  /** The tasks that are logged as running, by executor. */
  private readonly launched = new Map<number, number>();
  private workByExecutor = new Map<number, Work>();
  private isOpen = false;

  constructor(
    private readonly job: JobState,
    private readonly board: LoopBoard,
    private readonly description: LoopDescription,
  ) {
    this.entry = board.current;
  }

  get stage(): LoopDescription['stages'][string] {
    return this.description.stages[this.board.phases[this.entry.phase]];
  }

  /** Gives, for each stage that has ended since the last call, what each executor did in it. */
  catchUp(): Map<number, Work>[] {
    const { board } = this;
    const { position } = board.current;
    const ended: Map<number, Work>[] = [];
    for (this.logTasks(); this.entry.position !== position; this.logTasks()) {
      const next = board.journal.entryAt(this.entry.end);
      this.end('succeeded', next.start);
      ended.push(this.workByExecutor);
      this.begin(next);
    }
    board.noteLogged(this.entry);
    return ended;
  }

  /** For an attempt that the journal still has as running. It ended when the journal says, unless it was lost. */
  noteUnsuccessful(partition: number, status: TaskEnding['status'], lostAt?: number): void {
    const task = this.describeTask(partition, status);
    this.emitEnded([{ ...task, end: Math.max(task.start, lostAt ?? task.end), rows: 0, bytesRead: undefined }]);
  }

  end(status: Ending, time?: number): void {
    if (this.isOpen) this.job.driver.emit({ type: 'stage-ended', job: this.job.id, stage: this.id!, status }, time);
    this.isOpen = false;
  }

  private begin(entry: Entry): void {
    const { job, description } = this;
    const time = entry.start;
    const { procedure, operators } = description;
    this.entry = entry;
    for (const report of this.board.journal.reportsOf(entry)) {
      const { id, name } = procedure;
      job.driver.emit({ type: 'iteration-ended', job: job.id, procedure: id, name, ...report }, time);
    }
    if (entry.tasks === 0) return;

    const { name } = this.stage;
    const parents = this.id === undefined ? [...description.after] : [this.id];
    const stage = (this.id = job.nextStageId());
    const lineage = { parents, shuffles: [], procedure, repeats: job.firstStageOf(`${procedure.id} ${name}`, stage) };
    const taskCount = entry.tasks;
    job.driver.emit({ type: 'stage-started', job: job.id, stage, name, operators, taskCount, ...lineage }, time);
    this.isOpen = true;
    this.attempts = [];
    this.hasSucceeded = [];
    this.workByExecutor = new Map();
  }

  private logTasks(): void {
    const { entry, job } = this;
    const { journal } = this.board;
    const ended: EndedTask[] = [];
    const running = new Map<number, number>();
    for (let partition = 0; partition < entry.tasks; partition++) {
      if (this.hasSucceeded[partition]) continue;
      const status = journal.statusOf(entry, partition);
      if (status === TaskStatus.running) running.set(journal.recordOf(entry, partition).executor, partition);
      if (status !== TaskStatus.succeeded) continue;
      const task = this.describeTask(partition, 'succeeded');
      const { weight = 0, milliseconds = 0 } = this.workByExecutor.get(task.executor) ?? {};
      const work = { weight: weight + Math.max(1, task.rows), milliseconds: milliseconds + task.end - task.start };
      this.workByExecutor.set(task.executor, work);
      this.hasSucceeded[partition] = true;
      this.lastExecutor = task.executor;
      ended.push(task);
    }
    this.emitEnded(ended);
    for (const [executor, partition] of running) {
      if (this.launched.has(executor)) continue;
      this.launched.set(executor, partition);
      const { attempt, start } = this.describeTask(partition, 'succeeded');
      const tasks = [{ partition, attempt }];
      job.driver.emit({ type: 'tasks-launched', job: job.id, stage: this.id!, executor, tasks }, start);
    }
  }

  private describeTask(partition: number, status: TaskEnding['status']): EndedTask {
    const attempt = (this.attempts[partition] ?? 0) + 1;
    return { partition, attempt, status, ...this.board.journal.recordOf(this.entry, partition), bytesWritten: 0 };
  }

  private emitEnded(tasks: EndedTask[]): void {
    if (tasks.length === 0) return;
    for (const { partition, attempt, executor } of tasks) {
      this.attempts[partition] = attempt;
      if (this.launched.get(executor) === partition) this.launched.delete(executor);
    }
    this.job.driver.emit({ type: 'tasks-ran', job: this.job.id, stage: this.id!, tasks });
  }
}
