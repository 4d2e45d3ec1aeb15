import { KindlingError } from '../../core/common/errors.ts';
import { describeValue } from '../../core/common/options.ts';
import { systemClock } from '../../core/host/clock.ts';
import { decodeValue, encodeValue } from '../../data/values/codec.ts';
import { noneMalformed, noteMalformed, type Malformed } from '../batch/malformed.ts';

export interface WindowOptions<T> {
  /** In milliseconds, or in the unit of the numbers that `time` gives. */
  duration: number;
  /** How far each window is from the last. It divides `duration`, and by default equals it. */
  slide?: number;
  /** An event's own time. Without it, windows go by when events arrive, counted from the start of the stream. */
  time?: (event: T) => number | Date;
  /** With `time`: how far behind the latest event another may be, by default 0. A later one is skipped and counted. */
  lateness?: number;
}

/** From `start` up to but not including `end`. */
export interface WindowSpan {
  start: number;
  end: number;
}

const MAX_WINDOW_BYTES = 256 * 2 ** 20;

/** Stores events in panes one slide long, and emits each non-empty window once, when its time has passed. */
export class Windows {
  private readonly panes = new Map<number, Uint8Array[]>();
  private readonly slide: number;
  private readonly panesPerWindow: number;
  private readonly origin: number;
  /** The watermark: earlier panes accept no more events. */
  private firstOpenPane = -Infinity;
  /** The last pane of the last window that was emitted. */
  private lastEmitted = -Infinity;
  private bytes = 0;

  constructor(private readonly options: WindowOptions<unknown>) {
    this.slide = options.slide ?? options.duration;
    this.panesPerWindow = Math.round(options.duration / this.slide);
    this.origin = options.time ? 0 : systemClock.now();
  }

  /** Lateness is judged event by event, so it does not depend on where batches end. */
  add(events: unknown[]): Malformed {
    const { time, lateness = 0 } = this.options;
    const now = systemClock.now();
    const malformed = noneMalformed();
    const byPane = new Map<number, unknown[]>();
    for (const event of events) {
      try {
        const eventTime = time ? toEventTime(time(event)) : now;
        const pane = this.paneOf(eventTime);
        if (pane < this.firstOpenPane)
          throw new KindlingError('It came after its window had closed. Raise the option lateness.');
        this.firstOpenPane = Math.max(this.firstOpenPane, this.paneOf(eventTime - lateness));
        if (!byPane.has(pane)) byPane.set(pane, []);
        byPane.get(pane)!.push(event);
      } catch (error) {
        noteMalformed(malformed, event, error);
      }
    }
    for (const [pane, members] of byPane) this.store(pane, encodeValue(members));
    return malformed;
  }

  /** The windows that are complete, in order. At the end of the stream, all are. */
  *takeComplete(isEnd: boolean): Generator<{ window: WindowSpan; events: unknown[] }> {
    const { slide, panesPerWindow, origin } = this;
    if (!this.options.time) this.firstOpenPane = this.paneOf(systemClock.now());
    const stored = [...this.panes.keys()].sort((a, b) => a - b);
    for (let oldest = 0; oldest < stored.length;) {
      const last = Math.max(this.lastEmitted + 1, stored[oldest]);
      if (!isEnd && last >= this.firstOpenPane) return;
      const first = last - panesPerWindow + 1;
      const panes = stored.slice(oldest, oldest + panesPerWindow).filter((pane) => pane <= last);
      const events = panes.flatMap((pane) => this.panes.get(pane)!.flatMap((chunk) => decodeValue(chunk) as unknown[]));
      this.lastEmitted = last;
      if (stored[oldest] === first) this.evict(stored[oldest++]);
      yield { window: { start: origin + first * slide, end: origin + (last + 1) * slide }, events };
    }
  }

  private paneOf(eventTime: number): number {
    return Math.floor((eventTime - this.origin) / this.slide);
  }

  private store(pane: number, chunk: Uint8Array): void {
    if (!this.panes.has(pane)) this.panes.set(pane, []);
    this.panes.get(pane)!.push(chunk);
    this.bytes += chunk.length;
    if (this.bytes <= MAX_WINDOW_BYTES) return;
    throw new KindlingError('A window holds over 256 MiB of events. Shorten it, or put reduceByKey or map before it.');
  }

  private evict(pane: number): void {
    for (const chunk of this.panes.get(pane)!) this.bytes -= chunk.length;
    this.panes.delete(pane);
  }
}

/** Beyond this, consecutive panes could have the same floating-point number. */
const MAX_EVENT_TIME = Number.MAX_SAFE_INTEGER / 2;

function toEventTime(time: unknown): number {
  const eventTime = time instanceof Date || typeof time === 'bigint' ? Number(time) : time;
  if (typeof eventTime === 'number' && Math.abs(eventTime) < MAX_EVENT_TIME) return eventTime;
  throw new KindlingError(
    `Its time must be a Date, or a number of at most 15 digits, but it is ${describeValue(time)}.`,
  );
}
