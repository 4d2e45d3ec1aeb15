import type { JobOrigin } from '../../core/events/events.ts';
import type { BatchInput } from '../batch/micro-batch.ts';
import type { Resident } from '../batch/resident.ts';

export interface SourceBatch {
  input: BatchInput;
  rows: number;
  oldestArrival: number;
  /** How many events are still waiting. */
  queued: number;
  /** Whether the next batch should start at once, without waiting for the interval. */
  isBacklogged: boolean;
}

/** One query's reader of events. */
export interface Source {
  readonly name: string;
  /** For a replay: the table whose rows are the events. */
  readonly table?: Resident;
  /** Whether it ends by itself. */
  readonly isFinite: boolean;
  /** True once there will be nothing more to take. */
  readonly isExhausted: boolean;
  open?(origin: JobOrigin): Promise<void>;
  /** Removes and returns waiting events, or returns undefined if there are none. */
  take(maxRows: number): Promise<SourceBatch | undefined>;
  /** Ends the source after the events that it has already accepted. */
  stop(): void;
  close(): void;
}

/** The largest `capacity` that a source's queue may be given. */
export const MAX_QUEUED_EVENTS = 1_000_000;

/** Senders wait on it for room in a queue. All waiters share one promise. */
export class Gate {
  private waiting: Promise<void> | undefined;
  private release = (): void => {};

  wait(): Promise<void> {
    return (this.waiting ??= new Promise((resolve) => (this.release = resolve)));
  }

  open(): void {
    this.release();
    this.waiting = undefined;
  }
}
