import { systemClock } from '../../engine/core/host/clock.ts';
import type { Stopper } from './stopper.ts';
import type { Timers } from './timers.ts';

/** Code that has not run for this long, and waits for no timer, is taken to have ended. */
const QUIET_MS = 500;

/** Tells whether there is anything to stop between runs: a timer, or code that nothing awaits. */
export class BackgroundWork {
  private isActive = false;
  private cancelCheck: (() => void) | undefined;

  constructor(
    private readonly stopper: Stopper,
    private readonly timers: Timers,
    private readonly report: (isActive: boolean) => void,
  ) {}

  /** Forgets the code that has run so far, as when a run has ended or all has been stopped. */
  watch(): void {
    this.setActive(this.timers.areAnyPending);
    this.awaitPoll();
  }

  /** The report goes out before the code goes on, since an endless loop would leave no later chance. */
  private awaitPoll(): void {
    this.stopper.onPoll = () => {
      this.stopper.onPoll = undefined;
      this.setActive(true);
    };
  }

  private setActive(isActive: boolean): void {
    if (isActive !== this.isActive) this.report((this.isActive = isActive));
    this.cancelCheck?.();
    this.cancelCheck = isActive ? systemClock.after(QUIET_MS, () => this.check()) : undefined;
  }

  private check(): void {
    const hasRun = this.stopper.onPoll === undefined;
    this.setActive(hasRun || this.timers.areAnyPending);
    this.awaitPoll();
  }
}
