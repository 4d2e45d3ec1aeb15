import { WORD, doubleAt, setDouble, wordAt } from '../../core/memory/assembly/arrays';

const LANES: usize = 4;

export function fillMirrors(count: usize, vertices: usize, values: usize, mirrors: usize): void {
  for (let place: usize = 0; place < count; place++)
    setDouble(mirrors, place, doubleAt(values, wordAt(vertices, place)));
}

/** The value that a slot names, times the slot's weight if there is one. */
// @inline
export function termOf(isWeighted: bool, values: usize, slot: usize, weight: usize): f64 {
  const value = doubleAt(values, slot);
  return isWeighted ? value * load<f64>(weight) : value;
}

/** Each use gives constants for the two flags, and so gets a loop of its own. */
// @inline
function sumRuns(
  isWide: bool,
  isWeighted: bool,
  first: usize,
  last: usize,
  starts: usize,
  slots: usize,
  weights: usize,
  values: usize,
  sums: usize,
): void {
  const stepBytes = LANES * (isWide ? WORD : 2);
  const zero = doubleAt(values, 0);
  let step = slots + wordAt(starts, first) * stepBytes;
  weights += (wordAt(starts, first) * LANES) << 3;
  for (let bundle = first; bundle < last; bundle++) {
    const end = slots + wordAt(starts, bundle + 1) * stepBytes;
    let a = zero;
    let b = zero;
    let c = zero;
    let d = zero;
    do {
      const low = load<u64>(step);
      const high = isWide ? load<u64>(step, 8) : low >> 32;
      a += termOf(isWeighted, values, isWide ? <usize>low : (<usize>low) & 0xffff, weights);
      b += termOf(isWeighted, values, isWide ? <usize>(low >> 32) : (<usize>low) >> 16, weights + 8);
      c += termOf(isWeighted, values, isWide ? <usize>high : (<usize>high) & 0xffff, weights + 16);
      d += termOf(isWeighted, values, <usize>(isWide ? high >> 32 : low >> 48), weights + 24);
      step += stepBytes;
      if (isWeighted) weights += LANES << 3;
    } while (step < end);
    const out = sums + (bundle << 5);
    store<f64>(out, a);
    store<f64>(out, b, 8);
    store<f64>(out, c, 16);
    store<f64>(out, d, 24);
  }
}

/**
 * Adds up the values that each run's slots name, in the bundles `first` up to `last`. Sums start from the first value,
 * which is the zero of the empty slots. `weights` may be 0, for none.
 */
export function sumBundles(
  first: usize,
  last: usize,
  isWide: bool,
  starts: usize,
  slots: usize,
  weights: usize,
  values: usize,
  sums: usize,
): void {
  if (isWide && weights) sumRuns(true, true, first, last, starts, slots, weights, values, sums);
  else if (isWide) sumRuns(true, false, first, last, starts, slots, weights, values, sums);
  else if (weights) sumRuns(false, true, first, last, starts, slots, weights, values, sums);
  else sumRuns(false, false, first, last, starts, slots, weights, values, sums);
}

/** Adds the sums `start` up to `end` to the totals of their vertices. */
export function addToMasters(start: usize, end: usize, vertices: usize, sums: usize, totals: usize): void {
  for (let local = start; local < end; local++) {
    const vertex = wordAt(vertices, local);
    setDouble(totals, vertex, doubleAt(totals, vertex) + doubleAt(sums, local));
  }
}

export function fillDoubles(array: usize, start: usize, end: usize, value: f64): void {
  for (let index = start; index < end; index++) setDouble(array, index, value);
}
