export interface RunOptions {
  /** Runs the later cells even if one fails. */
  keepGoing?: boolean;
}

/** The cells that one request asked for, with those that they turned out to need. */
interface Batch extends RunOptions {
  waiting: string[];
  /** Whether each cell that has run for this request succeeded. */
  outcomes: Map<string, boolean>;
  resolve(): void;
}

/** The cells that wait to run, in the order of the requests. */
export class RunQueue {
  private batches: Batch[] = [];
  private active: Batch | undefined;

  get first(): string | undefined {
    return this.nextBatch?.waiting[0];
  }

  get waiting(): Set<string> {
    return new Set(this.batches.flatMap(({ waiting }) => waiting));
  }

  /** Resolves when each of the cells has run or been dropped. One that waits already is not queued twice. */
  async add(ids: string[], options: RunOptions): Promise<void> {
    const { waiting } = this;
    await new Promise<void>((resolve) => {
      this.batches.push({ ...options, waiting: ids.filter((id) => !waiting.has(id)), outcomes: new Map(), resolve });
      this.resolveEnded();
    });
  }

  /** Queues the cells ahead of every other request, taking them from any that holds them. */
  addFirst(ids: string[]): Promise<void> {
    return new Promise((resolve) => {
      this.batches.unshift({ waiting: [], outcomes: new Map(), resolve });
      for (const batch of this.batches) batch.waiting = batch.waiting.filter((id) => !ids.includes(id));
      this.batches[0].waiting = [...ids];
    });
  }

  /** Puts cells that the first one needs ahead of it, and says whether there were any. None runs twice for one request. */
  putFirst(ids: string[]): boolean {
    const batch = this.nextBatch!;
    const needed = ids.filter((id) => !batch.outcomes.has(id));
    for (const other of this.batches) other.waiting = other.waiting.filter((id) => !needed.includes(id));
    batch.waiting.unshift(...needed);
    return needed.length > 0;
  }

  /** Takes the first cell, and gives the function to call when it has run. */
  take(): (succeeded: boolean) => void {
    const batch = (this.active = this.nextBatch!);
    const id = batch.waiting.shift()!;
    return (succeeded) => {
      this.active = undefined;
      batch.outcomes.set(id, succeeded);
      if (!succeeded && !batch.keepGoing) batch.waiting = [];
      this.resolveEnded();
    };
  }

  /** Lets cells whose variables were lost run again. A failed one stays out, since it may be what killed the kernel. */
  forgetSuccesses(): void {
    for (const { outcomes } of this.batches) for (const [id, succeeded] of outcomes) if (succeeded) outcomes.delete(id);
  }

  remove(ids: string[]): void {
    for (const batch of this.batches) batch.waiting = batch.waiting.filter((id) => !ids.includes(id));
    this.resolveEnded();
  }

  clear(): void {
    for (const batch of this.batches) batch.waiting = [];
    this.resolveEnded();
  }

  private get nextBatch(): Batch | undefined {
    return this.batches.find(({ waiting }) => waiting.length > 0);
  }

  /** Resolves finished requests in order, since a later one may be waiting for a cell of an earlier one. */
  private resolveEnded(): void {
    while (this.batches[0]?.waiting.length === 0 && this.batches[0] !== this.active) this.batches.shift()!.resolve();
  }
}
