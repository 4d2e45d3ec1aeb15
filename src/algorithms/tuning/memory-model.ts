// Predicts a job's memory on the full data from measurements on samples.
import type { DataSize } from '../../engine/sampling/size.ts';
import { distanceBetween, extrapolate, LINEAR, rangeOf, risingPowers, type Range } from './extrapolate.ts';
import type { Work } from './known-work.ts';
import { largestOf, type Observation } from './observations.ts';

/** Byte counts are exact, but sizes are rounded up, and more so on small samples. See `Point.noise`. */
const NOISE = { always: 0.02, perDistance: 0.07, otherMethod: 0.1 };
const CURVES = { powers: risingPowers([1, 1.5, 2, 3], 2.5), product: 0.4, pairs: 0.4 };
const MARGIN = 1.15;

/** No sample may be empty. */
export function forecastBytes(runs: Observation[], full: DataSize, known?: Work): Range {
  const work: Work = known ?? ((size) => size);
  const largest = largestOf(runs);
  const points = runs.map(({ size, results, method }) => ({
    size: work(size),
    cost: results + 1,
    noise: Math.hypot(
      NOISE.always,
      NOISE.perDistance * distanceBetween(size, largest.size),
      method === largest.method ? 0 : NOISE.otherMethod,
    ),
  }));
  const results =
    largest.results > 0
      ? extrapolate(points, work(largest.size), work(full), known ? LINEAR : CURVES)
      : rangeOf(() => 0);
  // Only running tasks use scratch space. More data means both more partitions and larger ones, so scratch grows more
  // slowly than the data. The estimate is the geometric mean of no growth and proportional growth.
  const { scratch, size } = largest;
  const growth = Math.exp(distanceBetween(full, size));
  return {
    low: full.bytes + results.low / MARGIN + scratch,
    estimate: full.bytes + results.estimate + scratch * Math.sqrt(growth),
    high: full.bytes + results.high * MARGIN + scratch * growth,
  };
}
