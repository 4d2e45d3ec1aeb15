import { wordAt } from '../../../engine/core/memory/assembly/arrays';
import { constant, gram, penalty, ratingCount, rowBytes, targets, vectors, weights } from './row-problem';
import { addFour, addScaled, copy, dot, dotFour, FLOAT, plusProduct, setScaled, sumLanes } from './vectors';

/** Three steps suffice, since each solve starts from the previous iteration's (Takács, Pilászy and Tikk, 2011). */
const STEPS = 3;

/** The solver stops when the squared residual falls to this fraction, below which it is only rounding error. */
const MIN_RESIDUAL_SHARE: f32 = 1e-12;

/**
 * Moves from `start` towards the described row's solution without ever forming its matrix, so a rating costs O(rank)
 * and not O(rank²). Returns the objective at `x`. `scratch` has room for three rows.
 */
export function improveByConjugateGradient(x: usize, start: usize, scratch: usize): f64 {
  const bytes = rowBytes;
  const residual = scratch,
    direction = scratch + bytes,
    product = scratch + 2 * bytes;
  copy(x, start, bytes);
  const explained = multiply(product, x, true);
  setScaled(residual, -1, product, bytes);
  copy(direction, residual, bytes);
  let objective = constant - explained + dot(x, product, bytes);
  let residualSquare = dot(residual, residual, bytes);
  const minSquare = MIN_RESIDUAL_SHARE * residualSquare;
  for (let step = 1; residualSquare > minSquare; step++) {
    // The last step needs no new residual, which spares half of its pass over the ratings.
    const isLast = step === STEPS;
    if (!isLast) multiply(product, direction, false);
    const curvature = isLast ? curvatureAlong(direction, product) : dot(direction, product, bytes);
    if (!isFinite(curvature)) return NaN;
    if (curvature <= 0) break;
    const stepSize = residualSquare / curvature;
    addScaled(x, stepSize, direction, bytes);
    objective -= <f64>stepSize * residualSquare;
    if (isLast) break;
    addScaled(residual, -stepSize, product, bytes);
    const nextSquare = dot(residual, residual, bytes);
    setScaled(direction, nextSquare / residualSquare, direction, bytes);
    addScaled(direction, 1, residual, bytes);
    residualSquare = nextSquare;
  }
  return isFinite(residualSquare) ? objective : NaN;
}

/**
 * product = matrix × vector, optionally minus the right side. Returns the dot product of `vector` and what was
 * subtracted.
 */
function multiply(product: usize, vector: usize, subtractsRightSide: bool): f32 {
  const bytes = rowBytes;
  multiplyWithoutRatings(product, vector);
  let explained = f32x4.splat(0);
  for (let i: usize = 0; i < ratingCount; i += 4) {
    const a = wordAt(vectors, i),
      b = wordAt(vectors, i + 1),
      c = wordAt(vectors, i + 2),
      d = wordAt(vectors, i + 3);
    const predictions = dotFour(vector, a, b, c, d, bytes);
    let scales = f32x4.mul(predictions, v128.load(weights + i * FLOAT));
    if (subtractsRightSide) {
      const wanted = v128.load(targets + i * FLOAT);
      explained = plusProduct(explained, predictions, wanted);
      scales = f32x4.sub(scales, wanted);
    }
    addFour(product, scales, a, b, c, d, bytes);
  }
  return sumLanes(explained);
}

/** vectorᵀ × matrix × vector */
function curvatureAlong(vector: usize, scratch: usize): f32 {
  const bytes = rowBytes;
  multiplyWithoutRatings(scratch, vector);
  let sums = f32x4.splat(0);
  for (let i: usize = 0; i < ratingCount; i += 4) {
    const products = dotFour(
      vector,
      wordAt(vectors, i),
      wordAt(vectors, i + 1),
      wordAt(vectors, i + 2),
      wordAt(vectors, i + 3),
      bytes,
    );
    sums = plusProduct(sums, f32x4.mul(products, products), v128.load(weights + i * FLOAT));
  }
  return sumLanes(sums) + dot(vector, scratch, bytes);
}

function multiplyWithoutRatings(product: usize, vector: usize): void {
  const bytes = rowBytes;
  setScaled(product, penalty, vector, bytes);
  if (gram) {
    for (let at: usize = 0, row = gram; at < bytes; at += 4 * FLOAT, row += 4 * bytes) {
      addFour(product, v128.load(vector + at), row, row + bytes, row + 2 * bytes, row + 3 * bytes, bytes);
    }
  }
}
