import type { JobOrigin } from '../../core/events/events.ts';
import type { BatchInput } from '../batch/micro-batch.ts';
import type { Resident } from '../batch/resident.ts';

export interface Arrivals {
  input: BatchInput;
  rows: number;
  oldestArrival: number;
  /** Left waiting. */
  queued: number;
  /** Whether the next batch should start without waiting for its turn. */
  isBacklogged: boolean;
}

/** One query's reading of a source. */
export interface Source {
  readonly name: string;
  /** The table that its batches are rows of. */
  readonly table?: Resident;
  /** Whether it ends by itself. */
  readonly isFinite: boolean;
  /** True once there will be nothing more to take. */
  readonly isExhausted: boolean;
  open?(origin: JobOrigin): Promise<void>;
  /** The events that are waiting, if there are any. */
  take(most: number): Promise<Arrivals | undefined>;
  /** Ends the source after the events that it has already accepted. */
  stop(): void;
  close(): void;
}
