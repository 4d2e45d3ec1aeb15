import { WORD, doubleAt, setDouble, wordAt } from '../../core/memory/assembly/arrays';

const STEP_BYTES: usize = 4 * WORD;

/** Copies the value of each of `count` vertices to its place among the mirrors. */
export function fillMirrors(count: usize, vertices: usize, places: usize, values: usize, mirrors: usize): void {
  for (let i: usize = 0; i < count; i++) setDouble(mirrors, wordAt(places, i), doubleAt(values, wordAt(vertices, i)));
}

/** The values that two neighbouring slots name. */
// @inline
function pairAt(values: usize, slots: u64): v128 {
  const first = v128.load_zero<f64>(values + ((<usize>slots) << 3));
  return v128.load_lane<f64>(values + ((<usize>(slots >> 32)) << 3), first, 1);
}

/** Adds up the values that each run's slots name, in the bundles `first` up to `last`. */
export function sumBundles(first: usize, last: usize, starts: usize, slots: usize, values: usize, sums: usize): void {
  let step = slots + wordAt(starts, first) * STEP_BYTES;
  for (let bundle = first; bundle < last; bundle++) {
    const end = slots + wordAt(starts, bundle + 1) * STEP_BYTES;
    let a: f64 = 0;
    let b: f64 = 0;
    let c: f64 = 0;
    let d: f64 = 0;
    do {
      const low = load<u64>(step);
      const high = load<u64>(step, 8);
      a += doubleAt(values, <usize>low);
      b += doubleAt(values, <usize>(low >> 32));
      c += doubleAt(values, <usize>high);
      d += doubleAt(values, <usize>(high >> 32));
      step += STEP_BYTES;
    } while (step < end);
    const out = sums + (bundle << 5);
    store<f64>(out, a);
    store<f64>(out, b, 8);
    store<f64>(out, c, 16);
    store<f64>(out, d, 24);
  }
}

export function sumWeightedBundles(
  first: usize,
  last: usize,
  starts: usize,
  slots: usize,
  values: usize,
  sums: usize,
  weights: usize,
): void {
  for (let bundle = first, step = wordAt(starts, first); bundle < last; bundle++) {
    let low = f64x2.splat(0);
    let high = f64x2.splat(0);
    for (const end = wordAt(starts, bundle + 1); step < end; step++) {
      const stepSlots = slots + step * STEP_BYTES;
      const stepWeights = weights + (step << 5);
      low = f64x2.add(low, f64x2.mul(v128.load(stepWeights), pairAt(values, load<u64>(stepSlots))));
      high = f64x2.add(high, f64x2.mul(v128.load(stepWeights, 16), pairAt(values, load<u64>(stepSlots, 8))));
    }
    v128.store(sums + (bundle << 5), low);
    v128.store(sums + (bundle << 5), high, 16);
  }
}

/** Adds the sums `start` up to `end` to the totals of their vertices. */
export function addToMasters(start: usize, end: usize, vertices: usize, sums: usize, totals: usize): void {
  for (let local = start; local < end; local++) {
    const vertex = wordAt(vertices, local);
    setDouble(totals, vertex, doubleAt(totals, vertex) + doubleAt(sums, local));
  }
}

export function clearDoubles(array: usize, start: usize, end: usize): void {
  for (let index = start; index < end; index++) setDouble(array, index, 0);
}
