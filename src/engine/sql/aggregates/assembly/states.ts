// Adds each row's value to the state of its group. `nulls` is 0 where no row is null.
import { addToWord, doubleAt, setDouble, wordAt } from '../../../core/memory/assembly/arrays';

// @inline
function isNull(nulls: usize, row: usize): bool {
  return nulls !== 0 && load<bool>(nulls + row);
}

export function countValues(rows: usize, ids: usize, nulls: usize, counts: usize): void {
  if (nulls === 0) for (let row: usize = 0; row < rows; row++) addToWord(counts, wordAt(ids, row), 1);
  else for (let row: usize = 0; row < rows; row++) addToWord(counts, wordAt(ids, row), 1 - load<u8>(nulls + row));
}

// @inline
function addToSum(sums: usize, id: usize, value: f64): void {
  setDouble(sums, id, doubleAt(sums, id) + value);
}

/** A null row holds 0, so it can be added like any other. */
function sum<T>(rows: usize, groups: usize, ids: usize, values: usize, sums: usize): void {
  if (groups === 1) {
    let total: f64 = 0;
    for (let row: usize = 0; row < rows; row++) total += load<T>(values + row * sizeof<T>()) as f64;
    setDouble(sums, 0, total);
    return;
  }
  // The loop's own upkeep is a fifth of the work, unless it takes several rows at a time.
  for (; rows >= 4; rows -= 4, ids += 16, values += 4 * sizeof<T>()) {
    addToSum(sums, load<u32>(ids), load<T>(values) as f64);
    addToSum(sums, load<u32>(ids, 4), load<T>(values, sizeof<T>()) as f64);
    addToSum(sums, load<u32>(ids, 8), load<T>(values, 2 * sizeof<T>()) as f64);
    addToSum(sums, load<u32>(ids, 12), load<T>(values, 3 * sizeof<T>()) as f64);
  }
  for (let row: usize = 0; row < rows; row++)
    addToSum(sums, wordAt(ids, row), load<T>(values + row * sizeof<T>()) as f64);
}

export function sumInts(rows: usize, groups: usize, ids: usize, values: usize, sums: usize): void {
  sum<i32>(rows, groups, ids, values, sums);
}

export function sumFloats(rows: usize, groups: usize, ids: usize, values: usize, sums: usize): void {
  sum<f32>(rows, groups, ids, values, sums);
}

export function sumDoubles(rows: usize, groups: usize, ids: usize, values: usize, sums: usize): void {
  sum<f64>(rows, groups, ids, values, sums);
}

export function sumMagnitudes(rows: usize, values: usize): f64 {
  let total: f64 = 0;
  for (let row: usize = 0; row < rows; row++) total += abs(doubleAt(values, row));
  return total;
}

/** Gives whether a sum overflowed on the way. */
export function sumLongs(rows: usize, ids: usize, values: usize, sums: usize): bool {
  let overflows: i64 = 0;
  for (let row: usize = 0; row < rows; row++) {
    const at = sums + (wordAt(ids, row) << 3);
    const before = load<i64>(at);
    const value = load<i64>(values + (row << 3));
    const after = before + value;
    overflows |= (before ^ after) & (value ^ after);
    store<i64>(at, after);
  }
  return overflows < 0;
}

/** In Spark's order NaN is the greatest, and the zeros tie. The last of the rows that tie wins. */
function keepExtremes<T>(rows: usize, isMax: bool, ids: usize, values: usize, nulls: usize, extremes: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    if (isNull(nulls, row)) continue;
    const at = extremes + wordAt(ids, row) * sizeof<T>();
    // Lanes are compared without a branch, which would often be mispredicted in small groups.
    const value = v128.load_splat<T>(values + row * sizeof<T>());
    const best = v128.load_splat<T>(at);
    const wins = isMax
      ? v128.or(v128.ge<T>(value, best), v128.ne<T>(value, value))
      : v128.or(v128.le<T>(value, best), v128.ne<T>(best, best));
    v128.store_lane<T>(at, v128.bitselect(value, best, wins), 0);
  }
}

export function extremeInts(rows: usize, isMax: bool, ids: usize, values: usize, nulls: usize, extremes: usize): void {
  keepExtremes<i32>(rows, isMax, ids, values, nulls, extremes);
}

export function extremeLongs(rows: usize, isMax: bool, ids: usize, values: usize, nulls: usize, extremes: usize): void {
  keepExtremes<i64>(rows, isMax, ids, values, nulls, extremes);
}

export function extremeDoubles(
  rows: usize,
  isMax: bool,
  ids: usize,
  values: usize,
  nulls: usize,
  extremes: usize,
): void {
  keepExtremes<f64>(rows, isMax, ids, values, nulls, extremes);
}

const MOMENTS_BYTES: usize = 48;

/** Must give the same bits as `addMoments` in ../moments.ts does for one row. A pair of lanes holds x and y. */
export function addRowsToMoments(
  rows: usize,
  ids: usize,
  xs: usize,
  ys: usize,
  nullXs: usize,
  nullYs: usize,
  states: usize,
): void {
  for (let row: usize = 0; row < rows; row++) {
    if (isNull(nullXs, row) || isNull(nullYs, row)) continue;
    const state = states + wordAt(ids, row) * MOMENTS_BYTES;
    const total = load<f64>(state) + 1;
    const y = doubleAt(ys, row);
    const before = v128.load(state, 8);
    const deltas = f64x2.sub(f64x2(doubleAt(xs, row), y), before);
    const steps = f64x2.div(deltas, f64x2.splat(total));
    const means = f64x2.add(before, steps);
    store<f64>(state, total);
    v128.store(state, means, 8);
    v128.store(state, f64x2.add(v128.load(state, 24), f64x2.mul(deltas, f64x2.sub(deltas, steps))), 24);
    const product = f64x2.extract_lane(deltas, 0) * (y - f64x2.extract_lane(means, 1));
    store<f64>(state, load<f64>(state, 40) + product, 40);
  }
}
