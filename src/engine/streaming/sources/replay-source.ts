import type { JobOrigin } from '../../core/events/events.ts';
import { systemClock } from '../../core/host/clock.ts';
import { countRows } from '../batch/micro-batch.ts';
import type { DataFrame } from '../../../api/dataframe/dataframe.ts';
import { planOf, sessionOf } from '../../../api/session/plan-handle.ts';
import { Resident, restoringLosses } from '../../../api/streaming/resident.ts';
import type { Arrivals, Source } from './source.ts';
import { inTimeOrder } from '../../../api/dataframe/time-order.ts';

export interface ReplayOptions {
  /** The tasks that read each batch. The default is 2. Results never depend on it. */
  receivers?: number;
  /** By default, as fast as the stream can go. */
  rowsPerSecond?: number;
  /** The column to replay in the order of. By default one with a usual name for a time; `null` keeps the rows' order. */
  timestampCol?: string | null;
}

/** The table stays on the executors, and a batch is a range of its rows. A slow stream only falls behind the clock. */
export class ReplaySource implements Source {
  readonly name = 'Replay';
  readonly isFinite = true;
  table: Resident | undefined;
  private rows = 0;
  private next = 0;
  private start: number | undefined;
  private isStopped = false;

  constructor(
    private readonly data: DataFrame,
    private readonly options: ReplayOptions & { receivers: number },
  ) {}

  get isExhausted(): boolean {
    return this.isStopped || this.next >= this.rows;
  }

  async open(origin: JobOrigin): Promise<void> {
    const { data, options } = this;
    this.rows = await restoringLosses(async (isRetry) => {
      this.table ??= new Resident('The rows to replay', planOf(await inTimeOrder(data, options.timestampCol)));
      return sessionOf(data).runFor(origin, countRows([this.table.plan(isRetry)], null), (rows) => rows);
    });
  }

  async take(most: number): Promise<Arrivals | undefined> {
    const { receivers, rowsPerSecond = Infinity } = this.options;
    const now = systemClock.now();
    const began = (this.start ??= now);
    const start = this.next;
    const isTimed = rowsPerSecond < Infinity;
    const due = Math.min(this.rows, isTimed ? Math.floor(((now - began) / 1000) * rowsPerSecond) + 1 : start + most);
    if (this.isExhausted || due <= start) return undefined;
    const end = (this.next = Math.min(due, start + most));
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
    this.table?.release(sessionOf(this.data));
  }
}
