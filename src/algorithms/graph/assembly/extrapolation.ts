// `x0` to `x5` are six successive iterates, and a change is the difference between one and the next.
import { doubleAt, setDouble } from '../../../engine/core/memory/assembly/arrays';

const CHANGES: usize = 5;

// @inline
function addProduct(sum: v128, a: v128, factor: f64): v128 {
  return f64x2.add(sum, f64x2.mul(a, f64x2.splat(factor)));
}

/** Sets the lower triangle of `products`, a 5 by 5 matrix, to the changes' dot products over `start` up to `end`. */
export function multiplyChanges(
  start: usize,
  end: usize,
  x0: usize,
  x1: usize,
  x2: usize,
  x3: usize,
  x4: usize,
  x5: usize,
  products: usize,
): void {
  // Each row's first two products, and its next two.
  let left0 = f64x2.splat(0);
  let left1 = left0;
  let left2 = left0;
  let left3 = left0;
  let left4 = left0;
  let right2 = left0;
  let right3 = left0;
  let right4 = left0;
  let corner: f64 = 0;
  for (let i = start; i < end; i++) {
    const change0 = doubleAt(x1, i) - doubleAt(x0, i);
    const change1 = doubleAt(x2, i) - doubleAt(x1, i);
    const change2 = doubleAt(x3, i) - doubleAt(x2, i);
    const change3 = doubleAt(x4, i) - doubleAt(x3, i);
    const change4 = doubleAt(x5, i) - doubleAt(x4, i);
    const left = f64x2(change0, change1);
    const right = f64x2(change2, change3);
    left0 = addProduct(left0, left, change0);
    left1 = addProduct(left1, left, change1);
    left2 = addProduct(left2, left, change2);
    left3 = addProduct(left3, left, change3);
    left4 = addProduct(left4, left, change4);
    right2 = addProduct(right2, right, change2);
    right3 = addProduct(right3, right, change3);
    right4 = addProduct(right4, right, change4);
    corner += change4 * change4;
  }
  const row = CHANGES << 3;
  v128.store(products, left0);
  v128.store(products + row, left1);
  v128.store(products + 2 * row, left2);
  v128.store(products + 3 * row, left3);
  v128.store(products + 4 * row, left4);
  v128.store(products + 2 * row, right2, 16);
  v128.store(products + 3 * row, right3, 16);
  v128.store(products + 4 * row, right4, 16);
  store<f64>(products + 4 * row, corner, 32);
}

/**
 * Sets `blend` to the mean of `x1` to `x5` under five `weights`, or to 0 where that is negative. `totals` receives the
 * L1 norm of the same mean of the changes, and then the sum of `blend`.
 */
export function blendIterates(
  start: usize,
  end: usize,
  x0: usize,
  x1: usize,
  x2: usize,
  x3: usize,
  x4: usize,
  x5: usize,
  weights: usize,
  blend: usize,
  totals: usize,
): void {
  const w0 = doubleAt(weights, 0);
  const w1 = doubleAt(weights, 1);
  const w2 = doubleAt(weights, 2);
  const w3 = doubleAt(weights, 3);
  const w4 = doubleAt(weights, 4);
  let change: f64 = 0;
  let total: f64 = 0;
  for (let i = start; i < end; i++) {
    const a = doubleAt(x1, i);
    const b = doubleAt(x2, i);
    const c = doubleAt(x3, i);
    const d = doubleAt(x4, i);
    const before = w0 * doubleAt(x0, i) + w1 * a + (w2 * b + w3 * c) + w4 * d;
    const after = w0 * a + w1 * b + (w2 * c + w3 * d) + w4 * doubleAt(x5, i);
    change += abs(after - before);
    total += max<f64>(after, 0);
    setDouble(blend, i, max<f64>(after, 0));
  }
  setDouble(totals, 0, change);
  setDouble(totals, 1, total);
}
