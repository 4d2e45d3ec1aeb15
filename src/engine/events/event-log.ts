import type { StreamRecord } from '../streaming/progress.ts';
import type { EngineEvent, TaskEnding } from './events.ts';
import type { ExecutorRecord, JobRecord, StageRecord } from './records.ts';

export interface LogLimits {
  jobs: number;
  tasks: number;
  stagesPerJob: number;
  iterationsPerJob: number;
  deadExecutors: number;
}

const DEFAULT_LIMITS: LogLimits = {
  jobs: 1000,
  tasks: 120_000,
  stagesPerJob: 500,
  iterationsPerJob: 2000,
  deadExecutors: 100,
};

/** A stream runs many jobs a second, which must not push the other cells' jobs out of the log. */
const MOST_STREAM_JOBS = 60;
const MOST_ENDED_STREAMS = 100;

type EventOf<Type> = Extract<EngineEvent, { type: Type }>;

/**
 * What the driver reported, folded into records of bounded size. Every view of the monitor is a function of these.
 * Records change in place; `version` tells a view that they have.
 */
export class EventLog {
  readonly jobs: JobRecord[] = [];
  readonly executors: ExecutorRecord[] = [];
  readonly streams: StreamRecord[] = [];
  memory = { budget: 0, usedBytes: 0 };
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
        this.jobs.push({ id, name, site, origin, status: 'running', start: time, stages: [], iterations: [] });
        return;
      }
      case 'job-ended':
        return update(this.findJob(event.job), { status: event.status, error: event.error, end: time });
      case 'stage-started':
      case 'stage-skipped':
        return this.addStage(event);
      case 'stage-ended':
        return update(this.findStage(event), { status: event.status, end: time });
      case 'tasks-launched':
        return this.addTasks(event);
      case 'tasks-ended':
        return this.endTasks(event);
      case 'iteration-ended': {
        const { name, iteration, figures } = event;
        this.findJob(event.job)?.iterations.push({ name, iteration, figures, time });
        return;
      }
      case 'stream-changed':
        return this.changeStream(event);
      case 'streams-lost':
        for (const stream of this.streams) if (stream.status === 'running') stream.status = 'stopped';
        return;
      case 'executor-added':
        this.executors.push({ id: event.executor, alive: true, slowdown: 1, start: time, tasksSucceeded: 0 });
        return;
      case 'executor-slowed':
        return update(this.findExecutor(event.executor), { slowdown: event.slowdown });
      case 'executor-lost': {
        const { cause, blocksLost } = event;
        return update(this.findExecutor(event.executor), { alive: false, end: time, cause, blocksLost });
      }
      case 'memory-changed':
        this.memory = { budget: event.budget, usedBytes: event.usedBytes };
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
    removeOldest(this.streams, MOST_ENDED_STREAMS, ({ status }) => status !== 'running');
  }

  private addStage(event: EventOf<'stage-started' | 'stage-skipped'>): void {
    const { stage: id, name, site, taskCount, time } = event;
    const progress =
      event.type === 'stage-started'
        ? ({ status: 'running', parents: event.parents } as const)
        : ({ status: 'skipped', parents: [] as number[], end: time } as const);
    this.findJob(event.job)?.stages.push({ id, name, site, taskCount, tasks: [], start: time, ...progress });
  }

  private addTasks(event: EventOf<'tasks-launched'>): void {
    const stage = this.findStage(event);
    if (!stage) return;
    const { executor, time: start } = event;
    const slowdown = this.findExecutor(executor)?.slowdown ?? 1;
    for (const task of event.tasks) {
      stage.tasks.push({ ...task, executor, slowdown, status: 'running', start, rows: 0, bytesWritten: 0 });
    }
    this.taskCount += event.tasks.length;
  }

  private endTasks(event: EventOf<'tasks-ended'>): void {
    const executor = this.findExecutor(event.executor);
    if (executor) executor.tasksSucceeded += event.tasks.filter(({ status }) => status === 'succeeded').length;
    const tasks = this.findStage(event)?.tasks ?? [];
    const endings = new Map<number, TaskEnding>(event.tasks.map((ending) => [ending.partition, ending]));
    // The batch is this executor's latest run of tasks in the stage.
    let position = tasks.findLastIndex((task) => task.executor === event.executor);
    for (; tasks[position]?.executor === event.executor && tasks[position].status === 'running'; position--) {
      const ending = endings.get(tasks[position].partition);
      if (ending) update(tasks[position], ending);
      // A task that its batch never reached did not happen.
      else this.taskCount -= tasks.splice(position, 1).length;
    }
  }

  private endEverything({ time: end, cause }: EventOf<'driver-stopped'>): void {
    const stages = this.jobs.flatMap((job) => job.stages);
    for (const record of [...this.jobs, ...stages, ...stages.flatMap((stage) => stage.tasks)]) {
      if (record.status === 'running') update(record, { status: 'cancelled', end });
    }
    for (const executor of this.executors) if (executor.alive) update(executor, { alive: false, end, cause });
    this.memory = { ...this.memory, usedBytes: 0 };
  }

  private trim(): void {
    const { limits, jobs, executors } = this;
    for (const job of jobs) {
      if (job.stages.length > limits.stagesPerJob) this.rollUp(job, () => job.stages.length > limits.stagesPerJob);
      while (job.iterations.length > limits.iterationsPerJob) job.iterations = halveOlder(job.iterations);
    }
    for (const job of jobs) if (this.taskCount > limits.tasks) this.rollUp(job, () => this.taskCount > limits.tasks);
    const batches = removeOldest(
      jobs,
      MOST_STREAM_JOBS,
      ({ status, origin }) => status !== 'running' && origin.stream !== undefined,
    );
    for (const job of [...batches, ...removeOldest(jobs, limits.jobs, ({ status }) => status !== 'running')]) {
      for (const stage of job.stages) this.taskCount -= stage.tasks.length;
    }
    removeOldest(executors, limits.deadExecutors, ({ alive }) => !alive);
  }

  private rollUp(job: JobRecord, isTooMuch: () => boolean): void {
    while (isTooMuch()) {
      const position = job.stages.findIndex(({ status }) => status !== 'running');
      if (position < 0) return;
      const [stage] = job.stages.splice(position, 1);
      const total = (job.rolledUp ??= { stages: 0, tasks: 0, busyMilliseconds: {}, end: job.start });
      total.stages++;
      total.tasks += stage.tasks.length;
      total.end = Math.max(total.end, stage.end ?? stage.start);
      for (const { executor, start, end = start } of stage.tasks) {
        total.busyMilliseconds[executor] = (total.busyMilliseconds[executor] ?? 0) + end - start;
      }
      this.taskCount -= stage.tasks.length;
    }
  }

  private findJob(id: number): JobRecord | undefined {
    return this.jobs.findLast((job) => job.id === id);
  }

  private findStage({ job, stage }: { job: number; stage: number }): StageRecord | undefined {
    return this.findJob(job)?.stages.findLast(({ id }) => id === stage);
  }

  private findExecutor(id: number): ExecutorRecord | undefined {
    return this.executors.findLast((executor) => executor.id === id);
  }
}

function update<T extends object>(record: T | undefined, changes: Partial<T>): void {
  if (record) Object.assign(record, changes);
}

/** Keeps at most `limit` of the records that are `removable`, and gives those it removed. */
function removeOldest<T>(records: T[], limit: number, removable: (record: T) => boolean): T[] {
  const candidates = records.length > limit ? records.filter(removable) : [];
  const removed = candidates.slice(0, Math.max(0, candidates.length - limit));
  for (const record of removed) records.splice(records.indexOf(record), 1);
  return removed;
}

/** Drops every second record of the older half, so that a convergence chart keeps its whole span. */
function halveOlder<T>(records: T[]): T[] {
  return records.filter((_, i) => i % 2 === 0 || i > records.length / 2);
}
