import { WORD, addToWord, doubleAt, setDouble, setWord, wordAt } from '../../core/memory/assembly/arrays';

/** Writes the offsets that a partition's groups would have if its edges were grouped by source. */
export function findSourceOffsets(
  sourceCount: usize,
  targetCount: usize,
  skipsLoops: bool,
  offsets: usize,
  localSources: usize,
  sources: usize,
  targets: usize,
  sourceOffsets: usize,
): void {
  const counts = sourceOffsets + WORD;
  for (let local: usize = 0; local <= sourceCount; local++) setWord(sourceOffsets, local, 0);
  if (skipsLoops) {
    for (let target: usize = 0, edge: usize = 0; target < targetCount; target++) {
      const vertex = wordAt(targets, target);
      for (const end = wordAt(offsets, target + 1); edge < end; edge++) {
        const local = wordAt(localSources, edge);
        addToWord(counts, local, usize(wordAt(sources, local) !== vertex));
      }
    }
  } else {
    for (let edge: usize = 0, end = wordAt(offsets, targetCount); edge < end; edge++)
      addToWord(counts, wordAt(localSources, edge), 1);
  }
  for (let local: usize = 0, total: usize = 0; local < sourceCount; local++) {
    total += wordAt(counts, local);
    setWord(counts, local, total);
  }
}

/** Adds the groups of the mirrors `first` up to `last` to the `lengths` of their lists, noting where each begins. */
export function extendLists(
  first: usize,
  last: usize,
  vertices: usize,
  offsets: usize,
  places: usize,
  lengths: usize,
): void {
  for (let mirror = first; mirror < last; mirror++) {
    const size = wordAt(offsets, mirror + 1) - wordAt(offsets, mirror);
    setWord(places, mirror, addToWord(lengths, wordAt(vertices, mirror), size));
  }
}

/** Puts the lists of the vertices `first` up to `last` end to end from `place`. `ends` holds their lengths before. */
export function layOutLists(first: usize, last: usize, place: usize, starts: usize, ends: usize): void {
  for (let vertex = first; vertex < last; vertex++) {
    setWord(starts, vertex, place);
    place += wordAt(ends, vertex);
    setWord(ends, vertex, place);
  }
}

/** Turns each mirror's place within its list into one among all lists. */
export function findCursors(count: usize, vertices: usize, places: usize, starts: usize, cursors: usize): void {
  for (let mirror: usize = 0; mirror < count; mirror++)
    setWord(cursors, mirror, wordAt(starts, wordAt(vertices, mirror)) + wordAt(places, mirror));
}

/**
 * Writes each edge's source into its target's list, unless `targetPlaces` is 0, and its target into its source's list,
 * unless `sourceCursors` is 0. Unweighted lists pass 0 for both arrays of weights.
 */
export function listEnds(
  targetCount: usize,
  listsLoopsOnce: bool,
  offsets: usize,
  localSources: usize,
  sources: usize,
  targets: usize,
  edgeWeights: usize,
  targetPlaces: usize,
  sourceCursors: usize,
  starts: usize,
  neighbors: usize,
  weights: usize,
): void {
  for (let target: usize = 0, edge: usize = 0; target < targetCount; target++) {
    const vertex = wordAt(targets, target);
    let place = targetPlaces ? wordAt(starts, vertex) + wordAt(targetPlaces, target) : 0;
    for (const end = wordAt(offsets, target + 1); edge < end; edge++) {
      const local = wordAt(localSources, edge);
      if (targetPlaces) {
        const source = wordAt(sources, local);
        if (weights) setDouble(weights, place, doubleAt(edgeWeights, edge));
        setWord(neighbors, place++, source);
        if (listsLoopsOnce && source === vertex) continue;
      }
      if (!sourceCursors) continue;
      const cursor = addToWord(sourceCursors, local, 1);
      setWord(neighbors, cursor, vertex);
      if (weights) setDouble(weights, cursor, doubleAt(edgeWeights, edge));
    }
  }
}

/**
 * Drops loops and duplicates from the lists of the vertices `first` up to `last`. `seen` is a zeroed vertex bitmap.
 * It only overwrites entries that it has kept or dropped, so it may be cut short and run again.
 */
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
