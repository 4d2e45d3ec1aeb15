import { doubleAt, setDouble } from '../../../engine/core/memory/assembly/arrays';

/**
 * Turns the out-weights of the vertices `start` up to `end` into their reciprocals, with 0 for a sink. Stops at a weight
 * that is infinite, or whose reciprocal is, and gives it. Otherwise it gives 0.
 */
export function invertWeights(start: usize, end: usize, weights: usize): f64 {
  for (let vertex = start; vertex < end; vertex++) {
    const weight = doubleAt(weights, vertex);
    const inverse = select<f64>(1 / weight, 0, weight > 0);
    if (weight + inverse === Infinity) return weight;
    setDouble(weights, vertex, inverse);
  }
  return 0;
}

/**
 * Sets the ranks of the vertices `start` up to `end` to `factor` times their `sums`, plus their reset, and their
 * `shares` to the rank for each unit of out-weight. `totals` receives the L1 distance from `previous`, and then the
 * total rank of the sinks.
 */
export function updateRankRange(
  start: usize,
  end: usize,
  factor: f64,
  evenReset: f64,
  source: usize,
  sourceReset: f64,
  sums: usize,
  ranks: usize,
  previous: usize,
  inverseWeights: usize,
  shares: usize,
  totals: usize,
): void {
  let change: f64 = 0;
  let sinkRank: f64 = 0;
  for (let vertex = start; vertex < end; vertex++) {
    const rank = factor * doubleAt(sums, vertex) + select<f64>(sourceReset, evenReset, vertex === source);
    const inverseWeight = doubleAt(inverseWeights, vertex);
    change += abs(rank - doubleAt(previous, vertex));
    setDouble(ranks, vertex, rank);
    setDouble(shares, vertex, rank * inverseWeight);
    // A mask, since a choice between doubles compiles to a branch, and sinks come at random.
    sinkRank += reinterpret<f64>(reinterpret<i64>(rank) & (0 - <i64>(inverseWeight === 0)));
  }
  setDouble(totals, 0, change);
  setDouble(totals, 1, sinkRank);
}
