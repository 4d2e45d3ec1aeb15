import { sumOf } from '../../engine/data/columns/concat.ts';

/** A forecast figure, and the range that it is likely to lie in. */
export interface Range {
  low: number;
  estimate: number;
  high: number;
}

/** What a run cost, at a size of work. */
export interface Point {
  work: number;
  cost: number;
}

/** Costs that grow as a lower power of the work than this are taken for a straight line and noise. */
const MIN_CURVED_POWER = 1.15;
const GREATEST_POWER = 3;

/** A fixed cost plus a cost for each unit of work, by least squares. Neither is below 0. */
function alongLine(points: readonly Point[], work: number): number {
  const mean = (of: (point: Point) => number): number => sumOf(points.map(of)) / points.length;
  const [meanWork, meanCost] = [mean((point) => point.work), mean((point) => point.cost)];
  const variance = mean((point) => (point.work - meanWork) ** 2);
  const slope = Math.max(0, mean((point) => (point.work - meanWork) * (point.cost - meanCost)) / variance);
  const fixed = meanCost - slope * meanWork;
  if (fixed >= 0) return fixed + slope * work;
  return (work * mean((point) => point.work * point.cost)) / mean((point) => point.work ** 2);
}

/** How far the points are from a straight line, as a sum of squares. */
export function misfitOf(points: readonly Point[]): number {
  return sumOf(points.map(({ work, cost }) => (alongLine(points, work) - cost) ** 2));
}

/** For work such as a self-join, whose cost grows as a power of its size. */
function alongCurve(points: readonly Point[], work: number): number | undefined {
  const [smaller, larger] = points.slice(-2);
  const power = Math.log(larger.cost / smaller.cost) / Math.log(larger.work / smaller.work);
  if (!(power >= MIN_CURVED_POWER && power < Infinity)) return undefined;
  return larger.cost * (work / larger.work) ** Math.min(power, GREATEST_POWER);
}

/**
 * The cost at `work`, from at least two smaller runs of growing work. The range covers what each two neighbouring runs
 * would say alone, and is widened by `margin` for every tenfold step beyond the largest, since small runs cannot show
 * what larger caches and more partitions will do. The fit follows Ernest (Venkataraman and others, 2016).
 */
export function extrapolate(points: readonly Point[], work: number, margin: number): Range {
  const fit = (some: readonly Point[]): number => alongCurve(some, work) ?? alongLine(some, work);
  const estimate = fit(points);
  const rivals = [estimate, alongLine(points, work), ...points.slice(1).map((point, i) => fit([points[i], point]))];
  const widening = 1 + margin * (1 + Math.max(0, Math.log10(work / points.at(-1)!.work)));
  return { low: Math.min(...rivals) / widening, estimate, high: Math.max(...rivals) * widening };
}
