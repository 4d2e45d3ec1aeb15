/**
 * Predicts a cost on the full data from its values on samples. A few noisy points fit many curves, which part ways beyond
 * them, so no one curve is chosen. Each curve of the form
 *
 *   cost = fixed + work ^ power, or fixed + work × keys,    where work is a mix of rows and keys,
 *   cost = fixed + a mix of rows and pairs of edges that meet,
 *
 * is weighted by how common it is and how well it fits, and the range comes from the spread of their predictions. Keys
 * are vertices or items. Method: Bayesian model averaging (Hoeting and others, 1999).
 */
import { sumOf } from '../../engine/data/columns/concat.ts';
import type { DataSize } from '../../engine/sampling/size.ts';

/** A forecast figure, and the range that it is likely to lie in. */
export interface Range {
  low: number;
  estimate: number;
  high: number;
}

export type Size = Pick<DataSize, 'rows' | 'vertices' | 'items' | 'pairs'>;

export interface Point {
  size: Size;
  /** Above zero. */
  cost: number;
  /** By what share of itself the cost may be off any curve. */
  noise: number;
}

/** The ways of growing to consider, each with a prior: how common it is beside the others. */
export interface Curves {
  powers: { power: number; prior: number }[];
  /** The prior of work times keys, as in a score for every user and item. */
  product?: number;
  /** The prior of pairs, as in triangles or a join of edges with edges. */
  pairs?: number;
  /** Added to the power beyond the samples. */
  steepening?: number;
}

/** The parts, on the largest sample, that are fixed, and of the work that goes by keys. */
const FIXED_SHARES = [0, 0.03, 0.07, 0.15, 0.25, 0.4, 0.6, 0.8, 0.9, 0.96, 1];
const KEY_SHARES = [0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.995, 1];
/** A cost that is all fixed is this much rarer than one that has no fixed part. */
const FIXED_PRIOR = 0.4;
/** Most work is linear. */
const LINEAR_PRIOR = 1.5;
const DEGREES_OF_FREEDOM = 4;
/** The weight of the predictions that the range leaves out at each end. */
const TAIL_SHARE = 0.1;

export const LINEAR: Curves = { powers: [{ power: 1, prior: 1 }] };

/** The prior of a power above 1 falls as that power to the `rarity`. */
export function risingPowers(powers: number[], rarity: number): Curves['powers'] {
  return powers.map((power) => ({ power, prior: power === 1 ? LINEAR_PRIOR : power ** -rarity }));
}

export function rangeOf(at: (end: keyof Range) => number): Range {
  return { low: at('low'), estimate: at('estimate'), high: at('high') };
}

function keysOf({ vertices, items, rows }: Size): number {
  return vertices ?? items ?? rows;
}

/** The logarithm of the ratio of two sizes, as the root mean square over rows and keys. */
export function distanceBetween(a: Size, b: Size): number {
  return Math.hypot(Math.log(a.rows / b.rows), Math.log(keysOf(a) / keysOf(b))) / Math.SQRT2;
}

interface Growth {
  prior: number;
  /** 1 on the largest sample. */
  at(size: Size): number;
}

function growthsFrom(largest: Size, { powers, product, pairs }: Curves): Growth[] {
  const rows = (size: Size): number => size.rows / largest.rows;
  const keys = (size: Size): number => keysOf(size) / keysOf(largest);
  return KEY_SHARES.flatMap((share) => {
    const work = (size: Size): number => (1 - share) * rows(size) + share * keys(size);
    const growths = powers.map(({ power, prior }): Growth => ({ prior, at: (size) => work(size) ** power }));
    if (product) growths.push({ prior: product, at: (size) => work(size) * keys(size) });
    if (pairs && largest.pairs) {
      const at = (size: Size): number => ((1 - share / 2) * size.pairs!) / largest.pairs! + (share / 2) * rows(size);
      growths.push({ prior: pairs, at });
    }
    return growths;
  });
}

/** Scales a curve to the points. Errors follow Student's t, so that a disturbed run cannot rule out the right curve. */
function fit(points: Point[], curve: (size: Size) => number): { scale: number; likelihood: number } {
  const ratios = points.map(({ size, cost }) => Math.log(cost / curve(size)));
  const mean =
    sumOf(points.map(({ noise }, i) => ratios[i] / noise ** 2)) / sumOf(points.map(({ noise }) => noise ** -2));
  const densities = points.map(
    ({ noise }, i) => (1 + ((ratios[i] - mean) / noise) ** 2 / DEGREES_OF_FREEDOM) ** (-(DEGREES_OF_FREEDOM + 1) / 2),
  );
  return { scale: Math.exp(mean), likelihood: densities.reduce((product, density) => product * density) };
}

/** `largest` is the size of the point that is most like the full data. */
export function extrapolate(points: Point[], largest: Size, full: Size, curves: Curves): Range {
  const { steepening = 0 } = curves;
  const predictions = growthsFrom(largest, curves).flatMap((growth) =>
    FIXED_SHARES.map((fixed) => {
      const { scale, likelihood } = fit(points, (size) => fixed + (1 - fixed) * growth.at(size));
      const cost = scale * (fixed + (1 - fixed) * growth.at(full) ** (1 + steepening));
      return { cost, weight: growth.prior * FIXED_PRIOR ** fixed * likelihood };
    }),
  );
  predictions.sort((a, b) => a.cost - b.cost);
  const total = sumOf(predictions.map(({ weight }) => weight));
  const quantile = (share: number): number => {
    let below = 0;
    return predictions.find(({ weight }) => (below += weight) >= share * total)!.cost;
  };
  return { low: quantile(TAIL_SHARE), estimate: quantile(0.5), high: quantile(1 - TAIL_SHARE) };
}
