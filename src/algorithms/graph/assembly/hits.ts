import { doubleAt, setDouble } from '../../../engine/core/memory/assembly/arrays';

export function totalScore(start: usize, end: usize, scores: usize): f64 {
  let total: f64 = 0;
  for (let vertex = start; vertex < end; vertex++) total += doubleAt(scores, vertex);
  return total;
}

/**
 * Sets the scores of the vertices `start` up to `end` to their `sums` over `total`, and gives the L1 distance from
 * `previous`.
 */
export function scaleScores(start: usize, end: usize, total: f64, sums: usize, previous: usize, scores: usize): f64 {
  let change: f64 = 0;
  for (let vertex = start; vertex < end; vertex++) {
    const score = doubleAt(sums, vertex) / total;
    change += abs(score - doubleAt(previous, vertex));
    setDouble(scores, vertex, score);
  }
  return change;
}
