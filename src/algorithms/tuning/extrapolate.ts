import { sumOf } from '../../engine/data/columns/concat.ts';

/** A forecast figure, and the range that it is likely to lie in. */
export interface Range {
  low: number;
  estimate: number;
  high: number;
}

/** The cost of one run, and its amount of work. */
export interface Point {
  work: number;
  cost: number;
}

/** Growth with a lower exponent than this is treated as linear, with noise. */
const MIN_CURVED_POWER = 1.15;
const MAX_POWER = 3;

/** Predicts by least squares, as a fixed cost plus a cost per unit of work. Neither is negative. */
function linearFit(points: readonly Point[], work: number): number {
  const mean = (of: (point: Point) => number): number => sumOf(points.map(of)) / points.length;
  const [meanWork, meanCost] = [mean((point) => point.work), mean((point) => point.cost)];
  const variance = mean((point) => (point.work - meanWork) ** 2);
  const slope = Math.max(0, mean((point) => (point.work - meanWork) * (point.cost - meanCost)) / variance);
  const fixed = meanCost - slope * meanWork;
  if (fixed >= 0) return fixed + slope * work;
  return (work * mean((point) => point.work * point.cost)) / mean((point) => point.work ** 2);
}

/** The sum of squared residuals of the linear fit. */
export function squaredResiduals(points: readonly Point[]): number {
  return sumOf(points.map(({ work, cost }) => (linearFit(points, work) - cost) ** 2));
}

/** Predicts from the last two points if the cost grows as a power of the work, as a self-join's does. */
function powerLawFit(points: readonly Point[], work: number): number | undefined {
  const [smaller, larger] = points.slice(-2);
  const power = Math.log(larger.cost / smaller.cost) / Math.log(larger.work / smaller.work);
  if (!(power >= MIN_CURVED_POWER && power < Infinity)) return undefined;
  return larger.cost * (work / larger.work) ** Math.min(power, MAX_POWER);
}

/**
 * Predicts the cost at `work`, from at least two smaller runs in ascending order. The range covers the predictions of
 * each pair of adjacent runs. It is widened by `margin` for every tenfold step beyond the largest run, since small runs
 * cannot show the effects of cache size and of more partitions. The fit follows Ernest (Venkataraman and others, 2016).
 */
export function extrapolate(points: readonly Point[], work: number, margin: number): Range {
  const fit = (some: readonly Point[]): number => powerLawFit(some, work) ?? linearFit(some, work);
  const estimate = fit(points);
  const alternatives = [
    estimate,
    linearFit(points, work),
    ...points.slice(1).map((point, i) => fit([points[i], point])),
  ];
  const widening = 1 + margin * (1 + Math.max(0, Math.log10(work / points.at(-1)!.work)));
  return { low: Math.min(...alternatives) / widening, estimate, high: Math.max(...alternatives) * widening };
}
