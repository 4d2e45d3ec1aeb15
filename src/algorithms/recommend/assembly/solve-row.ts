import { doubleAt, setDouble } from '../../../engine/core/memory/assembly/arrays';
import { solveCholesky } from './cholesky';
import { improveByConjugateGradient } from './conjugate-gradient';
import { solveFour, systemBytes } from './four-rows';
import { solveNonNegative } from './non-negative';
import { buildNormalEquations } from './normal-equations';
import { PANEL_ROWS } from './products';
import { constant, penalty, rank, rowBytes } from './row-problem';
import { FLOAT, clear, copy, dot } from './vectors';

export const enum Solver {
  Cholesky,
  ConjugateGradient,
  NonNegative,
}

/** How many rows of scratch `solveRow` needs. */
export function scratchRows(): usize {
  return 2 + 2 * (rowBytes / FLOAT) + PANEL_ROWS;
}

/**
 * Solves the described row into `x`, and returns the objective there, or NaN if 32-bit floats were not up to it.
 * `start` is the row's previous solution.
 */
export function solveRow(solver: Solver, x: usize, start: usize, scratch: usize): f64 {
  // Every target is zero, so the minimum is the zero vector, even if the matrix is singular.
  if (constant === 0) {
    clear(x, rowBytes);
    return 0;
  }
  if (solver === Solver.ConjugateGradient) return improveByConjugateGradient(x, start, scratch);
  const rightSide = scratch,
    matrix = rightSide + rowBytes,
    rest = matrix + (rowBytes / FLOAT) * rowBytes;
  buildNormalEquations(matrix, rightSide, rest);
  copy(rest, rightSide, rowBytes);
  const solved =
    solver === Solver.NonNegative
      ? solveNonNegative(x, start, matrix, rightSide, rest, rank, rowBytes)
      : solveCholesky(x, matrix, rest, rank, rowBytes);
  // At the minimum the quadratic term is half the linear one, so the loss comes without a pass over the ratings.
  return solved ? constant - dot(x, rightSide, rowBytes) : NaN;
}

/** The part of the described row's objective that is regularisation. */
export function penaltyAt(x: usize): f32 {
  return penalty * dot(x, x, rowBytes);
}

/** How many rows of scratch a queue of four rows needs: their systems, and room to build or to solve those. */
export function queueScratchRows(): usize {
  return 8 * (rowBytes / FLOAT + 1) + PANEL_ROWS;
}

/** Gives the described row this place in the queue. `results` is as for `solveQueue`. */
export function queueRow(place: usize, scratch: usize, results: usize): void {
  const bytes = systemBytes(rowBytes),
    system = scratch + place * bytes;
  buildNormalEquations(system, system + bytes - rowBytes, scratch + 4 * bytes);
  setDouble(results, 2 * place, constant);
  setDouble(results, 2 * place + 1, penalty);
}

/**
 * Solves the queue by Cholesky into four rows at `x`. `results` gets each one's objective and the penalty's part of it,
 * as doubles. Returns false if 32-bit floats were not up to one of them.
 */
export function solveQueue(x: usize, scratch: usize, results: usize): bool {
  const bytes = systemBytes(rowBytes);
  if (!solveFour(x, scratch, scratch + 4 * bytes, rank, rowBytes)) return false;
  for (let place: usize = 0, row = x; place < 4; place++, row += rowBytes) {
    const rightSide = scratch + (place + 1) * bytes - rowBytes;
    const objective = doubleAt(results, 2 * place) - dot(row, rightSide, rowBytes);
    if (!isFinite(objective)) return false;
    setDouble(results, 2 * place, objective);
    setDouble(results, 2 * place + 1, <f32>doubleAt(results, 2 * place + 1) * dot(row, row, rowBytes));
  }
  return true;
}
