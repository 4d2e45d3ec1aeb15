// Predicts a job's time and memory on the full data from measurements on samples.
import { sumOf } from '../../engine/data/columns/concat.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import type { GraphMethod } from '../../engine/sampling/graph.ts';
import type { DataSize } from '../../engine/sampling/size.ts';
import { percentOf } from '../../engine/sampling/sample-names.ts';
import { extrapolate, squaredResiduals, type Point, type Range } from './extrapolate.ts';

/** A job's measurements on one sample. */
export interface Observation {
  fraction: number;
  method?: GraphMethod;
  size: DataSize;
  seconds: number;
  /** The peak bytes held by finished tasks and by loops. */
  results: number;
  /** The further bytes used by running tasks. */
  scratch: number;
}

type Measure = (size: DataSize) => number;

const MARGINS = { seconds: 0.2, bytes: 0.15 };
/** Each superstep fetches and merges every mirror by random access, which was measured to cost about eight edges. */
const EDGES_PER_MIRROR = 8;

/** A tenth of a graph's vertices may have half its edges, so fractions are no measure of the work. */
const work: Measure = ({ rows, mirrors = 0 }) => rows + EDGES_PER_MIRROR * mirrors;

/** A graph job's state may grow with its edges, its vertices or both. Byte counts are exact enough to tell which. */
const MEMORY_MEASURES: Measure[] = [work, ({ rows }) => rows, ({ rows, mirrors = rows }) => mirrors];

function ascending(values: number[]): number[] {
  return values.toSorted((a, b) => a - b);
}

function median(values: number[]): number {
  return ascending(values)[(values.length - 1) >> 1];
}

/** Compiled code gets faster over its first runs. A warm-up that took this long did so within itself, and is usable. */
const MIN_USABLE_WARM_UP_SECONDS = 2;

/** Measures every sample once per pass. Short runs are noisy, so passes are repeated while they are cheap. */
export async function measureInPasses<Sample, Measurement extends Observation>(
  samples: Sample[],
  warmUpOfFirst: Measurement,
  measure: (sample: Sample) => Promise<Measurement>,
): Promise<Measurement[][]> {
  const maxPassesAfter = (seconds: number): number => (seconds < 3 ? 12 : seconds < 8 ? 3 : 1);
  const passes: Measurement[][] = [];
  const start = performance.now();
  while (passes.length < maxPassesAfter((performance.now() - start) / 1000)) {
    const pass = passes.length === 0 && warmUpOfFirst.seconds > MIN_USABLE_WARM_UP_SECONDS ? [warmUpOfFirst] : [];
    for (const sample of samples.slice(pass.length)) pass.push(await measure(sample));
    passes.push(pass);
  }
  return passes;
}

/** The time is the mean of the faster half of the runs. The others ran uncompiled code, or on a busy machine. */
export function summarizeRepeats(repeats: Observation[]): Observation {
  const faster = ascending(repeats.map(({ seconds }) => seconds)).slice(0, Math.ceil(repeats.length / 2));
  return {
    ...repeats[0],
    seconds: sumOf(faster) / faster.length,
    results: median(repeats.map(({ results }) => results)),
    scratch: median(repeats.map(({ scratch }) => scratch)),
  };
}

function pointsOf(observations: Observation[], measure: Measure, figure: 'seconds' | 'results'): Point[] {
  const points = observations.map((observation) => ({ work: measure(observation.size), cost: observation[figure] }));
  return points.filter((point, i) => point.work > (i > 0 ? points[i - 1].work : 0));
}

function forecastBytes(observations: Observation[], full: DataSize): Range {
  const fits = MEMORY_MEASURES.map((measure) => ({ measure, points: pointsOf(observations, measure, 'results') }));
  // A line fits any two points exactly, so choosing a measure needs three.
  const [{ measure, points } = fits[0]] = fits
    .filter((fit) => fit.points.length > 2)
    .sort((a, b) => squaredResiduals(a.points) - squaredResiduals(b.points));
  const results = extrapolate(points, measure(full), MARGINS.bytes);
  // Only running tasks use scratch space. More data means both more partitions and larger ones, so scratch grows more
  // slowly than the data. The estimate is the geometric mean of no growth and proportional growth.
  const { scratch, size } = observations.at(-1)!;
  const growth = work(full) / work(size);
  return {
    low: full.bytes + results.low + scratch,
    estimate: full.bytes + results.estimate + scratch * Math.sqrt(growth),
    high: full.bytes + results.high + scratch * growth,
  };
}

function forecastSeconds(observations: Observation[], full: DataSize): Range {
  const times = pointsOf(observations, work, 'seconds');
  if (times.length < 2) {
    const sizes = observations.map(({ fraction, size }) => `${size.rows} at ${percentOf(fraction)}`).join(', ');
    throw new KindlingError(
      `spark.forecast needs samples of two sizes, but their rows are ${sizes}. Give larger fractions.`,
    );
  }
  return extrapolate(times, work(full), MARGINS.seconds);
}

/** Errors are ratios, so the mean is the geometric one. */
function blend(ranges: Range[]): Range {
  const mean = (end: keyof Range): number =>
    ranges.reduce((product, range) => product * range[end], 1) ** (1 / ranges.length);
  const estimates = ranges.map(({ estimate }) => estimate);
  return {
    low: Math.min(mean('low'), ...estimates),
    estimate: mean('estimate'),
    high: Math.max(mean('high'), ...estimates),
  };
}

/** The samples of each method give a forecast of their own, and those are blended. */
export function forecastCosts(
  observations: Observation[],
  full: DataSize,
  recomputeSeconds: number,
): { seconds: Range; bytes: Range } {
  const methods = [...new Set(observations.map(({ method }) => method))];
  const series = methods.map((wanted) => observations.filter(({ method }) => method === wanted));
  const { low, estimate, high } = blend(series.map((one) => forecastSeconds(one, full)));
  return {
    // The low end omits recomputing the data, since a job that reads few columns may spend far less on that.
    seconds: { low, estimate: estimate + recomputeSeconds, high: high + recomputeSeconds },
    bytes: blend(series.map((one) => forecastBytes(one, full))),
  };
}
