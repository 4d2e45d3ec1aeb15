import { isCalledByCell } from '../../engine/core/common/site.ts';

type Timer = ReturnType<typeof setTimeout>;
type StartTimer = (callback: unknown, ...rest: unknown[]) => Timer;

/** The timers that cells have started and that have yet to end. It takes over this thread's timer functions. */
export class Timers {
  private readonly timeouts = new Set<unknown>();
  /** With the cell that was running when each began. */
  private readonly intervals = new Map<unknown, string | undefined>();

  constructor(runningCell: () => string | undefined) {
    const startTimeout = setTimeout.bind(globalThis) as StartTimer;
    const startInterval = setInterval.bind(globalThis) as StartTimer;
    const cancel = clearTimeout.bind(globalThis);
    const timeout: StartTimer = (callback, ...rest) => {
      // The engine has timeouts on this thread too, which must outlast a stop.
      if (typeof callback !== 'function' || !isCalledByCell(new Error())) return startTimeout(callback, ...rest);
      const fire = (...args: unknown[]): void => {
        this.timeouts.delete(timer);
        callback(...args);
      };
      const timer = startTimeout(fire, ...rest);
      this.timeouts.add(timer);
      return timer;
    };
    const interval: StartTimer = (...args) => {
      const timer = startInterval(...args);
      this.intervals.set(timer, runningCell());
      return timer;
    };
    const clear = (timer: Timer): void => {
      this.timeouts.delete(timer);
      this.intervals.delete(timer);
      cancel(timer);
    };
    Object.assign(globalThis, {
      setTimeout: timeout,
      setInterval: interval,
      clearTimeout: clear,
      clearInterval: clear,
    });
  }

  get areAnyPending(): boolean {
    return this.timeouts.size + this.intervals.size > 0;
  }

  /** Timeouts are left, since one that began during a cell's run may be what another cell's stream is waiting for. */
  clearIntervalsOf(cells: string[]): void {
    for (const [timer, cell] of this.intervals) if (cells.includes(cell!)) clearInterval(timer as Timer);
  }

  clearAll(): void {
    for (const timer of [...this.timeouts, ...this.intervals.keys()]) clearTimeout(timer as Timer);
  }
}
