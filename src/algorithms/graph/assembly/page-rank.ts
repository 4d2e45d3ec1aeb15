import { doubleAt, setDouble } from '../../../engine/core/memory/assembly/arrays';

/**
 * Turns the incoming sums of the vertices `start` up to `end`, held in `ranks`, into their ranks and `shares`. `totals`
 * receives the L1 distance from `previous`, and then the total rank of the sinks.
 */
export function updateRankRange(
  start: usize,
  end: usize,
  damping: f64,
  evenReset: f64,
  source: usize,
  sourceReset: f64,
  ranks: usize,
  previous: usize,
  outWeights: usize,
  shares: usize,
  totals: usize,
): void {
  let change: f64 = 0;
  let sinkRank: f64 = 0;
  for (let vertex = start; vertex < end; vertex++) {
    const rank = damping * doubleAt(ranks, vertex) + (vertex === source ? sourceReset : evenReset);
    const outWeight = doubleAt(outWeights, vertex);
    change += abs(rank - doubleAt(previous, vertex));
    setDouble(ranks, vertex, rank);
    setDouble(shares, vertex, select<f64>(rank / outWeight, 0, outWeight > 0));
    sinkRank += select<f64>(0, rank, outWeight > 0);
  }
  setDouble(totals, 0, change);
  setDouble(totals, 1, sinkRank);
}
