/**
 * Keeps the jobs of SQL statements in order. `spark.sql` returns before its statement has run, so every later job waits
 * for it. A failure skips the statements behind it, and is thrown to the first caller that waits for them all.
 */
export class StatementQueue {
  private last: Promise<unknown> = Promise.resolve();
  private readonly actions = new Set<Promise<unknown>>();
  private isWatched = true;

  /** Has later statements wait for an action, which nobody may be awaiting. */
  track<T>(action: Promise<T>): Promise<T> {
    this.actions.add(action);
    return action.finally(() => this.actions.delete(action));
  }

  /** `start` must call `settled` before it returns, and its job wait for that. */
  add(start: () => Promise<unknown>): void {
    const { last } = this;
    this.last = Promise.allSettled([last, ...this.actions]).then(() => last);
    // In an export's dry run, a job may be recorded without waiting for anything.
    const before = this.last;
    this.last = Promise.all([start(), before]);
    if (this.isWatched) this.last.catch(() => {});
  }

  async settled(): Promise<void> {
    const { last } = this;
    try {
      await last;
    } catch (error) {
      if (this.last === last) this.last = Promise.resolve();
      throw error;
    }
  }

  /** What failed, or was stopped, in an earlier run does not fail this one. */
  beginRun(): void {
    this.last = this.last.catch(() => {});
    this.isWatched = true;
  }

  /** Waits for the run's statements. If a callback issues one later, its failure is an unhandled rejection. */
  endRun(): Promise<void> {
    this.isWatched = false;
    return this.settled();
  }
}
