// Lays a partition's arcs out in bundles, which edges/bundles.ts describes. `classes` is scratch space for a counting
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

/** 1 for up to three arcs, and one more for each factor of four. */
// @inline
function busynessOf(arcs: usize): usize {
  return (33 - clz<u32>((<u32>arcs) | 1)) >> 1;
}

/** Orders the sources `first` up to `last` by their `counts` of arcs, the busiest first, and sets each one's place. */
export function orderSources(first: usize, last: usize, counts: usize, classes: usize, places: usize): void {
  for (let i: usize = 0; i <= MAX_RUN; i++) setWord(classes, i, 0);
  for (let source = first; source < last; source++) addToWord(classes, busynessOf(wordAt(counts, source)), 1);
  placeClasses(classes, first);
  for (let source = first; source < last; source++) {
    setWord(places, source, addToWord(classes, busynessOf(wordAt(counts, source)), 1));
  }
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

/** Writes the place of each arc's source to its slot, and the place `padding` to the slots that are left. */
export function fillSlots(
  bundles: usize,
  padding: usize,
  spans: usize,
  sources: usize,
  places: usize,
  slots: usize,
): void {
  for (let bundle: usize = 0; bundle < bundles; bundle++, spans += 2 * LANES * WORD) {
    const a = sources + wordAt(spans, 0) * WORD;
    const b = sources + wordAt(spans, 2) * WORD;
    const c = sources + wordAt(spans, 4) * WORD;
    const d = sources + wordAt(spans, 6) * WORD;
    let step: usize = 0;
    for (const shortest = wordAt(spans, 7); step < shortest; step++, slots += LANES * WORD) {
      const first = wordAt(places, wordAt(a, step));
      const second = wordAt(places, wordAt(b, step));
      const third = wordAt(places, wordAt(c, step));
      const fourth = wordAt(places, wordAt(d, step));
      store<u64>(slots, (<u64>first) | ((<u64>second) << 32));
      store<u64>(slots, (<u64>third) | ((<u64>fourth) << 32), 8);
    }
    for (const longest = wordAt(spans, 1); step < longest; step++) {
      for (let lane: usize = 0; lane < LANES; lane++, slots += WORD) {
        const isEmpty = step >= wordAt(spans, 2 * lane + 1);
        store<u32>(slots, isEmpty ? padding : wordAt(places, wordAt(sources, wordAt(spans, 2 * lane) + step)));
      }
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
