import type { StreamRecord, EngineEvent, EventOf, TaskEnding } from './events.ts';
import {
  addEndedTasks,
  cancelRunning,
  endStage,
  endTasks,
  findStage,
  launchTasks,
  noWork,
  resizeStage,
  rollUp,
  skipStage,
  startStage,
} from './job-folding.ts';
import { MemoryRecord } from './memory-record.ts';
import { halveOlder, removeOldest, type ExecutorRecord, type JobRecord } from './records.ts';

export interface LogLimits {
  jobs: number;
  tasks: number;
  stagesPerJob: number;
  iterationsPerJob: number;
  deadExecutors: number;
}

const DEFAULT_LIMITS: LogLimits = {
  jobs: 1000,
  tasks: 200_000,
  stagesPerJob: 20_000,
  iterationsPerJob: 2000,
  deadExecutors: 100,
};

/** A stream runs many jobs a second, which must not push the other cells' jobs out of the log. */
const MAX_STREAM_JOBS = 60;
/** Scrolling through a table also runs many jobs. */
const MAX_QUESTION_JOBS = 30;
const MAX_ENDED_STREAMS = 100;
const MAX_GROUPS_PER_JOB = 500;

const DEAD = { alive: false, speed: undefined };
const hasEnded = ({ status }: { status: string }): boolean => status !== 'running';

/**
 * What the driver reported, folded into records of bounded size. Every view of the monitor is a function of these.
 * Records change in place; `version` tells a view that they have.
 */
export class EventLog {
  readonly jobs: JobRecord[] = [];
  readonly executors: ExecutorRecord[] = [];
  readonly streams: StreamRecord[] = [];
  readonly memory = new MemoryRecord();
  version = 0;
  private taskCount = 0;
  private readonly listeners = new Set<() => void>();

  constructor(private readonly limits: LogLimits = DEFAULT_LIMITS) {}

  append(events: readonly EngineEvent[]): void {
    for (const event of events) this.apply(event);
    this.trim();
    this.version++;
    for (const listener of this.listeners) listener();
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private apply(event: EngineEvent): void {
    const { time } = event;
    switch (event.type) {
      case 'job-started': {
        const { job: id, name, site, origin } = event;
        const nothingYet = { stages: [], groups: [], work: noWork(), iterations: [] };
        this.jobs.push({ id, name, site, origin, status: 'running', start: time, ...nothingYet });
        return;
      }
      case 'job-ended':
        return update(this.findJob(event.job), { status: event.status, error: event.error, end: time });
      case 'stage-started':
      case 'stage-skipped': {
        const job = this.findJob(event.job);
        return job && (event.type === 'stage-started' ? startStage(job, event) : skipStage(job, event));
      }
      case 'stage-resized':
      case 'stage-ended':
      case 'tasks-launched':
        return this.changeStage(event);
      case 'tasks-ended':
        for (const task of event.tasks) this.creditExecutor(event.executor, task);
        return this.changeStage(event);
      case 'tasks-ran':
        for (const task of event.tasks) this.creditExecutor(task.executor, task);
        return this.changeStage(event);
      case 'iteration-ended': {
        const { procedure, name, iteration, figures } = event;
        this.findJob(event.job)?.iterations.push({ procedure, name, iteration, figures, time });
        return;
      }
      case 'stream-changed':
        return this.changeStream(event);
      case 'streams-lost':
        for (const stream of this.streams) if (stream.status === 'running') stream.status = 'stopped';
        return;
      case 'executor-added':
        this.executors.push({
          id: event.executor,
          alive: true,
          slowdown: 1,
          start: time,
          tasksSucceeded: 0,
          busyMilliseconds: 0,
        });
        return;
      case 'executor-slowed':
        return update(this.findExecutor(event.executor), { slowdown: event.slowdown, slowedAt: time });
      case 'executor-lost': {
        const { cause, blocksLost } = event;
        return update(this.findExecutor(event.executor), { ...DEAD, end: time, cause, blocksLost });
      }
      case 'memory-changed':
        return this.memory.noteUse(event);
      case 'blocks-changed':
        return this.memory.noteBlocks(event);
      case 'speeds-measured':
        for (const { executor, speed } of event.speeds) update(this.findExecutor(executor), { speed });
        return;
      case 'driver-stopped':
        return this.endEverything(event);
    }
  }

  private changeStream({ stream, progress }: EventOf<'stream-changed'>): void {
    let record = this.streams.find(({ id }) => id === stream.id);
    if (record) Object.assign(record, stream);
    else this.streams.push((record = { ...stream, progress: [] }));
    if (progress) record.progress.push(progress);
    if (record.progress.length > this.limits.iterationsPerJob) record.progress = halveOlder(record.progress);
    removeOldest(this.streams, MAX_ENDED_STREAMS, hasEnded);
  }

  private changeStage(event: EventOf<'stage-resized' | 'stage-ended' | `tasks-${string}`>): void {
    const job = this.findJob(event.job);
    const stage = job && findStage(job, event.stage);
    if (!stage) return;
    if (event.type === 'stage-resized') return resizeStage(job, stage, event.taskCount);
    if (event.type === 'stage-ended') return endStage(job, stage, event.status, event.time);
    const slowdownOf = (executor: number): number => this.findExecutor(executor)?.slowdown ?? 1;
    this.taskCount -= stage.tasks.length;
    if (event.type === 'tasks-ended') endTasks(job, stage, event);
    else if (event.type === 'tasks-ran') addEndedTasks(job, stage, event.tasks, slowdownOf);
    else launchTasks(job, stage, event, slowdownOf(event.executor));
    this.taskCount += stage.tasks.length;
  }

  private creditExecutor(id: number, { status, start, end }: TaskEnding): void {
    const executor = this.findExecutor(id);
    if (!executor) return;
    if (status === 'succeeded') executor.tasksSucceeded++;
    if (status !== 'lost') executor.busyMilliseconds += end - start;
  }

  private endEverything({ time: end, cause }: EventOf<'driver-stopped'>): void {
    for (const job of this.jobs) cancelRunning(job, end);
    for (const executor of this.executors) if (executor.alive) update(executor, { ...DEAD, end, cause });
    this.memory.clear(end);
  }

  private trim(): void {
    for (const job of this.jobs) this.trimWithin(job);
    for (const job of this.removeOldJobs()) {
      for (const stage of job.stages) this.taskCount -= stage.tasks.length;
    }
    removeOldest(this.executors, this.limits.deadExecutors, ({ alive }) => !alive);
  }

  private trimWithin(job: JobRecord): void {
    const { limits } = this;
    const excess = { stages: job.stages.length - limits.stagesPerJob, tasks: this.taskCount - limits.tasks };
    if (excess.stages > 0 || (excess.tasks > 0 && job.stages.length > 0)) this.taskCount -= rollUp(job, excess);
    removeOldest(job.groups, MAX_GROUPS_PER_JOB, hasEnded);
    while (job.iterations.length > limits.iterationsPerJob) job.iterations = halveOlder(job.iterations);
  }

  private removeOldJobs(): JobRecord[] {
    const { jobs } = this;
    const batches = removeOldest(jobs, MAX_STREAM_JOBS, (job) => hasEnded(job) && job.origin.stream !== undefined);
    for (const { origin } of batches) {
      const oldestLeft = jobs.find((job) => job.origin.stream === origin.stream);
      update(oldestLeft, { followsDropped: true });
    }
    const questions = removeOldest(jobs, MAX_QUESTION_JOBS, (job) => hasEnded(job) && job.origin.isQuestion === true);
    return [...batches, ...questions, ...removeOldest(jobs, this.limits.jobs, hasEnded)];
  }

  private findJob(id: number): JobRecord | undefined {
    return this.jobs.findLast((job) => job.id === id);
  }

  private findExecutor(id: number): ExecutorRecord | undefined {
    return this.executors.findLast((executor) => executor.id === id);
  }
}

function update<T extends object>(record: T | undefined, changes: Partial<T>): void {
  if (record) Object.assign(record, changes);
}
