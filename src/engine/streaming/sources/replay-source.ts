import type { JobOrigin } from '../../core/events/events.ts';
import { systemClock } from '../../core/host/clock.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { countResidentRows } from '../batch/micro-batch.ts';
import { Resident, retryOnLoss } from '../batch/resident.ts';
import type { StreamSession } from '../stream-session.ts';
import type { SourceBatch, Source } from './source.ts';

/** Replays a table in shared memory: a batch is a range of its rows. A slow stream lags, and drops nothing. */
export class ReplaySource implements Source {
  readonly name = 'Replay';
  readonly isFinite = true;
  table: Resident | undefined;
  private rows = 0;
  private next = 0;
  private start: number | undefined;
  private isStopped = false;

  constructor(
    private readonly session: StreamSession,
    /** Builds the plan of the table, in replay order. It may run a job. */
    private readonly planTable: () => Promise<Plan>,
    private readonly options: { receivers: number; rowsPerSecond?: number },
  ) {}

  get isExhausted(): boolean {
    return this.isStopped || this.next >= this.rows;
  }

  async open(origin: JobOrigin): Promise<void> {
    this.rows = await retryOnLoss(async (isRetry) => {
      this.table ??= new Resident('The rows to replay', await this.planTable());
      return this.session.runFor(origin, countResidentRows([this.table.plan(isRetry)], null), (rows) => rows);
    });
  }

  async take(maxRows: number): Promise<SourceBatch | undefined> {
    const { receivers, rowsPerSecond = Infinity } = this.options;
    const now = systemClock.now();
    const began = (this.start ??= now);
    const start = this.next;
    const isTimed = rowsPerSecond < Infinity;
    const due = Math.min(this.rows, isTimed ? Math.floor(((now - began) / 1000) * rowsPerSecond) + 1 : start + maxRows);
    if (this.isExhausted || due <= start) return undefined;
    const end = (this.next = Math.min(due, start + maxRows));
    const oldestArrival = isTimed ? began + (start / rowsPerSecond) * 1000 : now;
    const queued = due - end;
    return {
      input: { start, end, receivers },
      rows: end - start,
      oldestArrival,
      queued,
      isBacklogged: !isTimed || queued > 0,
    };
  }

  stop(): void {
    this.isStopped = true;
  }

  close(): void {
    this.table?.release(this.session);
  }
}
