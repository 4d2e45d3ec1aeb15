import { addToWord, setWord, wordAt } from '../../core/memory/assembly/arrays';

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
