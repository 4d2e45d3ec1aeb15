// Vertices are ranked from the highest degree down, so one that is above another has the lesser rank.
import { WORD, addToWord, setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';
import { HAS_SET, HUBS, SET_WORDS, addHub, clearSet, countCommonHubs, packHubs, wordsBeforeRanks } from './hub-sets';

/** A sum of marks holds two 16-bit counts, which cannot overflow since no vertex has 2¹⁶ neighbours above it. */
const NEIGHBOR: usize = 1;
const ABOVE: usize = 1 << 16;

/** Lists are padded to a multiple of this many entries, so that the inner loop has no remainder to mispredict. */
const STEP: usize = 4;

/** `countTriangles` returns after about this many entries, which is a few milliseconds at most. */
const ENTRIES_PER_CALL: usize = 4096;

const PREFETCH_LISTS: usize = 16;
const WORDS_PER_LINE: usize = 16;

/** How many words of scratch the functions below need, besides one for each vertex. */
export function extraScratchWords(): usize {
  return 2 * (SET_WORDS + 1);
}

/** Ranks the vertices by a counting sort, in their own order within a degree. `cursors` has a word for each vertex. */
export function rankByDegree(vertexCount: usize, starts: usize, ends: usize, ranks: usize, cursors: usize): void {
  let degrees: usize = 0;
  for (let vertex: usize = 0; vertex < vertexCount; vertex++) {
    const degree = wordAt(ends, vertex) - wordAt(starts, vertex);
    while (degrees <= degree) setWord(cursors, degrees++, 0);
    setWord(ranks, vertex, addToWord(cursors, degree, 1));
  }
  for (let rank: usize = 0; degrees-- > 0;) {
    const count = wordAt(cursors, degrees);
    setWord(cursors, degrees, rank);
    rank += count;
  }
  for (let vertex: usize = 0; vertex < vertexCount; vertex++)
    addToWord(ranks, vertex, wordAt(cursors, wordAt(ends, vertex) - wordAt(starts, vertex)));
}

/**
 * Lists the ranks above each of the vertices `first` up to `last`, end to end in `above`. The list of rank r lies from
 * `bounds[2r]` up to `bounds[2r + 1]`, and is padded with the rank `vertexCount`, which no vertex has. `above` needs
 * `STEP` words for each vertex more than `neighbors` has.
 */
export function listAbove(
  first: usize,
  last: usize,
  vertexCount: usize,
  packsHubs: bool,
  starts: usize,
  ends: usize,
  neighbors: usize,
  ranks: usize,
  bounds: usize,
  above: usize,
  scratch: usize,
): void {
  let place = wordAt(starts, first) + STEP * first;
  for (let vertex = first; vertex < last; vertex++) {
    const own = wordAt(ranks, vertex);
    const list = above + place * WORD;
    let count: usize = 0;
    for (let i = wordAt(starts, vertex), end = wordAt(ends, vertex); i < end; i++) {
      const rank = wordAt(ranks, wordAt(neighbors, i));
      setWord(list, count, rank);
      count += usize(rank < own);
    }
    setWord(bounds, 2 * own, place);
    // The lowest corner of a triangle has two others above it, and only that corner's list is read when hubs are packed.
    count = select<usize>(0, count, packsHubs && count < 2);
    const end = packsHubs && count > SET_WORDS ? place + packHubs(list, count, scratch) : place + count;
    setWord(bounds, 2 * own + 1, end);
    v128.store(above + end * WORD, i32x4.splat(<i32>vertexCount));
    place = end + ((place + wordsBeforeRanks(list) - end) % STEP);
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
  for (; entry < end; entry += STEP * WORD) {
    sum += markAt(marks, entry, 0) + markAt(marks, entry, 1) + (markAt(marks, entry, 2) + markAt(marks, entry, 3));
  }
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
// @inline
function countTrianglesAt(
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
  // Each set has a spare word, for the ranks that do not belong in it.
  const hubsAbove = hubs + (SET_WORDS + 1) * WORD;
  const around = hubsAbove + (SET_WORDS + 1) * WORD;
  const degree = wordAt(ends, corner) - wordAt(starts, corner);

  if (degree < 2) return;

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

  // A list with a set has over `SET_WORDS` entries, and whatever is above its vertex has at least that degree too.
  const meetsSets = degree > SET_WORDS;
  if (meetsSets) {
    clearSet(hubs);
    clearSet(hubsAbove);
  }
  for (let i: usize = 0; i < degree; i++) {
    const rank = wordAt(around, i);
    setWord(marks, rank, select<usize>(NEIGHBOR, NEIGHBOR + ABOVE, i < below));
    if (!meetsSets) continue;
    addHub(hubs, min(rank, HUBS));
    addHub(hubsAbove, select<usize>(HUBS, min(rank, HUBS), i < below));
  }

  let found: usize = 0;
  for (let i: usize = 0; i < below; i++) {
    if (meetsSets && i % PREFETCH_LISTS === 0) prefetchLists(around, i, min(below, i + PREFETCH_LISTS), bounds, above);
    const lowest = wordAt(around, i);
    const first = above + wordAt(bounds, 2 * lowest) * WORD;
    const end = above + wordAt(bounds, 2 * lowest + 1) * WORD;
    if (first === end) continue;
    const sum = sumMarks(marks, hubs, hubsAbove, first, end);
    addToWord(triangleCounts, lowest, sum / ABOVE);
    found += sum % ABOVE;
  }
  addToWord(triangleCounts, own, found);
  for (let i: usize = 0; i < degree; i++) setWord(marks, wordAt(around, i), 0);
}

/** Takes the vertices from `first` on as corners, and gives the next one, which is `last` or comes before it. */
export function countTriangles(
  first: usize,
  last: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
  ranks: usize,
  bounds: usize,
  above: usize,
  scratch: usize,
  marks: usize,
  triangleCounts: usize,
): usize {
  const limit = wordAt(starts, first) + ENTRIES_PER_CALL;
  let corner = first;
  for (; corner < last && wordAt(starts, corner) < limit; corner++)
    countTrianglesAt(corner, starts, ends, neighbors, ranks, bounds, above, scratch, marks, triangleCounts);
  return corner;
}

/** Adds one task's `counts`, most of which are 0, to the `totals` of all. `length` is rounded up to a multiple of 4. */
export function addCounts(length: usize, counts: usize, totals: usize): void {
  for (let at: usize = 0; at < length * WORD; at += 4 * WORD) {
    if (!v128.any_true(v128.load(counts + at))) continue;
    // No total overflows its word, so two are added at once.
    atomic.add<u64>(totals + at, load<u64>(counts + at));
    atomic.add<u64>(totals + at + 8, load<u64>(counts + at + 8));
  }
}

export function orderByVertex(first: usize, last: usize, ranks: usize, byRank: usize, byVertex: usize): void {
  for (let vertex = first; vertex < last; vertex++) setWord(byVertex, vertex, wordAt(byRank, wordAt(ranks, vertex)));
}
