import type { Site } from '../common/site.ts';
import type { Ending, JobOrigin, ProcedureName } from './events.ts';
import type { StageOperator } from './stage-operators.ts';

export interface TaskRecord {
  partition: number;
  /** From 1. */
  attempt: number;
  executor: number;
  /** The slowdown of its executor at the time. */
  slowdown: number;
  status: 'running' | Ending | 'lost';
  /** While it is running, when it was sent. */
  start: number;
  end?: number;
  rows: number;
  bytesRead?: number;
  bytesWritten: number;
}

export interface StageRecord {
  id: number;
  name: string;
  operators: readonly StageOperator[];
  /** The id of its `StageGroup`. */
  group: number;
  parents: number[];
  /** A skipped stage's output was still there from an earlier job. */
  status: 'running' | 'skipped' | Ending;
  taskCount: number;
  tasksDone: number;
  /** Every attempt. */
  tasks: TaskRecord[];
  start: number;
  end?: number;
}

/** Totals, which also count what has been rolled up. */
export interface Work {
  stages: number;
  skipped: number;
  taskCount: number;
  tasksDone: number;
  lost: number;
  retried: number;
  rows: number;
  bytesRead: number;
  bytesWritten: number;
  shuffleRead: number;
}

/** A stage with its repeats, such as one step of an iteration in all its rounds. It has the id of the first. */
export interface StageGroup extends Pick<StageRecord, 'id' | 'name' | 'operators' | 'status'> {
  procedure?: ProcedureName;
  /** The stage whose status it has. */
  lastStage: number;
  /** The groups of the first stage's parents. They all have lower ids, so groups never form a cycle. */
  inputs: { group: number; shuffleBytes?: number }[];
  /** From start to end, summed over the stages that have ended. */
  milliseconds: number;
  work: Work;
}

/** What remains of a job's oldest stages, once the log has no room for their tasks. */
export interface RolledUpStages {
  stages: number;
  tasks: number;
  /** The time spent on their tasks, by executor. */
  busyMilliseconds: Record<number, number>;
  /** When the last of them ended. */
  end: number;
}

export interface IterationRecord {
  procedure: number;
  name: string;
  iteration: number;
  figures: Record<string, number>;
  time: number;
}

export interface JobRecord {
  id: number;
  /** The action's operator. */
  name: string;
  site: Site | undefined;
  origin: JobOrigin;
  status: 'running' | Ending;
  error?: string;
  start: number;
  end?: number;
  stages: StageRecord[];
  groups: StageGroup[];
  work: Work;
  rolledUp?: RolledUpStages;
  iterations: IterationRecord[];
  /** True for a stream's job when the log has dropped the one before it. */
  followsDropped?: boolean;
}

export interface ExecutorRecord {
  id: number;
  alive: boolean;
  /** Above 1 when it was made slower on purpose. */
  slowdown: number;
  /** When it was given that slowdown. */
  slowedAt?: number;
  start: number;
  end?: number;
  /** Why it is not alive. */
  cause?: string;
  blocksLost?: number;
  tasksSucceeded: number;
  /** The time that it has spent in tasks. */
  busyMilliseconds: number;
  /** While it lives: as the scheduler has measured it, with the fastest at 1. */
  speed?: number;
}

/** The stage that best shows how far a job is. Several run at once over a large source, and short ones come and go. */
export function leadingStage({ stages }: JobRecord): StageRecord | undefined {
  const running = stages.filter(({ status }) => status === 'running');
  return (
    running.reduce((lead, stage) => (stage.taskCount >= lead.taskCount ? stage : lead), running[0]) ?? stages.at(-1)
  );
}

/** Keeps at most `limit` of the records that are `removable`, and gives those it removed. */
export function removeOldest<T>(records: T[], limit: number, removable: (record: T) => boolean): T[] {
  const candidates = records.length > limit ? records.filter(removable) : [];
  const removed = candidates.slice(0, Math.max(0, candidates.length - limit));
  for (const record of removed) records.splice(records.indexOf(record), 1);
  return removed;
}

/** Drops every second record of the older half, so that a chart keeps its whole span. */
export function halveOlder<T>(records: T[]): T[] {
  return records.filter((_, i) => i % 2 === 0 || i > records.length / 2);
}
