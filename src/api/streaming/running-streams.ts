import type { QueryRun } from '../../engine/streaming/query/stream-execution.ts';

/** A kernel's running streams, so that none outlives its cell, a Stop or the notebook. */
export class RunningStreams extends Set<QueryRun> {
  /** Ends those that these cells started, or all. */
  abort(cells?: string[]): void {
    for (const run of this) if (!cells || cells.includes(run.origin.cell ?? '')) run.abort();
  }

  /** Lets each finish with the events that it has accepted. */
  async stop(): Promise<void> {
    for (const run of this) run.stop();
    await endOf([...this]);
  }

  /** At the end of a notebook: waits for the replays, which may be feeding the others, and then stops those. */
  async finish(onStop: (run: QueryRun) => void): Promise<void> {
    const finite = (): QueryRun[] => [...this].filter(({ source }) => source.isFinite);
    while (finite().length > 0) await endOf(finite());
    for (const run of this) if (!run.source.isExhausted) onStop(run);
    await this.stop();
  }
}

/** A failure is left unhandled, so that it shows under its cell unless the notebook waits for it. */
function endOf(runs: QueryRun[]): Promise<unknown> {
  return Promise.all(runs.map((run) => run.whenOver));
}
