import { KindlingError } from '../../core/common/errors.ts';
import { systemClock } from '../../core/host/clock.ts';
import { describeValue } from '../../core/common/options.ts';
import { noneMalformed, noteMalformed, type Malformed } from '../batch/malformed.ts';
import { decodeValue, encodeValue } from '../../data/values/index.ts';

export interface WindowOptions<T> {
  /** In milliseconds, or in the unit of the numbers that `time` gives. */
  duration: number;
  /** How far each window is from the last. It divides `duration`, and by default equals it. */
  slide?: number;
  /** An event's own time. Without it, windows go by when events arrive, counted from the start of the stream. */
  time?: (event: T) => number | Date;
  /** With `time`: how far behind the latest event another may be. A later one is passed over and counted. The default is 0. */
  lateness?: number;
}

/** From `start` up to but not including `end`. */
export interface WindowSpan {
  start: number;
  end: number;
}

const MAX_BYTES = 256 * 2 ** 20;

/** Keeps events in panes one slide long, and gives each window once, when its time has passed. Empty ones are left out. */
export class Windows {
  private readonly panes = new Map<number, Uint8Array[]>();
  private readonly slide: number;
  private readonly panesPerWindow: number;
  private readonly origin: number;
  /** Panes before this one take no more events. */
  private firstOpen = -Infinity;
  /** The last pane of the last window that was given. */
  private lastGiven = -Infinity;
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
        const moment = time ? momentOf(time(event)) : now;
        const pane = this.paneOf(moment);
        if (pane < this.firstOpen)
          throw new KindlingError('It came after its window had closed. Raise the option lateness.');
        this.firstOpen = Math.max(this.firstOpen, this.paneOf(moment - lateness));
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
    if (!this.options.time) this.firstOpen = this.paneOf(systemClock.now());
    const held = [...this.panes.keys()].sort((a, b) => a - b);
    for (let oldest = 0; oldest < held.length;) {
      const last = Math.max(this.lastGiven + 1, held[oldest]);
      if (!isEnd && last >= this.firstOpen) return;
      const first = last - panesPerWindow + 1;
      const panes = held.slice(oldest, oldest + panesPerWindow).filter((pane) => pane <= last);
      const events = panes.flatMap((pane) => this.panes.get(pane)!.flatMap((chunk) => decodeValue(chunk) as unknown[]));
      this.lastGiven = last;
      if (held[oldest] === first) this.forget(held[oldest++]);
      yield { window: { start: origin + first * slide, end: origin + (last + 1) * slide }, events };
    }
  }

  private paneOf(moment: number): number {
    return Math.floor((moment - this.origin) / this.slide);
  }

  private store(pane: number, chunk: Uint8Array): void {
    if (!this.panes.has(pane)) this.panes.set(pane, []);
    this.panes.get(pane)!.push(chunk);
    this.bytes += chunk.length;
    if (this.bytes <= MAX_BYTES) return;
    throw new KindlingError('A window holds over 256 MiB of events. Shorten it, or put reduceByKey or map before it.');
  }

  private forget(pane: number): void {
    for (const chunk of this.panes.get(pane)!) this.bytes -= chunk.length;
    this.panes.delete(pane);
  }
}

/** Beyond this, consecutive panes could not be told apart. */
const LATEST_MOMENT = Number.MAX_SAFE_INTEGER / 2;

function momentOf(time: unknown): number {
  const moment = time instanceof Date || typeof time === 'bigint' ? Number(time) : time;
  if (typeof moment === 'number' && Math.abs(moment) < LATEST_MOMENT) return moment;
  throw new KindlingError(
    `Its time must be a Date, or a number of at most 15 digits, but it is ${describeValue(time)}.`,
  );
}
