export interface RunOptions {
  /** Runs the later cells even if one fails. */
  keepGoing?: boolean;
}

export interface BatchOptions extends RunOptions {
  /** Whether the request is to leave no cell stale. */
  isForStale?: boolean;
  /** The cell, if the user asked for just one. */
  only?: string;
}

/** The cells that one request asked for, with those that they turned out to need. */
interface Batch extends BatchOptions {
  waiting: string[];
  /** Whether each cell that has run for this request succeeded. */
  outcomes: Map<string, boolean>;
  /** Those of `waiting` that are dropped if they are current when their turn comes. */
  unlessCurrent: Set<string>;
  /** Which cell has had which other run again, to get its objects afresh. */
  remakes: Set<string>;
  resolve(): void;
}

function newBatch(waiting: string[], resolve: () => void, options: BatchOptions = {}): Batch {
  const unlessCurrent = new Set(options.isForStale ? waiting : []);
  return { ...options, waiting, outcomes: new Map(), unlessCurrent, remakes: new Set(), resolve };
}

/** The cells that wait to run, in the order of the requests. */
export class RunQueue {
  private batches: Batch[] = [];
  private active: Batch | undefined;

  get first(): string | undefined {
    return this.nextBatch?.waiting[0];
  }

  /** Whether the user asked for the first cell by itself. */
  get isFirstAlone(): boolean {
    return this.nextBatch?.only === this.first;
  }

  get waiting(): Set<string> {
    return new Set(this.batches.flatMap(({ waiting }) => waiting));
  }

  /** Resolves when each of the cells has run or been dropped. One that waits already is not queued twice. */
  async add(ids: string[], options: BatchOptions): Promise<void> {
    const { waiting } = this;
    await new Promise<void>((resolve) => {
      if (!options.isForStale) for (const batch of this.batches) for (const id of ids) batch.unlessCurrent.delete(id);
      const added = ids.filter((id) => !waiting.has(id));
      this.batches.push(newBatch(added, resolve, options));
      this.resolveEnded();
    });
  }

  /** Queues the cells ahead of every other request, taking them from any that holds them. It leaves no cell stale. */
  addFirst(ids: string[]): Promise<void> {
    return new Promise((resolve) => {
      this.batches.unshift(newBatch([], resolve, { isForStale: true }));
      for (const batch of this.batches) batch.waiting = batch.waiting.filter((id) => !ids.includes(id));
      this.batches[0].waiting = [...ids];
    });
  }

  /** Puts cells that the first one needs ahead of it, and says whether there were any. None that has run is run again. */
  putFirst(ids: string[]): boolean {
    const batch = this.nextBatch!;
    const needed = ids.filter((id) => !batch.outcomes.has(id));
    const isAskedFor = (id: string): boolean =>
      this.batches.some(({ waiting, unlessCurrent }) => waiting.includes(id) && !unlessCurrent.has(id));
    for (const id of needed) if (!isAskedFor(id)) batch.unlessCurrent.add(id);
    for (const other of this.batches) other.waiting = other.waiting.filter((id) => !needed.includes(id));
    batch.waiting.unshift(...needed);
    return needed.length > 0;
  }

  /**
   * Lets `makers` run again for the first cell, with whatever that makes stale, and gives those that may. Each does so
   * once for one cell and request, so a request always ends.
   */
  allowRemaking(makers: string[]): string[] {
    const { waiting, outcomes, remakes } = this.nextBatch!;
    const allowed = makers.filter((id) => outcomes.get(id) !== false && !remakes.has(`${waiting[0]} ${id}`));
    for (const id of allowed) remakes.add(`${waiting[0]} ${id}`);
    if (allowed.length > 0) this.forgetSuccesses();
    return allowed;
  }

  /** If the first request is to leave no cell stale, adds these to it. `order` has every cell, from the top. */
  addStale(ids: string[], order: string[]): void {
    const batch = this.nextBatch!;
    if (!batch.isForStale) return;
    this.putFirst(ids);
    // Out of order, one of them could change an object again before a cell above it has read it.
    const waiting = new Set(batch.waiting);
    batch.waiting = order.filter((id) => waiting.has(id));
  }

  /** Drops the first cell if it waits only for being stale and no longer is, and says whether it did. */
  dropFirstIfAmong(current: ReadonlySet<string>): boolean {
    const { waiting, unlessCurrent } = this.nextBatch!;
    if (!unlessCurrent.has(waiting[0]) || !current.has(waiting[0])) return false;
    waiting.shift();
    this.resolveEnded();
    return true;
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

  /** Has the running cell's request begin again, and gives its cells. `order` has the ids of all cells, from the top. */
  repeatActive(id: string, order: string[]): string[] {
    const batch = this.active!;
    const wanted = new Set([...batch.outcomes.keys(), id, ...batch.waiting]);
    batch.waiting = order.filter((other) => wanted.has(other));
    batch.outcomes.clear();
    batch.remakes.clear();
    this.active = undefined;
    return batch.waiting;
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
