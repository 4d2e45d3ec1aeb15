// The normal equations for vectors of 12 floats, which the default rank of 10 has. All of a band's sums fit in
// registers, so the vectors are read in place, with no panel. A band is four rows of the matrix. A vector
// is read in thirds, `near`, `middle` and `far`, and the sum `far2` is the last third of the matrix's row 2.
import { addColumns, addTo } from './products';
import { targets, vectors, weights } from './row-problem';
import { FLOAT, LANES, lane0, lane1, lane2, lane3, plusProduct } from './vectors';

export const SHORT_ROW: usize = 3 * LANES;
const BAND: usize = 4 * SHORT_ROW;

/** The first four rows of the matrix, over the ratings at the byte offsets `from` up to `to`. */
export function addFirstBand(matrix: usize, from: usize, to: usize): void {
  let near0 = f32x4.splat(0),
    near1 = near0,
    near2 = near0,
    near3 = near0;
  let middle0 = near0,
    middle1 = near0,
    middle2 = near0,
    middle3 = near0;
  let far0 = near0,
    far1 = near0,
    far2 = near0,
    far3 = near0;
  const addresses = vectors,
    scales = weights;
  for (let at = from; at < to; at += FLOAT) {
    const y = load<usize>(addresses + at);
    const near = v128.load(y),
      middle = v128.load(y, LANES),
      far = v128.load(y, 2 * LANES);
    const weighted = f32x4.mul(near, v128.load32_splat(scales + at));
    near0 = plusProduct(near0, near, lane0(weighted));
    near1 = plusProduct(near1, near, lane1(weighted));
    near2 = plusProduct(near2, near, lane2(weighted));
    near3 = plusProduct(near3, near, lane3(weighted));
    middle0 = plusProduct(middle0, middle, lane0(weighted));
    middle1 = plusProduct(middle1, middle, lane1(weighted));
    middle2 = plusProduct(middle2, middle, lane2(weighted));
    middle3 = plusProduct(middle3, middle, lane3(weighted));
    far0 = plusProduct(far0, far, lane0(weighted));
    far1 = plusProduct(far1, far, lane1(weighted));
    far2 = plusProduct(far2, far, lane2(weighted));
    far3 = plusProduct(far3, far, lane3(weighted));
  }
  addColumns(matrix, near0, near1, near2, near3, SHORT_ROW);
  addColumns(matrix + LANES, middle0, middle1, middle2, middle3, SHORT_ROW);
  addColumns(matrix + 2 * LANES, far0, far1, far2, far3, SHORT_ROW);
}

/** The other eight rows, from their diagonal on, and the right side. */
export function addLastBands(matrix: usize, rightSide: usize, from: usize, to: usize): void {
  let middle4 = f32x4.splat(0),
    middle5 = middle4,
    middle6 = middle4,
    middle7 = middle4;
  let far4 = middle4,
    far5 = middle4,
    far6 = middle4,
    far7 = middle4;
  let far8 = middle4,
    far9 = middle4,
    far10 = middle4,
    far11 = middle4;
  let rightNear = middle4,
    rightMiddle = middle4,
    rightFar = middle4;
  const addresses = vectors,
    scales = weights,
    wanted = targets;
  for (let at = from; at < to; at += FLOAT) {
    const y = load<usize>(addresses + at);
    const middle = v128.load(y, LANES),
      far = v128.load(y, 2 * LANES);
    const weight = v128.load32_splat(scales + at),
      target = v128.load32_splat(wanted + at);
    const weightedMiddle = f32x4.mul(middle, weight),
      weightedFar = f32x4.mul(far, weight);
    middle4 = plusProduct(middle4, middle, lane0(weightedMiddle));
    middle5 = plusProduct(middle5, middle, lane1(weightedMiddle));
    middle6 = plusProduct(middle6, middle, lane2(weightedMiddle));
    middle7 = plusProduct(middle7, middle, lane3(weightedMiddle));
    far4 = plusProduct(far4, far, lane0(weightedMiddle));
    far5 = plusProduct(far5, far, lane1(weightedMiddle));
    far6 = plusProduct(far6, far, lane2(weightedMiddle));
    far7 = plusProduct(far7, far, lane3(weightedMiddle));
    far8 = plusProduct(far8, far, lane0(weightedFar));
    far9 = plusProduct(far9, far, lane1(weightedFar));
    far10 = plusProduct(far10, far, lane2(weightedFar));
    far11 = plusProduct(far11, far, lane3(weightedFar));
    rightNear = plusProduct(rightNear, v128.load(y), target);
    rightMiddle = plusProduct(rightMiddle, middle, target);
    rightFar = plusProduct(rightFar, far, target);
  }
  addColumns(matrix + BAND + LANES, middle4, middle5, middle6, middle7, SHORT_ROW);
  addColumns(matrix + BAND + 2 * LANES, far4, far5, far6, far7, SHORT_ROW);
  addColumns(matrix + 2 * BAND + 2 * LANES, far8, far9, far10, far11, SHORT_ROW);
  addTo(rightSide, rightNear);
  addTo(rightSide + LANES, rightMiddle);
  addTo(rightSide + 2 * LANES, rightFar);
}
