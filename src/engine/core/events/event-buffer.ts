import type { Clock } from '../host/clock.ts';
import type { Emit, EngineEvent } from './events.ts';

/** Often enough to look live, and seldom enough that drawing does not hold up the driver. */
const FLUSH_MS = 50;

/** Stamps events and hands them on in bundles, since a job can make tens of thousands in a second. */
export class EventBuffer {
  private events: EngineEvent[] = [];
  private cancelFlush: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly deliver: (events: EngineEvent[]) => void | Promise<void>,
    /** Emits the metrics that change too often to have an event each time, such as the memory in use. */
    private readonly emitMetrics: () => void,
  ) {}

  readonly emit: Emit = (event) => {
    this.events.push({ ...event, time: this.clock.now() });
    this.flushSoon();
  };

  flushSoon(): void {
    this.cancelFlush ??= this.clock.after(FLUSH_MS, () => void this.flush());
  }

  async flush(): Promise<void> {
    this.emitMetrics();
    this.cancelFlush?.();
    this.cancelFlush = undefined;
    if (this.events.length > 0) await this.deliver(this.events.splice(0));
  }
}
