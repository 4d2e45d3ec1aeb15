import { CancelledError, withSite } from '../../core/common/errors.ts';
import { formatCount } from '../../core/common/format.ts';
import { currentSite } from '../../core/common/site.ts';
import { statusOfError } from '../../core/events/events.ts';
import type { JobOrigin, BatchProgress, StreamState, StreamTotals } from '../../core/events/events.ts';
import { systemClock } from '../../core/host/clock.ts';
import { uniqueNumber } from '../../data/closures/shared-variables.ts';
import { MAX_EXAMPLES, type Malformed } from '../batch/malformed.ts';
import type { SourceBatch, Source } from '../sources/source.ts';
import type { StreamSession } from '../stream-session.ts';
import { Pipeline, type Operation } from './pipeline.ts';

export interface StartOptions {
  /** The minimum milliseconds between the starts of two batches, unless events are piling up. The default is 50. */
  interval?: number;
  /** The default is 10,000. */
  maxBatchRows?: number;
  /** The tasks of each step by key. The default is 4. */
  partitions?: number;
}

const MAX_PROGRESS_BATCHES = 1000;

/** The micro-batch loop of one query: take what has arrived, run the pipeline, report progress, and wait. */
export class StreamExecution {
  readonly id = uniqueNumber();
  readonly origin: JobOrigin;
  readonly totals: StreamTotals = { batches: 0, rows: 0, malformed: 0 };
  readonly progress: BatchProgress[] = [];
  /** Rejects if the stream fails. */
  readonly ended: Promise<StreamTotals>;
  /** Resolves on any ending. Unlike awaiting `ended`, awaiting this leaves a failure as an unhandled rejection. */
  readonly terminated = new Promise<void>((resolve) => (this.markTerminated = resolve));
  status: StreamState['status'] = 'running';
  declare private markTerminated: () => void;
  private readonly site = currentSite();
  private readonly controller = new AbortController();
  private readonly pipeline: Pipeline;
  private isStopping = false;
  private examplesShown = 0;
  private lastEnd = 0;
  private wake = (): void => {};

  constructor(
    private readonly session: StreamSession,
    private readonly active: ActiveStreams,
    readonly source: Source,
    operations: readonly Operation[],
    private readonly options: Required<StartOptions>,
  ) {
    this.origin = session.origin;
    const { signal } = this.controller;
    const settings = { session, origin: { ...this.origin, stream: this.id }, partitions: options.partitions, signal };
    this.pipeline = new Pipeline(settings, (malformed) => this.noteMalformed(malformed));
    active.add(this);
    this.report();
    this.ended = this.run(operations);
  }

  /** Ends the query once the accepted events and the open windows have been processed. */
  stop(): void {
    this.isStopping = true;
    this.source.stop();
    this.wake();
  }

  /** Ends the query now, and cancels the jobs of the cell run that started it. A write in progress is completed. */
  abort(): void {
    this.controller.abort(new CancelledError());
    this.session.cancelJobs(this.origin);
    // `run` closes these too, but it may be stuck in a sink that never returns.
    this.source.close();
    this.pipeline.close();
    this.wake();
    this.finish('stopped');
  }

  private async run(operations: readonly Operation[]): Promise<StreamTotals> {
    const { source, pipeline } = this;
    try {
      await source.open?.(this.origin);
      await pipeline.open(operations, source.table);
      await this.runBatches();
      this.finish(this.isStopping ? 'stopped' : 'ended');
    } catch (error) {
      const isStop = this.controller.signal.aborted || statusOfError(error) === 'cancelled';
      this.finish(isStop ? 'stopped' : 'failed');
      if (!isStop) throw withSite(error, this.site);
    } finally {
      source.close();
      pipeline.close();
    }
    return { ...this.totals };
  }

  private async runBatches(): Promise<void> {
    const { source, options } = this;
    this.lastEnd = systemClock.now();
    while (!source.isExhausted) {
      this.controller.signal.throwIfAborted();
      const start = systemClock.now();
      const batch = await source.take(options.maxBatchRows);
      if (batch) await this.pipeline.process(batch.input);
      await this.pipeline.advanceWindows(false);
      if (batch) this.recordBatch(batch, start);
      const maySleep = !batch?.isBacklogged && !source.isExhausted && !this.isStopping;
      if (maySleep) await this.sleep(start + options.interval - systemClock.now());
    }
    this.controller.signal.throwIfAborted();
    await this.pipeline.advanceWindows(true);
  }

  private sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(0, milliseconds));
      this.wake = () => resolve(clearTimeout(timer));
    });
  }

  private recordBatch({ rows, queued, oldestArrival }: SourceBatch, start: number): void {
    const end = systemClock.now();
    const rowsPerSecond = (1000 * rows) / Math.max(1, end - this.lastEnd);
    const batch = ++this.totals.batches;
    const progress = { batch, end, rows, rowsPerSecond, queued, duration: end - start, delay: end - oldestArrival };
    this.totals.rows += rows;
    this.lastEnd = end;
    if (this.progress.push(progress) > MAX_PROGRESS_BATCHES) this.progress.shift();
    this.report(progress);
  }

  private noteMalformed({ count, examples }: Malformed): void {
    this.totals.malformed += count;
    for (const example of examples.slice(0, MAX_EXAMPLES - this.examplesShown)) {
      this.examplesShown++;
      this.session.notify(`Passed over the malformed event ${example}`, this.origin);
    }
  }

  private finish(status: StreamState['status']): void {
    if (this.status !== 'running') return;
    this.status = status;
    this.active.delete(this);
    const { malformed } = this.totals;
    if (malformed > this.examplesShown) {
      this.session.notify(`In all, ${formatCount(malformed)} malformed events were passed over.`, this.origin);
    }
    this.report();
    this.markTerminated();
  }

  private report(progress?: BatchProgress): void {
    const { id, origin, status, source, totals } = this;
    void this.session.engine.manager.reportStream({
      stream: { id, name: source.name, origin, status, ...totals },
      progress,
    });
  }
}

/** A kernel's running streams, so that none outlives its cell, a Stop or the notebook. */
export class ActiveStreams extends Set<StreamExecution> {
  /** Aborts the streams that these cells started, or all. */
  abort(cells?: string[]): void {
    for (const run of this) if (!cells || cells.includes(run.origin.cell ?? '')) run.abort();
  }

  /** Stops each stream once it has processed the events that it accepted. */
  async stop(): Promise<void> {
    for (const run of this) run.stop();
    await allTerminated([...this]);
  }

  /** At the end of a notebook: waits for the replays, which may feed the other streams, and then stops the others. */
  async finish(onStop: (run: StreamExecution) => void): Promise<void> {
    const finite = (): StreamExecution[] => [...this].filter(({ source }) => source.isFinite);
    while (finite().length > 0) await allTerminated(finite());
    for (const run of this) if (!run.source.isExhausted) onStop(run);
    await this.stop();
  }
}

/** A failure stays unhandled, so that it shows under its cell unless the notebook awaits the query. */
function allTerminated(runs: StreamExecution[]): Promise<unknown> {
  return Promise.all(runs.map((run) => run.terminated));
}
