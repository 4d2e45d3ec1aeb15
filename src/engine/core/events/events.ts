import type { Site } from '../common/site.ts';
import type { StageOperator } from './stage-operators.ts';

/** The run of a cell that started a job. Both are absent for a job started outside any cell. */
export interface JobOrigin {
  cell?: string;
  run?: number;
  /** The stream that it is a batch of. */
  stream?: number;
  /** It answers the page's question about an output, such as for more rows of a table. `run` is then no cell's. */
  isQuestion?: boolean;
}

export type Ending = 'succeeded' | 'failed' | 'cancelled';

export interface TaskEnding {
  partition: number;
  status: Ending | 'lost';
  start: number;
  end: number;
  /** The records that it read. */
  rows: number;
  /** Absent if they were not counted, as for a task that reads only arrays which all its stage shares. */
  bytesRead?: number;
  /** Shared memory that its output took: for a map task, its shuffle size. */
  bytesWritten: number;
}

export type EndedTask = TaskEnding & { executor: number; attempt: number };

interface InStage {
  job: number;
  stage: number;
}

interface StageDescription {
  name: string;
  operators: readonly StageOperator[];
  taskCount: number;
  /** The stages whose output it reads, or the driver read to plan it. */
  parents: number[];
}

/** One run of a loop of stages, such as PageRank. The id counts within its job. */
export interface ProcedureName {
  id: number;
  name: string;
}

interface StageLineage {
  /** The parents whose whole output is open to each of its tasks, with the size of that output. */
  shuffles: { stage: number; bytes: number }[];
  procedure?: ProcedureName;
  /** The first stage of the job that did the same work: in an earlier round, or before its output was lost. */
  repeats?: number;
}

/** The blocks that one executor owns. What the driver uploaded has no owner. */
export interface Holding {
  executor?: number;
  blocks: number;
  bytes: number;
}

/** `pinned` by `cache()`; `kept` until memory runs short; `temporary` while a job needs it. */
export const KEEPINGS = ['pinned', 'kept', 'temporary'] as const;

export interface DatasetState {
  key: string;
  name: string;
  site: Site | undefined;
  /** The job that first made it. */
  job: number;
  /** How many blocks it has when it is whole. */
  partitions: number;
  keeping: (typeof KEEPINGS)[number];
  holdings: Holding[];
}

export type DropCause = 'evicted' | 'lost';

export interface DroppedBlocks extends Pick<DatasetState, 'key' | 'name' | 'site' | 'job'> {
  cause: DropCause;
  pinned: boolean;
  blocks: number;
  bytes: number;
}

export type EventBody =
  | { type: 'job-started'; job: number; name: string; site: Site | undefined; origin: JobOrigin }
  | { type: 'job-ended'; job: number; status: Ending; error?: string }
  | ({ type: 'stage-started' } & InStage & StageDescription & StageLineage)
  | ({ type: 'stage-skipped' } & InStage & StageDescription)
  /** A stage that runs in windows needs other tasks than it began with, as after a loss. */
  | ({ type: 'stage-resized'; taskCount: number } & InStage)
  | ({ type: 'stage-ended'; status: Ending } & InStage)
  | ({ type: 'tasks-launched'; executor: number; tasks: { partition: number; attempt: number }[] } & InStage)
  | ({ type: 'tasks-ended'; executor: number; tasks: TaskEnding[] } & InStage)
  /** Tasks of a loop, which the driver mostly hears of only when they have ended. */
  | ({ type: 'tasks-ran'; tasks: EndedTask[] } & InStage)
  | {
      type: 'iteration-ended';
      job: number;
      procedure: number;
      name: string;
      iteration: number;
      figures: Record<string, number>;
    }
  | ({ type: 'stream-changed' } & StreamReport)
  | { type: 'streams-lost' }
  | { type: 'executor-added'; executor: number }
  | { type: 'executor-slowed'; executor: number; slowdown: number }
  | { type: 'executor-lost'; executor: number; cause: string; blocksLost: number }
  | { type: 'memory-changed'; budget: number; usedBytes: number }
  | { type: 'blocks-changed'; datasets: DatasetState[]; dropped: DroppedBlocks[]; holdings: Holding[] }
  | { type: 'speeds-measured'; speeds: { executor: number; speed: number }[] }
  /** The driver has ended, and with it whatever was still running. */
  | { type: 'driver-stopped'; cause: string };

/** Times are milliseconds since 1970 on the driver's clock. */
export type EngineEvent = EventBody & { time: number };

export type EventOf<Type> = Extract<EngineEvent, { type: Type }>;

/** `time` is for what happened earlier than now. */
export type Emit = (event: EventBody, time?: number) => void;

export function statusOfError(error: unknown): 'failed' | 'cancelled' {
  return (error as { name?: string } | undefined)?.name === 'CancelledError' ? 'cancelled' : 'failed';
}

let last = 0;

/**
 * A `JobOrigin.run` for work that the main thread starts itself. Jobs are shown and cancelled by this number, so all
 * such work draws from one count. It goes down, since the runs of cells go up from 1.
 */
export function newRunOutsideCells(): number {
  return --last;
}

/** One micro-batch, as the monitor and `query.recentProgress` show it. Durations are in milliseconds. */
export interface BatchProgress {
  /** From 1. */
  batch: number;
  /** When its results were out, in milliseconds since 1970. */
  end: number;
  rows: number;
  /** Its rows, over the time since the batch before it ended. */
  rowsPerSecond: number;
  /** Events that had arrived and were left waiting when it began. */
  queued: number;
  duration: number;
  /** From the arrival of its oldest event until its results were out. */
  delay: number;
}

export interface StreamTotals {
  batches: number;
  /** The events that were received, malformed ones too. */
  rows: number;
  /** The malformed events, which were skipped. */
  malformed: number;
}

export const STREAM_STATUSES = ['running', 'ended', 'stopped', 'failed'] as const;

export interface StreamState extends StreamTotals {
  id: number;
  /** The name of the stream's source. */
  name: string;
  origin: JobOrigin;
  status: (typeof STREAM_STATUSES)[number];
}

export interface StreamReport {
  stream: StreamState;
  progress?: BatchProgress;
}

export interface StreamRecord extends StreamState {
  /** Thinned out as it grows. */
  progress: BatchProgress[];
}
