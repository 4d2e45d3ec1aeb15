/** Lets a job that was refused memory beside other jobs wait until it can run without them. */
export class JobTurns {
  /** For each job that may hold memory, whether another has run beside it. */
  private readonly active = new Map<number, boolean>();
  private readonly waiting = new Map<number, () => void>();

  enter(job: number): void {
    for (const other of this.active.keys()) this.active.set(other, true);
    this.active.set(job, this.active.size > 0);
  }

  hadCompany(job: number): boolean {
    return this.active.get(job) ?? false;
  }

  /** The job must hold no memory. Jobs that start meanwhile are not held up. */
  waitUntilAlone(job: number): Promise<void> {
    return new Promise((wake) => {
      this.active.delete(job);
      this.waiting.set(job, wake);
      this.wakeNext();
    });
  }

  leave(job: number): void {
    this.active.delete(job);
    this.waiting.delete(job);
    this.wakeNext();
  }

  private wakeNext(): void {
    if (this.active.size > 0 || this.waiting.size === 0) return;
    const [[job, wake]] = this.waiting;
    this.waiting.delete(job);
    this.enter(job);
    wake();
  }
}
