import { CancelledError } from '../../engine/core/common/errors.ts';

/** A power of two. */
const POLLS_PER_ATOMIC_READ = 256;

/** Delivers a stop to the running code of cells. */
export class Stopper {
  /** Throws on every call after a stop is requested, so code that holds this function cannot outlive that stop. */
  poll: () => void;
  /** Called by the next poll that passes, which is when a cell's code next runs. It must clear itself. */
  onPoll: (() => void) | undefined;
  private stops = 0;

  /** The main thread raises the flag, which even a busy loop sees, and then has `acknowledge` called. */
  constructor(private readonly flag: Int32Array = new Int32Array(1)) {
    this.poll = this.newPoll();
  }

  acknowledge(): void {
    this.stops++;
    this.poll = this.newPoll();
    if (Atomics.load(this.flag, 0) > 0) Atomics.sub(this.flag, 0, 1);
  }

  private newPoll(): () => void {
    const { flag, stops } = this;
    let polls = 0;
    return () => {
      // Called on every iteration of every loop, so it mostly uses a plain read: `Atomics.load` costs several times as
      // much. Safari and Firefox may lift a plain read out of a loop, and would then never see the flag.
      polls = (polls + 1) & (POLLS_PER_ATOMIC_READ - 1);
      const raised = polls === 0 ? Atomics.load(flag, 0) : flag[0];
      if (raised !== 0 || this.stops !== stops) throw new CancelledError();
      this.onPoll?.();
    };
  }
}
