// Inverts a symmetric positive definite matrix by the sweep operator (Goodnight, 1979), a band of tiles at a time.
// Sweeping band k, with P the inverse of its diagonal tile, gives
//
//   A[k][k] = -P      A[k][j] = P A[k][j]      A[i][j] -= A[i][k] P A[k][j]
//
// It keeps the matrix symmetric, so half the tiles suffice, and sweeping every band leaves minus the inverse.
import type { Procedure } from '../../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../../engine/core/memory/slice.ts';
import type { Range } from '../../../../engine/data/columns/partitioning.ts';
import { allocateArray } from '../../../../engine/data/columns/scratch.ts';
import { FLOAT_BYTES, kernelsOf } from '../../kernels.ts';
import { NumericalError } from '../../numerical-error.ts';
import { taskRanges } from '../task-ranges.ts';
import { copyTile, assignBands, TILE, TILE_AREA, TILE_ROW_BYTES, tileOf, type TiledMatrix } from './tiles.ts';

const PIVOT_TILES_PER_TASK = 16;

interface Sweep {
  matrix: TiledMatrix;
  next: TiledMatrix;
  pivot: number;
  /** For each column j: A[k][j], and -P A[k][j]. In column k the latter is -P. */
  pivotBand: Slice<'f32'>;
  multipliers: Slice<'f32'>;
}

/** Returns minus the inverse, and frees `matrix` or reuses it. It takes side³ / 2 multiplications. */
export async function negativeInverse(procedure: Procedure, matrix: TiledMatrix): Promise<TiledMatrix> {
  const { bands } = matrix;
  let next = { bands, entries: procedure.allocate('f32', matrix.entries.length) };
  const pivotBand = procedure.allocate('f32', bands * TILE_AREA);
  const multipliers = procedure.allocate('f32', bands * TILE_AREA);
  for (let pivot = 0; pivot < bands; pivot++) {
    const shared = { matrix, next, pivot, pivotBand, multipliers };
    await procedure.stage({
      name: 'Invert: pivot',
      task: pivotTask,
      shared,
      partitions: taskRanges(bands, PIVOT_TILES_PER_TASK),
    });
    await procedure.stage({ name: 'Invert: sweep', task: sweepTask, shared, partitions: assignBands(bands) });
    [matrix, next] = [next, matrix];
  }
  procedure.free([next, pivotBand, multipliers]);
  return matrix;
}

function tileAt(band: Slice<'f32'>, column: number): Slice<'f32'> {
  return subslice(band, column * TILE_AREA, (column + 1) * TILE_AREA);
}

/** The same sweeps within one tile, an entry at a time and in doubles. */
function negativeInverseOfTile(task: TaskContext, tile: Slice<'f32'>): Slice<'f32'> {
  const swept = Float64Array.from(task.heap.view(tile));
  const pivotRow = new Float64Array(TILE);
  for (let k = 0; k < TILE; k++) {
    for (let j = 0; j < TILE; j++) pivotRow[j] = swept[Math.min(j, k) * TILE + Math.max(j, k)];
    const pivot = pivotRow[k];
    if (!(pivot > 0)) {
      throw new NumericalError(
        'EASE met a singular system, as when two items have just the same users. Raise regParam.',
      );
    }
    for (let i = 0; i < TILE; i++) {
      const multiple = pivotRow[i] / pivot;
      for (let j = i; j < TILE; j++) swept[i * TILE + j] -= multiple * pivotRow[j];
    }
    for (let j = 0; j < TILE; j++) swept[Math.min(j, k) * TILE + Math.max(j, k)] = (j === k ? -1 : pivotRow[j]) / pivot;
  }
  const [entries, result] = allocateArray(task, 'f32', TILE_AREA);
  for (let i = 0; i < TILE; i++)
    for (let j = i; j < TILE; j++) entries[i * TILE + j] = entries[j * TILE + i] = swept[i * TILE + j];
  return result;
}

const pivotTask = defineTask('ease.pivot', (task, { matrix, pivot, pivotBand, multipliers }: Sweep, columns: Range) => {
  const { heap } = task;
  const inverse = negativeInverseOfTile(task, tileOf(matrix, pivot, pivot));
  for (let column = columns.start; column < columns.end; column++) {
    const [tile, multiplier] = [tileAt(pivotBand, column), tileAt(multipliers, column)];
    if (column === pivot) {
      heap.view(multiplier).set(heap.view(inverse));
      continue;
    }
    const stored = tileOf(matrix, Math.min(pivot, column), Math.max(pivot, column));
    copyTile(heap.view(tile), heap.view(stored), 1, column < pivot);
    heap.clear(multiplier);
    kernelsOf(heap).addProduct(multiplier.offset, inverse.offset, tile.offset, TILE, TILE_ROW_BYTES, false);
  }
});

const sweepTask = defineTask(
  'ease.sweep',
  (task, { matrix, next, pivot, pivotBand, multipliers }: Sweep, bands: number[]) => {
    const { heap } = task;
    const kernels = kernelsOf(heap);
    for (const band of bands) {
      task.checkCancelled();
      const multiplier = tileAt(multipliers, band);
      for (let column = band; column < matrix.bands; column++) {
        const target = tileOf(next, band, column);
        if (band === pivot)
          copyTile(heap.view(target), heap.view(tileAt(multipliers, column)), column === pivot ? 1 : -1, false);
        else if (column === pivot) copyTile(heap.view(target), heap.view(multiplier), -1, true);
        else {
          kernels.copy(target.offset, tileOf(matrix, band, column).offset, TILE_AREA * FLOAT_BYTES);
          kernels.addProduct(
            target.offset,
            multiplier.offset,
            tileAt(pivotBand, column).offset,
            TILE,
            TILE_ROW_BYTES,
            false,
          );
        }
      }
    }
  },
);
