import type { Site } from '../plan/site.ts';
import type { Ending, JobOrigin } from './events.ts';

export interface TaskRecord {
  partition: number;
  /** From 1. */
  attempt: number;
  executor: number;
  /** Its executor's, at the time. */
  slowdown: number;
  status: 'running' | Ending | 'lost';
  /** While it is running, when it was sent. */
  start: number;
  end?: number;
  rows: number;
  bytesWritten: number;
}

export interface StageRecord {
  id: number;
  name: string;
  site: Site | undefined;
  parents: number[];
  /** A skipped stage's output was still there from an earlier job. */
  status: 'running' | 'skipped' | Ending;
  taskCount: number;
  /** Every attempt. */
  tasks: TaskRecord[];
  start: number;
  end?: number;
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
  rolledUp?: RolledUpStages;
  iterations: IterationRecord[];
}

export interface ExecutorRecord {
  id: number;
  alive: boolean;
  /** Above 1 when it was made slower on purpose. */
  slowdown: number;
  start: number;
  end?: number;
  /** Why it is not alive. */
  cause?: string;
  blocksLost?: number;
  tasksSucceeded: number;
}
