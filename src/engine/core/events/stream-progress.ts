import type { JobOrigin } from './events.ts';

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
  /** Those that were passed over. */
  malformed: number;
}

export const STREAM_STATUSES = ['running', 'ended', 'stopped', 'failed'] as const;

export interface StreamState extends StreamTotals {
  id: number;
  /** Of its source. */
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
