import { FLOAT, LANES, addScaled, clear, dot, floatAt, setFloat } from './vectors';

/** A pivot below this fraction of its original diagonal entry has lost too many of a float's seven digits. */
export const MIN_PIVOT_SHARE: f32 = 1e-4;

/**
 * Solves `matrix` x = `rightSide` by Cholesky's method without square roots (L D Lᵀ), reading the upper triangle and
 * overwriting both. Returns false if the system is singular as far as 32-bit floats can tell.
 */
export function solveCholesky(x: usize, matrix: usize, rightSide: usize, rank: usize, rowBytes: usize): bool {
  // Until the back substitution, `x` holds the diagonal as it began.
  for (let k: usize = 0; k < rank; k++) setFloat(x, k, floatAt(matrix + k * rowBytes, k));
  for (let k: usize = 0; k < rank; k++) {
    const pivotRow = matrix + k * rowBytes;
    const pivot = floatAt(pivotRow, k);
    if (!(pivot > MIN_PIVOT_SHARE * floatAt(x, k))) return false;
    const scale: f32 = -1 / pivot;
    for (let i = k + 1; i < rank; i++) {
      const multiple = floatAt(pivotRow, i) * scale;
      const from = diagonalLanes(i);
      addScaled(matrix + i * rowBytes + from, multiple, pivotRow + from, rowBytes - from);
      setFloat(rightSide, i, floatAt(rightSide, i) + multiple * floatAt(rightSide, k));
    }
  }
  clear(x, rowBytes);
  for (let k = rank; k-- > 0;) {
    const row = matrix + k * rowBytes,
      from = diagonalLanes(k);
    setFloat(x, k, (floatAt(rightSide, k) - dot(row + from, x + from, rowBytes - from)) / floatAt(row, k));
  }
  return true;
}

/** Where the four floats that include the diagonal begin in a row. */
// @inline
export function diagonalLanes(row: usize): usize {
  return (row * FLOAT) & ~(LANES - 1);
}
