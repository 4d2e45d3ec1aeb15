/** Subscribers are notified of new outputs about once a frame, however fast a cell prints. */
const PUBLISH_INTERVAL_MS = 16;

/** Tells subscribers that something has changed, once `refresh` has brought the state that they read up to date. */
export class Publisher {
  private readonly listeners = new Set<() => void>();
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly refresh: () => void) {}

  /** Returns the function that unsubscribes. */
  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  publish(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.refresh();
    for (const listener of this.listeners) listener();
  }

  publishSoon(): void {
    this.timer ??= setTimeout(() => this.publish(), PUBLISH_INTERVAL_MS);
  }

  nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const unsubscribe = this.subscribe(() => {
        unsubscribe();
        resolve();
      });
    });
  }
}
