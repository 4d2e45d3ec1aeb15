/** How much of a new measurement enters a running estimate. */
const PROBE_SHARE = 0.3;
const STAGE_SHARE = 0.35;

/** The share of an executor's speed that comes from its probes; the rest is its recent throughput. */
const STATIC_SHARE = 0.3;

/** Shorter work than this is mostly overhead and timer noise. */
const MIN_MEASURABLE_MS = 1;

export interface Work {
  weight: number;
  milliseconds: number;
}

function mean(values: number[]): number {
  return values.reduce((total, value) => total + value, 0) / values.length;
}

/** Learns how fast each executor is, by measuring alone. Speeds are kept as logarithms, since only ratios matter. */
export class SpeedTracker {
  private readonly estimates = new Map<number, { probed: number; recent: number }>();

  /** Records the speed of a fixed loop, from a start-up or a heartbeat. This detects that an idle executor has recovered. */
  noteProbe(executor: number, speed: number): void {
    const measured = Math.log(speed);
    const estimate = this.estimates.get(executor) ?? { probed: measured, recent: measured };
    estimate.probed += PROBE_SHARE * (measured - estimate.probed);
    estimate.recent += PROBE_SHARE * (measured - estimate.recent);
    this.estimates.set(executor, estimate);
  }

  /** Compares the executors that worked on one stage with each other, since no two stages need cost the same. */
  noteStage(workByExecutor: Map<number, Work>): void {
    const samples = [...workByExecutor].flatMap(([executor, { weight, milliseconds }]) => {
      const estimate = this.estimates.get(executor);
      return estimate && milliseconds >= MIN_MEASURABLE_MS ? [{ estimate, rate: Math.log(weight / milliseconds) }] : [];
    });
    if (samples.length < 2) return;
    const shift = mean(samples.map(({ estimate }) => estimate.recent)) - mean(samples.map(({ rate }) => rate));
    for (const { estimate, rate } of samples) estimate.recent += STAGE_SHARE * (rate + shift - estimate.recent);
  }

  forget(executor: number): void {
    this.estimates.delete(executor);
  }

  /** By executor, with the fastest at 1. */
  relativeSpeeds(): Map<number, number> {
    const scores = [...this.estimates].map(
      ([executor, { probed, recent }]) => [executor, STATIC_SHARE * probed + (1 - STATIC_SHARE) * recent] as const,
    );
    const best = Math.max(...scores.map(([, score]) => score));
    return new Map(scores.map(([executor, score]) => [executor, Math.exp(score - best)]));
  }
}
