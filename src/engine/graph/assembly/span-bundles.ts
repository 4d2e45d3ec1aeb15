// Lays out and sums the arcs into one span of vertices, as edges/span-bundles.ts describes. `degrees` and `cursors` are
// scratch space with a word for each of the span's vertices, the first of which is `first`.
import { WORD, addToWord, doubleAt, setDouble, setWord, wordAt } from '../../core/memory/assembly/arrays';
import { termOf } from './sums';

const LANES: usize = 4;
const HUB_DEGREE: usize = 64;

/** Adds the sizes of a partition's groups `from` up to `to` to the degrees of their targets. */
export function addGroupSizes(
  from: usize,
  to: usize,
  first: usize,
  targets: usize,
  offsets: usize,
  degrees: usize,
): void {
  for (let group = from; group < to; group++) {
    addToWord(degrees, wordAt(targets, group) - first, wordAt(offsets, group + 1) - wordAt(offsets, group));
  }
}

/**
 * Gives each of `count` vertices a lane, in descending order of degree, and each hub a whole bundle. Sets `owners` to
 * the vertex of each lane, or of a hub's first, and gives the number of lanes. `classes` are `HUB_DEGREE + 1` zeros.
 */
export function assignLanes(first: usize, count: usize, degrees: usize, classes: usize, owners: usize): usize {
  for (let i: usize = 0; i < count; i++) addToWord(classes, min(wordAt(degrees, i), HUB_DEGREE), 1);
  let lanes = LANES * wordAt(classes, HUB_DEGREE);
  setWord(classes, HUB_DEGREE, 0);
  for (let degree = HUB_DEGREE; degree > 0; degree--) {
    const size = wordAt(classes, degree - 1);
    setWord(classes, degree - 1, lanes);
    lanes += size;
  }
  for (let i: usize = 0; i < count; i++) {
    const degree = min(wordAt(degrees, i), HUB_DEGREE);
    setWord(owners, addToWord(classes, degree, select<usize>(LANES, 1, degree === HUB_DEGREE)), first + i);
  }
  return lanes;
}

/**
 * Sets where each bundle's steps start, from `step` on, and each vertex's first slot. Slots that will stay empty get
 * `padding`, and lanes with no vertex of their own go to the bundle's first.
 */
export function placeLanes(
  first: usize,
  lanes: usize,
  step: usize,
  padding: usize,
  degrees: usize,
  cursors: usize,
  owners: usize,
  starts: usize,
  slots: usize,
): void {
  for (let lane: usize = 0; lane < lanes; lane += LANES, starts += WORD) {
    const leader = wordAt(owners, lane);
    const longest = wordAt(degrees, leader - first);
    const isHub = longest >= HUB_DEGREE;
    const start = step * LANES;
    store<u32>(starts, step);
    step += isHub ? (longest + LANES - 1) / LANES : longest;
    setWord(cursors, leader - first, start);
    for (let i: usize = 1; i < LANES; i++) {
      let degree: usize = 0;
      if (isHub || lane + i >= lanes) {
        setWord(owners, lane + i, leader);
        if (isHub) degree = longest / LANES;
      } else {
        const vertex = wordAt(owners, lane + i) - first;
        degree = wordAt(degrees, vertex);
        setWord(cursors, vertex, start + i);
      }
      for (let slot = start + degree * LANES + i; slot < step * LANES; slot += LANES) setWord(slots, slot, padding);
    }
  }
  store<u32>(starts, step);
}

/** Appends a partition's groups `from` up to `to` to their targets' slots. `weights` may be 0, for none. */
export function appendGroups(
  from: usize,
  to: usize,
  first: usize,
  targets: usize,
  offsets: usize,
  sources: usize,
  sourceVertices: usize,
  weights: usize,
  degrees: usize,
  cursors: usize,
  slots: usize,
  slotWeights: usize,
): void {
  for (let group = from, arc = wordAt(offsets, from); group < to; group++) {
    const vertex = wordAt(targets, group) - first;
    const stride = select<usize>(1, LANES, wordAt(degrees, vertex) >= HUB_DEGREE);
    let slot = wordAt(cursors, vertex);
    for (const end = wordAt(offsets, group + 1); arc < end; arc++, slot += stride) {
      setWord(slots, slot, wordAt(sourceVertices, wordAt(sources, arc)));
      if (weights) setDouble(slotWeights, slot, doubleAt(weights, arc));
    }
    setWord(cursors, vertex, slot);
  }
}

// @inline
function sumLanes(
  isWeighted: bool,
  bundles: usize,
  zero: f64,
  owners: usize,
  starts: usize,
  slots: usize,
  weights: usize,
  values: usize,
  totals: usize,
): void {
  let step = slots + wordAt(starts, 0) * LANES * WORD;
  weights += (wordAt(starts, 0) * LANES) << 3;
  for (let bundle: usize = 0; bundle < bundles; bundle++, owners += LANES * WORD) {
    let a = zero;
    let b = zero;
    let c = zero;
    let d = zero;
    for (const end = slots + wordAt(starts, bundle + 1) * LANES * WORD; step < end; step += LANES * WORD) {
      const low = load<u64>(step);
      const high = load<u64>(step, 8);
      a += termOf(isWeighted, values, <usize>low, weights);
      b += termOf(isWeighted, values, <usize>(low >> 32), weights + 8);
      c += termOf(isWeighted, values, <usize>high, weights + 16);
      d += termOf(isWeighted, values, <usize>(high >> 32), weights + 24);
      if (isWeighted) weights += LANES << 3;
    }
    const leader = load<u32>(owners);
    const second = load<u32>(owners, 4);
    if (leader === second) setDouble(totals, leader, a + b + (c + d));
    else {
      // The leader comes last, since it also owns any empty lanes.
      setDouble(totals, load<u32>(owners, 12), d);
      setDouble(totals, load<u32>(owners, 8), c);
      setDouble(totals, second, b);
      setDouble(totals, leader, a);
    }
  }
}

/** Sets the total of each lane's vertex to `zero` plus the values that its slots name. `weights` may be 0, for none. */
export function sumSpan(
  bundles: usize,
  zero: f64,
  owners: usize,
  starts: usize,
  slots: usize,
  weights: usize,
  values: usize,
  totals: usize,
): void {
  if (weights) sumLanes(true, bundles, zero, owners, starts, slots, weights, values, totals);
  else sumLanes(false, bundles, zero, owners, starts, slots, weights, values, totals);
}
