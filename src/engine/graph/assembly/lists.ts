import { addToWord, doubleAt, setDouble, setWord, wordAt } from '../../core/memory/assembly/arrays';

/** Adds to `counts[source]` the number of edges from each source. */
export function countBySource(sources: usize, edges: usize, counts: usize): void {
  for (let edge: usize = 0; edge < edges; edge++) addToWord(counts, wordAt(sources, edge), 1);
}

/** Subtracts from `counts` the edges whose source is `skipped[target]`. */
export function subtractSkipped(offsets: usize, targets: usize, sources: usize, skipped: usize, counts: usize): void {
  for (let target: usize = 0, edge: usize = 0; target < targets; target++) {
    const skippedSource = wordAt(skipped, target);
    const end = wordAt(offsets, target + 1);
    if (<i32>skippedSource < 0) edge = end;
    for (; edge < end; edge++) if (wordAt(sources, edge) === skippedSource) addToWord(counts, skippedSource, -1);
  }
}

/** Writes each edge's target and index at `cursors[source]++`, omitting edges whose source is `skipped[target]`. */
export function placeBySource(
  offsets: usize,
  targets: usize,
  sources: usize,
  skipped: usize,
  cursors: usize,
  placedTargets: usize,
  origins: usize,
): void {
  for (let target: usize = 0, edge: usize = 0; target < targets; target++) {
    const skippedSource = wordAt(skipped, target);
    for (const end = wordAt(offsets, target + 1); edge < end; edge++) {
      const source = wordAt(sources, edge);
      if (source === skippedSource) continue;
      const place = addToWord(cursors, source, 1);
      setWord(placedTargets, place, target);
      setWord(origins, place, edge);
    }
  }
}

/**
 * Appends the sources of the groups `first` up to `last` to their targets' lists. Unweighted lists pass 0 for weights.
 */
export function appendGroups(
  first: usize,
  last: usize,
  offsets: usize,
  localSources: usize,
  sources: usize,
  targets: usize,
  edgeWeights: usize,
  ends: usize,
  neighbors: usize,
  weights: usize,
): void {
  for (let target = first, edge = wordAt(offsets, first); target < last; target++) {
    const end = wordAt(offsets, target + 1);
    for (let place = addToWord(ends, wordAt(targets, target), end - edge); edge < end; edge++, place++) {
      setWord(neighbors, place, wordAt(sources, wordAt(localSources, edge)));
      if (weights) setDouble(weights, place, doubleAt(edgeWeights, edge));
    }
  }
}

/** Drops loops and duplicates from the lists of the vertices `first` up to `last`. `seen` is a zeroed vertex bitmap. */
export function dropDuplicates(
  first: usize,
  last: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
  seen: usize,
): void {
  for (let vertex = first; vertex < last; vertex++) {
    const start = wordAt(starts, vertex);
    let kept = start;
    setWord(seen, vertex >> 5, 1 << vertex);
    for (let i = start, end = wordAt(ends, vertex); i < end; i++) {
      const neighbor = wordAt(neighbors, i);
      const bits = wordAt(seen, neighbor >> 5);
      setWord(seen, neighbor >> 5, bits | (1 << neighbor));
      setWord(neighbors, kept, neighbor);
      kept += ~(bits >> neighbor) & 1;
    }
    setWord(ends, vertex, kept);
    setWord(seen, vertex >> 5, 0);
    for (let i = start; i < kept; i++) setWord(seen, wordAt(neighbors, i) >> 5, 0);
  }
}
