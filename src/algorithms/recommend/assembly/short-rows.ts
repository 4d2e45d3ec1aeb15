// The normal equations for vectors of 12 floats, which the default rank of 10 has. All of a band's sums fit in
// registers, so the vectors are read where they lie, with no panel.
import { addColumns, addTo } from './products';
import { targets, vectors, weights } from './row-problem';
import { FLOAT, LANES, lane0, lane1, lane2, lane3, plusProduct } from './vectors';

export const SHORT_ROW: usize = 3 * LANES;
const BAND: usize = 4 * SHORT_ROW;

/** The first four rows of the matrix, over the ratings at the byte offsets `from` up to `to`. */
export function addFirstBand(matrix: usize, from: usize, to: usize): void {
  let a0 = f32x4.splat(0),
    a1 = a0,
    a2 = a0,
    a3 = a0;
  let b0 = a0,
    b1 = a0,
    b2 = a0,
    b3 = a0;
  let c0 = a0,
    c1 = a0,
    c2 = a0,
    c3 = a0;
  const addresses = vectors,
    scales = weights;
  for (let at = from; at < to; at += FLOAT) {
    const y = load<usize>(addresses + at);
    const a = v128.load(y),
      b = v128.load(y, LANES),
      c = v128.load(y, 2 * LANES);
    const weighted = f32x4.mul(a, v128.load32_splat(scales + at));
    a0 = plusProduct(a0, a, lane0(weighted));
    a1 = plusProduct(a1, a, lane1(weighted));
    a2 = plusProduct(a2, a, lane2(weighted));
    a3 = plusProduct(a3, a, lane3(weighted));
    b0 = plusProduct(b0, b, lane0(weighted));
    b1 = plusProduct(b1, b, lane1(weighted));
    b2 = plusProduct(b2, b, lane2(weighted));
    b3 = plusProduct(b3, b, lane3(weighted));
    c0 = plusProduct(c0, c, lane0(weighted));
    c1 = plusProduct(c1, c, lane1(weighted));
    c2 = plusProduct(c2, c, lane2(weighted));
    c3 = plusProduct(c3, c, lane3(weighted));
  }
  addColumns(matrix, a0, a1, a2, a3, SHORT_ROW);
  addColumns(matrix + LANES, b0, b1, b2, b3, SHORT_ROW);
  addColumns(matrix + 2 * LANES, c0, c1, c2, c3, SHORT_ROW);
}

/** The other eight rows, from their diagonal on, and the right side. */
export function addLastBands(matrix: usize, rightSide: usize, from: usize, to: usize): void {
  let b4 = f32x4.splat(0),
    b5 = b4,
    b6 = b4,
    b7 = b4;
  let c4 = b4,
    c5 = b4,
    c6 = b4,
    c7 = b4;
  let c8 = b4,
    c9 = b4,
    c10 = b4,
    c11 = b4;
  let rightA = b4,
    rightB = b4,
    rightC = b4;
  const addresses = vectors,
    scales = weights,
    wanted = targets;
  for (let at = from; at < to; at += FLOAT) {
    const y = load<usize>(addresses + at);
    const b = v128.load(y, LANES),
      c = v128.load(y, 2 * LANES);
    const weight = v128.load32_splat(scales + at),
      target = v128.load32_splat(wanted + at);
    const weightedB = f32x4.mul(b, weight),
      weightedC = f32x4.mul(c, weight);
    b4 = plusProduct(b4, b, lane0(weightedB));
    b5 = plusProduct(b5, b, lane1(weightedB));
    b6 = plusProduct(b6, b, lane2(weightedB));
    b7 = plusProduct(b7, b, lane3(weightedB));
    c4 = plusProduct(c4, c, lane0(weightedB));
    c5 = plusProduct(c5, c, lane1(weightedB));
    c6 = plusProduct(c6, c, lane2(weightedB));
    c7 = plusProduct(c7, c, lane3(weightedB));
    c8 = plusProduct(c8, c, lane0(weightedC));
    c9 = plusProduct(c9, c, lane1(weightedC));
    c10 = plusProduct(c10, c, lane2(weightedC));
    c11 = plusProduct(c11, c, lane3(weightedC));
    rightA = plusProduct(rightA, v128.load(y), target);
    rightB = plusProduct(rightB, b, target);
    rightC = plusProduct(rightC, c, target);
  }
  addColumns(matrix + BAND + LANES, b4, b5, b6, b7, SHORT_ROW);
  addColumns(matrix + BAND + 2 * LANES, c4, c5, c6, c7, SHORT_ROW);
  addColumns(matrix + 2 * BAND + 2 * LANES, c8, c9, c10, c11, SHORT_ROW);
  addTo(rightSide, rightA);
  addTo(rightSide + LANES, rightB);
  addTo(rightSide + 2 * LANES, rightC);
}
