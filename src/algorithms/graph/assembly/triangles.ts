// Vertices are ranked from the highest degree down, so one that is above another has the lesser rank.
import { WORD, addToWord, setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';
import { HAS_SET, HUBS, SET_WORDS, addHub, clearSet, countCommonHubs, packHubs } from './hub-sets';

/** A sum of marks holds two 16-bit counts, which cannot overflow since no vertex has 2¹⁶ neighbours above it. */
const NEIGHBOR: usize = 1;
const ABOVE: usize = 1 << 16;

const PREFETCH_LISTS: usize = 16;
const WORDS_PER_LINE: usize = 16;

/** How many words of scratch the functions below need, besides one for each vertex. */
export function extraScratchWords(): usize {
  return 2 * SET_WORDS;
}

/**
 * Lists the ranks above each of the vertices `first` up to `last`, end to end in `above`. The list of rank r lies from
 * `bounds[2r]` up to `bounds[2r + 1]`.
 */
export function listAbove(
  first: usize,
  last: usize,
  packsHubs: bool,
  starts: usize,
  ends: usize,
  neighbors: usize,
  ranks: usize,
  bounds: usize,
  above: usize,
  scratch: usize,
): void {
  let place = wordAt(starts, first);
  for (let vertex = first; vertex < last; vertex++) {
    const own = wordAt(ranks, vertex);
    const list = packsHubs ? scratch : above + place * WORD;
    let count: usize = 0;
    for (let i = wordAt(starts, vertex), end = wordAt(ends, vertex); i < end; i++) {
      const rank = wordAt(ranks, wordAt(neighbors, i));
      setWord(list, count, rank);
      count += usize(rank < own);
    }
    setWord(bounds, 2 * own, place);
    place = packsHubs ? packHubs(list, count, above, place) : place + count;
    setWord(bounds, 2 * own + 1, place);
  }
}

// @inline
function markAt(marks: usize, entry: usize, ahead: usize): usize {
  return wordAt(marks, wordAt(entry, ahead));
}

/** Sums the marks of the ranks at the addresses `first` up to `end`. Packed hubs are counted with the two bit sets. */
// @inline
function sumMarks(marks: usize, hubs: usize, hubsAbove: usize, first: usize, end: usize): usize {
  let sum: usize = 0;
  let entry = first;
  if (wordAt(entry, 0) === HAS_SET) {
    sum = NEIGHBOR * countCommonHubs(entry + WORD, hubs) + ABOVE * countCommonHubs(entry + WORD, hubsAbove);
    entry += (1 + SET_WORDS) * WORD;
  }
  for (; entry + 4 * WORD <= end; entry += 4 * WORD) {
    sum += markAt(marks, entry, 0) + markAt(marks, entry, 1) + (markAt(marks, entry, 2) + markAt(marks, entry, 3));
  }
  for (; entry < end; entry += WORD) sum += markAt(marks, entry, 0);
  return sum;
}

/** Reads the first cache lines of several ranks' lists, so that their cache misses overlap. */
// @inline
function prefetchLists(ranks: usize, first: usize, last: usize, bounds: usize, above: usize): void {
  for (let i = first; i < last; i++) {
    const start = wordAt(bounds, 2 * wordAt(ranks, i));
    const final = wordAt(bounds, 2 * wordAt(ranks, i) + 1) - 1;
    wordAt(above, start);
    wordAt(above, min(start + WORDS_PER_LINE, final));
    wordAt(above, min(start + 2 * WORDS_PER_LINE, final));
    wordAt(above, min(start + 3 * WORDS_PER_LINE, final));
    wordAt(above, final);
  }
}

/**
 * Adds to the count of `corner` the triangles in which it is not the lowest corner, and to the lowest corner's count
 * those in which `corner` is the middle one. Finding each triangle twice means that the inner loop only counts, and
 * never writes. `triangleCounts` and `marks` are indexed by rank, and the marks are zero before and after.
 */
export function countTrianglesAt(
  corner: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
  ranks: usize,
  bounds: usize,
  above: usize,
  scratch: usize,
  marks: usize,
  triangleCounts: usize,
): void {
  const own = wordAt(ranks, corner);
  const hubs = scratch;
  const hubsAbove = hubs + SET_WORDS * WORD;
  const around = hubsAbove + SET_WORDS * WORD;
  const degree = wordAt(ends, corner) - wordAt(starts, corner);

  // Those below the corner go to the front of `around`, and the others to its back.
  let below: usize = 0;
  for (let i = wordAt(starts, corner), back = degree; below < back; i++) {
    const rank = wordAt(ranks, wordAt(neighbors, i));
    setWord(around, below, rank);
    setWord(around, back - 1, rank);
    below += usize(rank > own);
    back -= usize(rank < own);
  }
  if (below === 0) return;

  clearSet(hubs);
  clearSet(hubsAbove);
  for (let i: usize = 0; i < degree; i++) {
    const rank = wordAt(around, i);
    setWord(marks, rank, i < below ? NEIGHBOR : NEIGHBOR + ABOVE);
    if (rank >= HUBS) continue;
    addHub(hubs, rank);
    if (i >= below) addHub(hubsAbove, rank);
  }

  let found: usize = 0;
  for (let i: usize = 0; i < below; i++) {
    if (i % PREFETCH_LISTS === 0) prefetchLists(around, i, min(below, i + PREFETCH_LISTS), bounds, above);
    const lowest = wordAt(around, i);
    const first = above + wordAt(bounds, 2 * lowest) * WORD;
    const sum = sumMarks(marks, hubs, hubsAbove, first, above + wordAt(bounds, 2 * lowest + 1) * WORD);
    addToWord(triangleCounts, lowest, sum / ABOVE);
    found += sum % ABOVE;
  }
  addToWord(triangleCounts, own, found);
  for (let i: usize = 0; i < degree; i++) setWord(marks, wordAt(around, i), 0);
}
