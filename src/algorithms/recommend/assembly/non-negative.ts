import { solveCholesky } from './cholesky';
import { LANES, clear, dot, floatAt, setFloat } from './vectors';

/**
 * How many rounds may fail to reduce the number of infeasible variables before pivoting falls back to one at a time.
 */
const MAX_BLOCK_RETRIES = 3;

/** A gradient within rounding error of zero must not free a variable, or the pivoting could cycle. */
const SLOPE_TOLERANCE: f32 = 1e-6;

/**
 * Minimises xᵀ `matrix` x / 2 - `rightSide`ᵀ x over x ≥ 0, exactly, by block principal pivoting (Júdice and Pires,
 * 1994): guess which variables are free, solve for them with the rest at zero, and swap those that were guessed wrong.
 * The first guess is the positive entries of `start`. `scratch` has room for `rank` + 2 rows.
 */
export function solveNonNegative(
  x: usize,
  start: usize,
  matrix: usize,
  rightSide: usize,
  scratch: usize,
  rank: usize,
  rowBytes: usize,
): bool {
  const isFree = scratch,
    freeRightSide = scratch + rowBytes,
    freeMatrix = scratch + 2 * rowBytes;
  mirrorUpperTriangle(matrix, rank, rowBytes);
  clear(isFree, rowBytes);
  for (let k: usize = 0; k < rank; k++) setFloat(isFree, k, floatAt(start, k) > 0 ? 1 : 0);
  let minInfeasible = rank + 1,
    retriesLeft = MAX_BLOCK_RETRIES;
  for (let round: usize = 0; round < 10 * rank + 10; round++) {
    keepFree(freeRightSide, rightSide, isFree, rowBytes);
    for (let k: usize = 0; k < rank; k++) {
      const row = freeMatrix + k * rowBytes;
      if (floatAt(isFree, k) > 0) keepFree(row, matrix + k * rowBytes, isFree, rowBytes);
      else {
        clear(row, rowBytes);
        setFloat(row, k, 1);
      }
    }
    if (!solveCholesky(x, freeMatrix, freeRightSide, rank, rowBytes)) return false;

    let infeasible: usize = 0;
    for (let k: usize = 0; k < rank; k++) {
      if (isInfeasible(k, x, isFree, matrix, rightSide, rowBytes)) infeasible++;
    }
    if (infeasible === 0) return true;
    retriesLeft = infeasible < minInfeasible ? MAX_BLOCK_RETRIES : retriesLeft - 1;
    minInfeasible = min(infeasible, minInfeasible);
    for (let k = rank; k-- > 0;) {
      if (!isInfeasible(k, x, isFree, matrix, rightSide, rowBytes)) continue;
      setFloat(isFree, k, 1 - floatAt(isFree, k));
      if (retriesLeft < 0) break;
    }
  }
  return false;
}

/** A free variable that went negative, or one held at zero that would lower the objective by growing. */
function isInfeasible(k: usize, x: usize, isFree: usize, matrix: usize, rightSide: usize, rowBytes: usize): bool {
  if (floatAt(isFree, k) > 0) return floatAt(x, k) < 0;
  const linearTerm = floatAt(rightSide, k);
  return linearTerm - dot(matrix + k * rowBytes, x, rowBytes) > SLOPE_TOLERANCE * abs(linearTerm);
}

// @inline
function keepFree(target: usize, source: usize, isFree: usize, rowBytes: usize): void {
  for (let at: usize = 0; at < rowBytes; at += LANES) {
    v128.store(target + at, v128.and(v128.load(source + at), f32x4.gt(v128.load(isFree + at), f32x4.splat(0))));
  }
}

function mirrorUpperTriangle(matrix: usize, rank: usize, rowBytes: usize): void {
  for (let i: usize = 1; i < rank; i++) {
    for (let j: usize = 0; j < i; j++) setFloat(matrix + i * rowBytes, j, floatAt(matrix + j * rowBytes, i));
  }
}
