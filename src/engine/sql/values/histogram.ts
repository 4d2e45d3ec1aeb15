// The streaming histogram of Ben-Haim and Tom-Tov (2010): a bin for each value, and the closest two merge when there
// are too many. Ties are drawn from Java's generator with Spark's seed, so that one partition gives Spark's bins.
import { arrayOf, DOUBLE, tupleOf } from '../../data/columns/data-types.ts';

type Bin = [centre: number, height: number];

export type Histogram = [maxBins: number, generator: number, bins: Bin[]];

export const HISTOGRAM = tupleOf(DOUBLE, DOUBLE, arrayOf(tupleOf(DOUBLE, DOUBLE)));

const MULTIPLIER = 0x5deece66d;
const FIRST_GENERATOR = Number(31183n ^ BigInt(MULTIPLIER));
const HALF = 2 ** 24;

/** One step of `java.util.Random`, on 24-bit halves so that every product is exact. */
function advance(generator: number): number {
  const [high, low] = [Math.floor(generator / HALF), generator % HALF];
  const carried = (high * (MULTIPLIER % HALF) + low * Math.floor(MULTIPLIER / HALF)) % HALF;
  return (carried * HALF + low * (MULTIPLIER % HALF) + 11) % 2 ** 48;
}

/** Merges bins in place until few enough remain. */
function trimmed(maxBins: number, start: number, bins: Bin[]): Histogram {
  let generator = start;
  const nextBits = (bits: number): number => Math.floor((generator = advance(generator)) / 2 ** (48 - bits));
  const nextDouble = (): number => (nextBits(26) * 2 ** 27 + nextBits(27)) / 2 ** 53;
  while (bins.length > maxBins) {
    let [closest, leastGap, ties] = [0, bins[1][0] - bins[0][0], 1];
    for (let i = 1; i < bins.length - 1; i++) {
      const gap = bins[i + 1][0] - bins[i][0];
      if (gap < leastGap) [closest, leastGap, ties] = [i, gap, 1];
      else if (gap === leastGap && nextDouble() <= 1 / ++ties) closest = i;
    }
    const [[left, leftHeight], [right, rightHeight]] = [bins[closest], bins[closest + 1]];
    const height = leftHeight + rightHeight;
    bins.splice(closest, 2, [left * (leftHeight / height) + (right / height) * rightHeight, height]);
  }
  return [maxBins, generator, bins];
}

export function addToHistogram(histogram: Histogram | null, value: number, maxBins: number): Histogram {
  const [, generator, bins] = histogram ?? [maxBins, FIRST_GENERATOR, []];
  const at = bins.findLastIndex(([centre]) => centre < value) + 1;
  if (bins[at]?.[0] === value) return [maxBins, generator, bins.with(at, [value, bins[at][1] + 1])];
  return trimmed(maxBins, generator, bins.toSpliced(at, 0, [value, 1]));
}

export function mergeHistograms([maxBins, generator, a]: Histogram, [, , b]: Histogram): Histogram {
  return trimmed(
    maxBins,
    generator,
    [...a, ...b].sort(([x], [y]) => x - y),
  );
}
