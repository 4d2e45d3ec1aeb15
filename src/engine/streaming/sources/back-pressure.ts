/** The largest `capacity` that a source's queue may be given. */
export const MAX_QUEUED_EVENTS = 1_000_000;

/** Senders wait on it for room in a queue. All waiters share one promise. */
export class Gate {
  private waiting: Promise<void> | undefined;
  private release = (): void => {};

  wait(): Promise<void> {
    return (this.waiting ??= new Promise((resolve) => (this.release = resolve)));
  }

  open(): void {
    this.release();
    this.waiting = undefined;
  }
}
