import type { Allocator } from '../../../engine/core/memory/heap.ts';
import type { Address } from '../../../engine/core/memory/kernels.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { kernelsOf, strideOf, type Kernels } from '../kernels.ts';

export const QUEUED_ROWS = 4;
/** Above this, four systems outgrow the second-level cache. */
export const MAX_QUEUED_RANK = 128;

/** Solves four rows at once by Cholesky, to the same bits as one at a time. A `RowSolver` sets up and describes them. */
export class RowQueue {
  private readonly kernels: Kernels;
  private readonly scratch: Address;
  private readonly results: Slice<'f64'>;
  private readonly figures: Float64Array;

  constructor(allocator: Allocator, rank: number) {
    this.kernels = kernelsOf(allocator.heap);
    this.scratch = allocator.allocate('f32', this.kernels.queueScratchRows() * strideOf(rank)).offset;
    this.results = allocator.allocate('f64', 2 * QUEUED_ROWS);
    this.figures = allocator.heap.view(this.results);
  }

  /** Takes the row that was described last. */
  put(place: number): void {
    this.kernels.queueRow(place, this.scratch, this.results.offset);
  }

  /** Writes four consecutive solutions at `x`. False means that the rows must be solved singly. */
  solve(x: Address): boolean {
    return this.kernels.solveQueue(x, this.scratch, this.results.offset) === 1;
  }

  objectiveOf(place: number): number {
    return this.figures[2 * place];
  }

  penaltyOf(place: number): number {
    return this.figures[2 * place + 1];
  }
}
