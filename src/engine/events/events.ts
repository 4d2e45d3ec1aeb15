import type { Site } from '../plan/site.ts';
import type { StreamReport } from '../streaming/progress.ts';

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
  rows: number;
  /** Shared memory that its output took: for a map task, its shuffle size. */
  bytesWritten: number;
}

interface InStage {
  job: number;
  stage: number;
}

interface StageDescription {
  name: string;
  site: Site | undefined;
  taskCount: number;
}

export type EventBody =
  | { type: 'job-started'; job: number; name: string; site: Site | undefined; origin: JobOrigin }
  | { type: 'job-ended'; job: number; status: Ending; error?: string }
  | ({ type: 'stage-started'; parents: number[] } & InStage & StageDescription)
  | ({ type: 'stage-skipped' } & InStage & StageDescription)
  | ({ type: 'stage-ended'; status: Ending } & InStage)
  | ({ type: 'tasks-launched'; executor: number; tasks: { partition: number; attempt: number }[] } & InStage)
  | ({ type: 'tasks-ended'; executor: number; tasks: TaskEnding[] } & InStage)
  | { type: 'iteration-ended'; job: number; name: string; iteration: number; figures: Record<string, number> }
  | ({ type: 'stream-changed' } & StreamReport)
  | { type: 'streams-lost' }
  | { type: 'executor-added'; executor: number }
  | { type: 'executor-slowed'; executor: number; slowdown: number }
  | { type: 'executor-lost'; executor: number; cause: string; blocksLost: number }
  | { type: 'memory-changed'; budget: number; usedBytes: number }
  /** The driver has ended, and with it whatever was still running. */
  | { type: 'driver-stopped'; cause: string };

/** Times are milliseconds since 1970 on the driver's clock. */
export type EngineEvent = EventBody & { time: number };

export type Emit = (event: EventBody) => void;

export function statusOfError(error: unknown): 'failed' | 'cancelled' {
  return (error as { name?: string } | undefined)?.name === 'CancelledError' ? 'cancelled' : 'failed';
}
