import { KindlingError } from '../../core/common/errors.ts';
import { systemClock } from '../../core/host/clock.ts';
import { decodeValue, encodeValue } from '../../data/values/codec.ts';
import { encodeLocalRecords } from '../../rdd/sources.ts';
import { Gate, MAX_QUEUED_EVENTS, type SourceBatch, type Source } from './source.ts';

/** Events that cells have pushed. It outlives a query, so a restarted query continues with the waiting events. */
export class PushQueue {
  isEnded = false;
  private reader: Source | undefined;
  private readonly waiting: { event: unknown; arrival: number }[] = [];
  private readonly room = new Gate();

  constructor(
    private readonly capacity: number,
    private readonly receivers: number,
  ) {}

  get size(): number {
    return this.waiting.length;
  }

  /** Queues the event at once, so order holds even without `await`. The promise resolves when there is room. */
  add(event: unknown): Promise<void> | undefined {
    if (this.isEnded) throw new KindlingError('Nothing can be pushed after end().');
    if (!this.reader && this.size >= this.capacity) {
      throw new KindlingError(
        `${this.size} pushed events are waiting, and no query is reading them. Call start() first.`,
      );
    }
    if (this.size >= this.capacity + MAX_QUEUED_EVENTS) {
      throw new KindlingError(
        'Events are pushed faster than the stream can go. Write `await` before push, so that it waits.',
      );
    }
    this.waiting.push({ event: decodeValue(encodeValue(event)), arrival: systemClock.now() });
    if (!this.reader || this.size < this.capacity) return undefined;
    return this.room.wait();
  }

  read(): Source {
    if (this.reader) throw new KindlingError('These pushed events already have a running query. Stop that one first.');
    return (this.reader = new PushSource(this));
  }

  take(maxRows: number): SourceBatch | undefined {
    const wasFull = this.size >= this.capacity;
    const taken = this.waiting.splice(0, maxRows);
    if (this.size < this.capacity) this.room.open();
    if (taken.length === 0) return undefined;
    const records = encodeLocalRecords(
      taken.map(({ event }) => event),
      this.receivers,
    );
    const queued = this.size;
    return {
      input: { records },
      rows: taken.length,
      oldestArrival: taken[0].arrival,
      queued,
      isBacklogged: wasFull || queued > 0,
    };
  }

  release(reader: Source): void {
    if (this.reader !== reader) return;
    this.reader = undefined;
    this.room.open();
  }
}

class PushSource implements Source {
  readonly name = 'Pushed events';
  readonly isFinite = false;
  /** How many more events it may take. It becomes finite at `stop`. */
  private remainingRows = Infinity;

  constructor(private readonly queue: PushQueue) {}

  get isExhausted(): boolean {
    return this.remainingRows === 0 || (this.queue.isEnded && this.queue.size === 0);
  }

  async take(maxRows: number): Promise<SourceBatch | undefined> {
    const batch = this.queue.take(Math.min(maxRows, this.remainingRows));
    this.remainingRows -= batch?.rows ?? 0;
    return batch;
  }

  stop(): void {
    this.remainingRows = Math.min(this.remainingRows, this.queue.size);
  }

  close(): void {
    this.remainingRows = 0;
    this.queue.release(this);
  }
}
