import type { BatchProgress, StreamTotals } from '../../engine/core/events/events.ts';
import type { StreamExecution } from '../../engine/streaming/query/stream-execution.ts';
import { toOutput, type Output } from '../outputs/output.ts';

/** A started stream. It also ends at Stop, and when the cell that started it is run again or deleted. */
export class StreamingQuery {
  readonly #run: StreamExecution;

  constructor(run: StreamExecution) {
    this.#run = run;
  }

  /** Whether it is still running. */
  get isActive(): boolean {
    return this.#run.status === 'running';
  }

  /** So far. */
  get totals(): StreamTotals {
    return { ...this.#run.totals };
  }

  /** The last thousand batches, oldest first. */
  get recentProgress(): BatchProgress[] {
    return this.#run.progress.map((progress) => ({ ...progress }));
  }

  /** Resolves when the source has ended or the query was stopped, and all its results are on disk. Rejects if it fails. */
  awaitTermination(): Promise<StreamTotals> {
    return this.#run.ended;
  }

  /**
   * Takes no more events, and resolves once those already accepted have gone through. Inside `foreachBatch`, call it
   * without `await`: the stream is waiting for that batch.
   */
  stop(): Promise<StreamTotals> {
    this.#run.stop();
    return this.#run.ended;
  }

  [toOutput](): Output {
    return { kind: 'value', text: `A streaming query (${this.#run.source.name})` };
  }
}
