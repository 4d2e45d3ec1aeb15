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

/**
 * Moves each arc to `cursors[segment]++`, as its target, its place within the segment and its weight. `weights` may be 0,
 * for none.
 */
export function splitArcs(
  groups: usize,
  offsets: usize,
  targets: usize,
  sources: usize,
  places: usize,
  cursors: usize,
  arcTargets: usize,
  arcPlaces: usize,
  weights: usize,
  arcWeights: usize,
): void {
  for (let group: usize = 0, arc: usize = 0; group < groups; group++) {
    const target = wordAt(targets, group);
    for (const end = wordAt(offsets, group + 1); arc < end; arc++) {
      const place = wordAt(places, wordAt(sources, arc));
      const moved = addToWord(cursors, place >> SEGMENT_BITS, 1);
      setWord(arcTargets, moved, target);
      setWord(arcPlaces, moved, place % SEGMENT_PLACES);
      if (weights) setDouble(arcWeights, moved, doubleAt(weights, arc));
    }
  }
}

/** The number of targets that the arcs `first` up to `last` have. */
export function countGroups(first: usize, last: usize, arcTargets: usize): usize {
  let groups: usize = 0;
  for (let arc = first, before: usize = -1; arc < last; arc++) {
    const target = wordAt(arcTargets, arc);
    groups += <usize>(target !== before);
    before = target;
  }
  return groups;
}

/** Lists those targets after the first `groups`, and where the group of each ends. */
export function listGroups(
  first: usize,
  last: usize,
  groups: usize,
  arcTargets: usize,
  targets: usize,
  offsets: usize,
): void {
  for (let arc = first, before: usize = -1; arc < last; arc++) {
    // Every arc writes its group anew, since a branch on the first would be mispredicted.
    const target = wordAt(arcTargets, arc);
    groups += <usize>(target !== before);
    before = target;
    setWord(targets, groups - 1, target);
    setWord(offsets, groups, arc + 1);
  }
}
