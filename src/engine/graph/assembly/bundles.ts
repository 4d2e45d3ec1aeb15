// Lays a partition's arcs out in bundles, which edges/partition-bundles.ts describes. `classes` is scratch space for a counting
// sort, with a word for each length of run.
import { WORD, addToWord, doubleAt, setDouble, setWord, wordAt } from '../../core/memory/assembly/arrays';

const LANES: usize = 4;
const MAX_RUN: usize = 64;

/** Turns each class's size into its first place, from `start` on and with the highest class first. Gives the end. */
function placeClasses(classes: usize, start: usize): usize {
  for (let i = MAX_RUN; i > 0; i--) {
    const size = wordAt(classes, i);
    setWord(classes, i, start);
    start += size;
  }
  return start;
}

export function wordsToDoubles(count: usize, words: usize, doubles: usize): void {
  for (let i: usize = 0; i < count; i++) setDouble(doubles, i, <f64>wordAt(words, i));
}

/** Adds each arc's weight to its source's total. */
export function weighSources(arcs: usize, sources: usize, weights: usize, totals: usize): void {
  for (let arc: usize = 0; arc < arcs; arc++) {
    const source = wordAt(sources, arc);
    setDouble(totals, source, doubleAt(totals, source) + doubleAt(weights, arc));
  }
}

// @inline
function setRun(run: usize, vertex: usize, firstArc: usize, length: usize, runVertices: usize, spans: usize): void {
  setWord(runVertices, run, vertex);
  setWord(spans, 2 * run, firstArc);
  setWord(spans, 2 * run + 1, length);
}

/**
 * Cuts the groups `first` up to `last` into runs, and lists those from `firstRun` on, the longest first. Each has its
 * target in `runVertices`, and its first arc and length in `spans`. Empty runs fill the last bundle. Gives their end.
 */
export function listRuns(
  first: usize,
  last: usize,
  firstRun: usize,
  offsets: usize,
  vertices: usize,
  classes: usize,
  runVertices: usize,
  spans: usize,
): usize {
  for (let i: usize = 0; i <= MAX_RUN; i++) setWord(classes, i, 0);
  let fullRuns: usize = 0;
  for (let target = first; target < last; target++) {
    const length = wordAt(offsets, target + 1) - wordAt(offsets, target);
    fullRuns += length / MAX_RUN;
    addToWord(classes, length % MAX_RUN, 1);
  }
  setWord(classes, MAX_RUN, fullRuns);
  let run = placeClasses(classes, firstRun);
  for (let target = first; target < last; target++) {
    const vertex = wordAt(vertices, target);
    const end = wordAt(offsets, target + 1);
    for (let arc = wordAt(offsets, target); arc < end; arc += MAX_RUN) {
      const length = min(MAX_RUN, end - arc);
      setRun(addToWord(classes, length, 1), vertex, arc, length, runVertices, spans);
    }
  }
  for (; run % LANES > 0; run++) setRun(run, wordAt(vertices, first), 0, 0, runVertices, spans);
  return run;
}

/** Sets the number of steps and of arcs that come before each bundle, and then their totals. */
export function measureBundles(bundles: usize, spans: usize, starts: usize, arcsBefore: usize): void {
  let steps: usize = 0;
  let arcs: usize = 0;
  for (let bundle: usize = 0; bundle < bundles; bundle++, spans += 2 * LANES * WORD) {
    setWord(starts, bundle, steps);
    setWord(arcsBefore, bundle, arcs);
    steps += wordAt(spans, 1);
    arcs += wordAt(spans, 1) + wordAt(spans, 3) + wordAt(spans, 5) + wordAt(spans, 7);
  }
  setWord(starts, bundles, steps);
  setWord(arcsBefore, bundles, arcs);
}

/** Writes one step, and gives the address of the next. */
// @inline
function storeStep(isWide: bool, slots: usize, a: u64, b: u64, c: u64, d: u64): usize {
  if (isWide) {
    store<u64>(slots, a | (b << 32));
    store<u64>(slots, c | (d << 32), 8);
    return slots + 16;
  }
  store<u64>(slots, a | (b << 16) | (c << 32) | (d << 48));
  return slots + 8;
}

/** Writes each arc's place to its slot, of four bytes if `isWide` and otherwise two, and 0 to the slots that are left. */
export function fillSlots(bundles: usize, isWide: bool, spans: usize, arcPlaces: usize, slots: usize): void {
  for (let bundle: usize = 0; bundle < bundles; bundle++, spans += 2 * LANES * WORD) {
    const a = arcPlaces + wordAt(spans, 0) * WORD;
    const b = arcPlaces + wordAt(spans, 2) * WORD;
    const c = arcPlaces + wordAt(spans, 4) * WORD;
    const d = arcPlaces + wordAt(spans, 6) * WORD;
    let step: usize = 0;
    for (const shortest = wordAt(spans, 7); step < shortest; step++) {
      slots = storeStep(isWide, slots, wordAt(a, step), wordAt(b, step), wordAt(c, step), wordAt(d, step));
    }
    for (const longest = wordAt(spans, 1); step < longest; step++) {
      const second = step < wordAt(spans, 3) ? wordAt(b, step) : 0;
      const third = step < wordAt(spans, 5) ? wordAt(c, step) : 0;
      slots = storeStep(isWide, slots, wordAt(a, step), second, third, 0);
    }
  }
}

/** Writes each arc's weight to its slot. */
export function fillSlotWeights(runs: usize, spans: usize, starts: usize, weights: usize, slotWeights: usize): void {
  for (let run: usize = 0; run < runs; run++) {
    let slot = wordAt(starts, run / LANES) * LANES + (run % LANES);
    let arc = wordAt(spans, 2 * run);
    for (const last = arc + wordAt(spans, 2 * run + 1); arc < last; arc++, slot += LANES) {
      setDouble(slotWeights, slot, doubleAt(weights, arc));
    }
  }
}
