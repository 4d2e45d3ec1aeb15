import { addToWord, doubleAt, setDouble, setWord, wordAt } from '../../core/memory/assembly/arrays';

/** Adds to `counts[source]` the number of edges from each source. */
export function countBySource(sources: usize, edges: usize, counts: usize): void {
  for (let edge: usize = 0; edge < edges; edge++) addToWord(counts, wordAt(sources, edge), 1);
}

/** Takes off `counts` the edges whose source is `skipped[target]`. */
export function discountSkipped(offsets: usize, targets: usize, sources: usize, skipped: usize, counts: usize): void {
  for (let target: usize = 0, edge: usize = 0; target < targets; target++) {
    const twin = wordAt(skipped, target);
    const end = wordAt(offsets, target + 1);
    if (<i32>twin < 0) edge = end;
    for (; edge < end; edge++) if (wordAt(sources, edge) === twin) addToWord(counts, twin, -1);
  }
}

/** Puts each edge's target and position at `places[source]`, which moves on, unless its source is `skipped[target]`. */
export function placeBySource(
  offsets: usize,
  targets: usize,
  sources: usize,
  skipped: usize,
  places: usize,
  placedTargets: usize,
  origins: usize,
): void {
  for (let target: usize = 0, edge: usize = 0; target < targets; target++) {
    const twin = wordAt(skipped, target);
    for (const end = wordAt(offsets, target + 1); edge < end; edge++) {
      const source = wordAt(sources, edge);
      if (source === twin) continue;
      const place = addToWord(places, source, 1);
      setWord(placedTargets, place, target);
      setWord(origins, place, edge);
    }
  }
}

/** Appends the sources of the groups `first` up to `last` to their targets' lists. Both `weights` may be 0, for none. */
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

/** Drops loops and repeats from the lists of the vertices `first` up to `last`. `seen` has a zero bit for each vertex. */
export function dropRepeats(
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
