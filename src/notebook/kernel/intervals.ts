/** The repeating timers that cells have started, so that none outlives its cell or a stop. */
export class Intervals {
  private readonly byCell = new Map<string | undefined, ReturnType<typeof setInterval>[]>();

  /** Takes over this thread's `setInterval`, which the engine does not use. */
  constructor(runningCell: () => string | undefined) {
    const start = globalThis.setInterval.bind(globalThis);
    globalThis.setInterval = ((...args: Parameters<typeof start>) => {
      const timer = start(...args);
      this.byCell.set(runningCell(), [...(this.byCell.get(runningCell()) ?? []), timer]);
      return timer;
    }) as typeof setInterval;
  }

  clear(cells: Iterable<string | undefined> = this.byCell.keys()): void {
    for (const cell of cells) {
      for (const timer of this.byCell.get(cell) ?? []) clearInterval(timer);
      this.byCell.delete(cell);
    }
  }
}
