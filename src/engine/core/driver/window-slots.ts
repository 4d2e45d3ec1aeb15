export interface WindowLimits {
  readonly partitions: number;
  readonly bytes: number;
}

/** Admits work in the order of asking, while it stays within the limits. One piece of work always fits. */
export class WindowSlots {
  private partitions = 0;
  private bytes = 0;
  private readonly queue: { bytes: number; admit: () => void }[] = [];

  constructor(private readonly limits: () => WindowLimits) {}

  /** Gives the function that frees the slot. */
  async acquire(bytes: number): Promise<() => void> {
    await new Promise<void>((admit) => {
      this.queue.push({ bytes, admit });
      this.admitWhatFits();
    });
    return () => {
      this.partitions--;
      this.bytes -= bytes;
      this.admitWhatFits();
    };
  }

  private admitWhatFits(): void {
    while (this.queue.length > 0 && this.fits(this.queue[0].bytes)) {
      const { bytes, admit } = this.queue.shift()!;
      this.partitions++;
      this.bytes += bytes;
      admit();
    }
  }

  private fits(bytes: number): boolean {
    const limits = this.limits();
    return this.partitions === 0 || (this.partitions < limits.partitions && this.bytes + bytes <= limits.bytes);
  }
}

/** One partition's way through the window. */
export interface Lane {
  /** Its place among the lanes, which decides whose error is reported. */
  index: number;
  /** What it is expected to keep locked. */
  bytes: number;
  run(): Promise<void>;
}

/**
 * Starts the lanes in the order given, each when there is a slot. After a failure only those with a lower index start,
 * so the same mistake always gives the same error. `abandon` is called when the lanes still running no longer matter.
 */
export async function runLanes(lanes: readonly Lane[], slots: WindowSlots, abandon?: () => void): Promise<void> {
  const running = new Map<number, Promise<void>>();
  let failure: { index: number; error: unknown } | undefined;
  const matters = (index: number): boolean => !failure || index < failure.index;

  async function runLane(lane: Lane): Promise<void> {
    try {
      await lane.run();
    } catch (error) {
      if (matters(lane.index)) failure = { index: lane.index, error };
    }
  }

  for (const lane of lanes) {
    if (!matters(lane.index)) continue;
    const release = await slots.acquire(lane.bytes);
    const ended = (matters(lane.index) ? runLane(lane) : Promise.resolve()).then(() => {
      running.delete(lane.index);
      release();
    });
    running.set(lane.index, ended);
  }
  while ([...running.keys()].some(matters)) await Promise.race(running.values());
  if (!failure) return;
  abandon?.();
  await Promise.all(running.values());
  throw failure.error;
}
