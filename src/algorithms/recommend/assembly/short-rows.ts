// The normal equations for vectors of 12 floats, which the default rank of 10 has. They take two passes whose sums stay
// in registers, so the vectors are read in place, with no panel. A vector is read in thirds, `near`, `middle` and `far`,
// and the sum `middle2` is that of its entry 2 times its middle third.
import { addColumns, addTo } from './products';
import { gram, rank, ratingCount, targets, vectors, weights } from './row-problem';
import { FLOAT, LANES, lane0, lane1, lane2, lane3, plusProduct } from './vectors';

export const SHORT_ROW: usize = 3 * LANES;
/** Four rows of the matrix. */
const BAND: usize = 4 * SHORT_ROW;
/** Few enough that the second pass finds their vectors in the first-level cache. */
const RATINGS_PER_CHUNK: usize = 256;

/** Each call has constant flags, so that its loop is compiled without the products that it does not need. */
export function addShortRows(matrix: usize, rightSide: usize): void {
  for (let first: usize = 0; first < ratingCount; first += RATINGS_PER_CHUNK) {
    const from = first * FLOAT,
      to = min(first + RATINGS_PER_CHUNK, ratingCount) * FLOAT;
    if (gram) addFirstColumns(matrix, from, to, true);
    else addFirstColumns(matrix, from, to, false);
    if (rank > 10) addLastColumns(matrix, rightSide, from, to, true, true);
    else if (gram) addLastColumns(matrix, rightSide, from, to, true, false);
    else addLastColumns(matrix, rightSide, from, to, false, false);
  }
}

/** The first eight columns of the matrix's upper triangle, over the ratings at the byte offsets `from` up to `to`. */
// @inline
function addFirstColumns(matrix: usize, from: usize, to: usize, isWeighted: bool): void {
  let near0 = f32x4.splat(0),
    near1 = near0,
    near2 = near0,
    near3 = near0;
  let middle0 = near0,
    middle1 = near0,
    middle2 = near0,
    middle3 = near0;
  let middle4 = near0,
    middle5 = near0,
    middle6 = near0,
    middle7 = near0;
  const addresses = vectors,
    scales = weights;
  for (let at = from; at < to; at += FLOAT) {
    const y = load<usize>(addresses + at);
    const near = v128.load(y),
      middle = v128.load(y, LANES);
    let weightedNear = near,
      weightedMiddle = middle;
    if (isWeighted) {
      const weight = v128.load32_splat(scales + at);
      weightedNear = f32x4.mul(near, weight);
      weightedMiddle = f32x4.mul(middle, weight);
    }
    near0 = plusProduct(near0, near, lane0(weightedNear));
    middle0 = plusProduct(middle0, middle, lane0(weightedNear));
    near1 = plusProduct(near1, near, lane1(weightedNear));
    middle1 = plusProduct(middle1, middle, lane1(weightedNear));
    near2 = plusProduct(near2, near, lane2(weightedNear));
    middle2 = plusProduct(middle2, middle, lane2(weightedNear));
    near3 = plusProduct(near3, near, lane3(weightedNear));
    middle3 = plusProduct(middle3, middle, lane3(weightedNear));
    middle4 = plusProduct(middle4, middle, lane0(weightedMiddle));
    middle5 = plusProduct(middle5, middle, lane1(weightedMiddle));
    middle6 = plusProduct(middle6, middle, lane2(weightedMiddle));
    middle7 = plusProduct(middle7, middle, lane3(weightedMiddle));
  }
  addColumns(matrix, near0, near1, near2, near3, SHORT_ROW);
  addColumns(matrix + LANES, middle0, middle1, middle2, middle3, SHORT_ROW);
  addColumns(matrix + BAND + LANES, middle4, middle5, middle6, middle7, SHORT_ROW);
}

/** The right side, and columns 8 and 9, or with `hasFour` 8 to 11. The others are padding. */
// @inline
function addLastColumns(
  matrix: usize,
  rightSide: usize,
  from: usize,
  to: usize,
  isWeighted: bool,
  hasFour: bool,
): void {
  let near8 = f32x4.splat(0),
    near9 = near8,
    near10 = near8,
    near11 = near8;
  let middle8 = near8,
    middle9 = near8,
    middle10 = near8,
    middle11 = near8;
  let far8 = near8,
    far9 = near8,
    far10 = near8,
    far11 = near8;
  let rightNear = near8,
    rightMiddle = near8,
    rightFar = near8;
  const addresses = vectors,
    scales = weights,
    wanted = targets;
  for (let at = from; at < to; at += FLOAT) {
    const y = load<usize>(addresses + at);
    const near = v128.load(y),
      middle = v128.load(y, LANES),
      far = v128.load(y, 2 * LANES);
    const weighted = isWeighted ? f32x4.mul(far, v128.load32_splat(scales + at)) : far;
    near8 = plusProduct(near8, near, lane0(weighted));
    middle8 = plusProduct(middle8, middle, lane0(weighted));
    far8 = plusProduct(far8, far, lane0(weighted));
    near9 = plusProduct(near9, near, lane1(weighted));
    middle9 = plusProduct(middle9, middle, lane1(weighted));
    far9 = plusProduct(far9, far, lane1(weighted));
    if (hasFour) {
      near10 = plusProduct(near10, near, lane2(weighted));
      middle10 = plusProduct(middle10, middle, lane2(weighted));
      far10 = plusProduct(far10, far, lane2(weighted));
      near11 = plusProduct(near11, near, lane3(weighted));
      middle11 = plusProduct(middle11, middle, lane3(weighted));
      far11 = plusProduct(far11, far, lane3(weighted));
    }
    const target = v128.load32_splat(wanted + at);
    rightNear = plusProduct(rightNear, near, target);
    rightMiddle = plusProduct(rightMiddle, middle, target);
    rightFar = plusProduct(rightFar, far, target);
  }
  addTransposed(matrix + 2 * LANES, near8, near9, near10, near11);
  addTransposed(matrix + BAND + 2 * LANES, middle8, middle9, middle10, middle11);
  addColumns(matrix + 2 * BAND + 2 * LANES, far8, far9, far10, far11, SHORT_ROW);
  addTo(rightSide, rightNear);
  addTo(rightSide + LANES, rightMiddle);
  addTo(rightSide + 2 * LANES, rightFar);
}

/** Adds to a tile of four rows, given its four columns. */
// @inline
function addTransposed(tile: usize, a: v128, b: v128, c: v128, d: v128): void {
  const topLeft = v128.shuffle<f32>(a, b, 0, 4, 1, 5),
    topRight = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
  const bottomLeft = v128.shuffle<f32>(a, b, 2, 6, 3, 7),
    bottomRight = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
  addTo(tile, v128.shuffle<f64>(topLeft, topRight, 0, 2));
  addTo(tile + SHORT_ROW, v128.shuffle<f64>(topLeft, topRight, 1, 3));
  addTo(tile + 2 * SHORT_ROW, v128.shuffle<f64>(bottomLeft, bottomRight, 0, 2));
  addTo(tile + 3 * SHORT_ROW, v128.shuffle<f64>(bottomLeft, bottomRight, 1, 3));
}
