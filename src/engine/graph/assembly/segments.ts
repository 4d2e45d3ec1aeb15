// Orders a partition's mirrors and splits its arcs by their segments, as edges/segments.ts describes.
import { addToWord, doubleAt, setDouble, setWord, wordAt } from '../../core/memory/assembly/arrays';

const SEGMENT_BITS: usize = 16;
const SEGMENT_PLACES: usize = 1 << SEGMENT_BITS;
const CLASSES: usize = 16;

/** 0 for the busiest, and one more for each factor of four fewer arcs. */
// @inline
function classOf(arcs: usize): usize {
  return clz<u32>((<u32>arcs) | 1) >> 1;
}

/**
 * Gives each of `count` sources a place, by its `counts` of arcs and the busiest first, and lists their `vertices` in
 * that order in `mirrors`. A segment's first place is left out. `classes` are `CLASSES` zeros, and `segmentArcs` a zero
 * for each segment, which receives its number of arcs.
 */
export function placeMirrors(
  count: usize,
  counts: usize,
  vertices: usize,
  classes: usize,
  places: usize,
  mirrors: usize,
  segmentArcs: usize,
): void {
  for (let source: usize = 0; source < count; source++) addToWord(classes, classOf(wordAt(counts, source)), 1);
  for (let i: usize = 0, start: usize = 0; i < CLASSES; i++) {
    const size = wordAt(classes, i);
    setWord(classes, i, start);
    start += size;
  }
  for (let source: usize = 0; source < count; source++) {
    const arcs = wordAt(counts, source);
    const rank = addToWord(classes, classOf(arcs), 1);
    const segment = rank / (SEGMENT_PLACES - 1);
    setWord(places, source, rank + segment + 1);
    setWord(mirrors, rank + segment + 1, wordAt(vertices, source));
    addToWord(segmentArcs, segment, arcs);
  }
}

export function findArcPlaces(arcs: usize, sources: usize, places: usize, arcPlaces: usize): void {
  for (let arc: usize = 0; arc < arcs; arc++) setWord(arcPlaces, arc, wordAt(places, wordAt(sources, arc)));
}

/** Adds to `counts` the groups that have an arc from each segment. `latest` is a zero for each segment. */
export function countSplitGroups(groups: usize, offsets: usize, arcPlaces: usize, latest: usize, counts: usize): void {
  for (let group: usize = 1, arc: usize = 0; group <= groups; group++) {
    for (const end = wordAt(offsets, group); arc < end; arc++) {
      const segment = wordAt(arcPlaces, arc) >> SEGMENT_BITS;
      addToWord(counts, segment, <usize>(wordAt(latest, segment) !== group));
      setWord(latest, segment, group);
    }
  }
}

/**
 * Moves each arc to `arcCursors[segment]++`, where its place is one within the segment. Each group that arises is listed
 * at `groupCursors[segment]++`, with its end in the next of `splitOffsets`. `weights` may be 0, for none.
 */
export function splitGroups(
  groups: usize,
  offsets: usize,
  targets: usize,
  arcPlaces: usize,
  weights: usize,
  latest: usize,
  arcCursors: usize,
  groupCursors: usize,
  splitOffsets: usize,
  splitTargets: usize,
  splitPlaces: usize,
  splitWeights: usize,
): void {
  for (let group: usize = 1, arc: usize = 0; group <= groups; group++) {
    const target = wordAt(targets, group - 1);
    for (const end = wordAt(offsets, group); arc < end; arc++) {
      const place = wordAt(arcPlaces, arc);
      const segment = place >> SEGMENT_BITS;
      const moved = addToWord(arcCursors, segment, 1);
      setWord(splitPlaces, moved, place % SEGMENT_PLACES);
      if (weights) setDouble(splitWeights, moved, doubleAt(weights, arc));
      // Every arc writes its group anew, since a branch on the first would be mispredicted.
      const listed = wordAt(groupCursors, segment) + <usize>(wordAt(latest, segment) !== group);
      setWord(latest, segment, group);
      setWord(groupCursors, segment, listed);
      setWord(splitTargets, listed - 1, target);
      setWord(splitOffsets, listed, moved + 1);
    }
  }
}
