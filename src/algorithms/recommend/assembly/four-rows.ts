// Cholesky's method on four rows' systems at once, one in each lane. A small system alone is a chain of steps that wait
// for each other. Each lane does the arithmetic of cholesky.ts in the same order, and so gets the same bits.
//
// A system is a matrix, followed by its right side as one more row. In the interleaved one, each entry is four floats.
import { MIN_PIVOT_SHARE, diagonalLanes } from './cholesky';
import { FLOAT, LANES, clear, plusProduct } from './vectors';

/** Transposes four vectors that lie `fromStep` bytes apart into four that lie `toStep` apart. */
// @inline
function transpose(to: usize, toStep: usize, from: usize, fromStep: usize): void {
  const a = v128.load(from),
    b = v128.load(from + fromStep),
    c = v128.load(from + 2 * fromStep),
    d = v128.load(from + 3 * fromStep);
  const topLeft = v128.shuffle<f32>(a, b, 0, 4, 1, 5),
    topRight = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
  const bottomLeft = v128.shuffle<f32>(a, b, 2, 6, 3, 7),
    bottomRight = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
  v128.store(to, v128.shuffle<f64>(topLeft, topRight, 0, 2));
  v128.store(to + toStep, v128.shuffle<f64>(topLeft, topRight, 1, 3));
  v128.store(to + 2 * toStep, v128.shuffle<f64>(bottomLeft, bottomRight, 0, 2));
  v128.store(to + 3 * toStep, v128.shuffle<f64>(bottomLeft, bottomRight, 1, 3));
}

// @inline
export function systemBytes(rowBytes: usize): usize {
  return (rowBytes / FLOAT + 1) * rowBytes;
}

// @inline
function entryAt(row: usize, index: usize): v128 {
  return v128.load(row + index * LANES);
}

/**
 * Solves four consecutive systems into four consecutive rows at `x`, and leaves them as they are. `scratch` has room for
 * four more, and eight rows. Returns false if any is singular as far as 32-bit floats can tell.
 */
export function solveFour(x: usize, systems: usize, scratch: usize, rank: usize, rowBytes: usize): bool {
  const bytes = systemBytes(rowBytes),
    rightSideAt = bytes - rowBytes;
  for (let i: usize = 0; i < rank; i++) {
    for (let at = i * rowBytes + diagonalLanes(i); at < (i + 1) * rowBytes; at += LANES)
      transpose(scratch + 4 * at, LANES, systems + at, bytes);
  }
  for (let at = rightSideAt; at < bytes; at += LANES) transpose(scratch + 4 * at, LANES, systems + at, bytes);
  const rightSide = scratch + 4 * rightSideAt,
    spare = scratch + 4 * bytes;
  if (!eliminate(scratch, rightSide, spare, rank, 4 * rowBytes)) return false;
  substitute(spare, scratch, rightSide, rank, 4 * rowBytes);
  for (let at: usize = 0; at < rowBytes; at += LANES) transpose(x + at, rowBytes, spare + 4 * at, LANES);
  return true;
}

/** Row by row, adds the multiples of the rows above that clear its columns. `scratch` has room for two rows. */
// @inline
function eliminate(matrix: usize, rightSide: usize, scratch: usize, rank: usize, rowBytes: usize): bool {
  const scales = scratch,
    multiples = scratch + rowBytes;
  for (let i: usize = 0, row = matrix; i < rank; i++, row += rowBytes) {
    const minPivot = f32x4.mul(f32x4.splat(MIN_PIVOT_SHARE), entryAt(row, i));
    let right = entryAt(rightSide, i);
    for (let k: usize = 0, above = matrix; k < i; k++, above += rowBytes) {
      const multiple = f32x4.mul(entryAt(above, i), entryAt(scales, k));
      v128.store(multiples + k * LANES, multiple);
      right = plusProduct(right, multiple, entryAt(rightSide, k));
    }
    v128.store(rightSide + i * LANES, right);
    for (let at = diagonalLanes(i) * 4; at < rowBytes; at += 4 * LANES)
      addMultiples(row + at, matrix + at, multiples, rowBytes);
    const pivot = entryAt(row, i);
    if (!i32x4.all_true(f32x4.gt(pivot, minPivot))) return false;
    v128.store(scales + i * LANES, f32x4.div(f32x4.splat(-1), pivot));
  }
  return true;
}

/** Adds to the four entries at `target` those above them, from `top` down, each row times its multiple. */
// @inline
function addMultiples(target: usize, top: usize, multiples: usize, rowBytes: usize): void {
  let a = v128.load(target),
    b = v128.load(target, LANES),
    c = v128.load(target, 2 * LANES),
    d = v128.load(target, 3 * LANES);
  for (let above = top, next = multiples; above < target; above += rowBytes, next += LANES) {
    const multiple = v128.load(next);
    a = plusProduct(a, multiple, v128.load(above));
    b = plusProduct(b, multiple, v128.load(above, LANES));
    c = plusProduct(c, multiple, v128.load(above, 2 * LANES));
    d = plusProduct(d, multiple, v128.load(above, 3 * LANES));
  }
  v128.store(target, a);
  v128.store(target, b, LANES);
  v128.store(target, c, 2 * LANES);
  v128.store(target, d, 3 * LANES);
}

// @inline
function substitute(x: usize, matrix: usize, rightSide: usize, rank: usize, rowBytes: usize): void {
  clear(x, rowBytes);
  for (let k = rank; k-- > 0;) {
    const row = matrix + k * rowBytes;
    let a = f32x4.splat(0),
      b = a,
      c = a,
      d = a;
    for (let at = diagonalLanes(k) * 4; at < rowBytes; at += 4 * LANES) {
      a = plusProduct(a, v128.load(row + at), v128.load(x + at));
      b = plusProduct(b, v128.load(row + at, LANES), v128.load(x + at, LANES));
      c = plusProduct(c, v128.load(row + at, 2 * LANES), v128.load(x + at, 2 * LANES));
      d = plusProduct(d, v128.load(row + at, 3 * LANES), v128.load(x + at, 3 * LANES));
    }
    const known = f32x4.add(f32x4.add(a, b), f32x4.add(c, d));
    v128.store(x + k * LANES, f32x4.div(f32x4.sub(entryAt(rightSide, k), known), entryAt(row, k)));
  }
}
