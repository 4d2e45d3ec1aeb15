import type { JoinTable } from './join-table.ts';
import type { Workspace } from './workspace.ts';

/** Rows of the two sides that go together, in order of the probing row. */
export interface Pairs {
  probe: Int32Array;
  build: Int32Array;
}

/** Lists the pairs of rows whose keys have the same hash, a piece at a time. */
export class Candidates {
  private readonly offsets: Int32Array;
  private readonly order: Int32Array;
  private row = 0;
  /** How many candidates of `row` were already listed. */
  private listed = 0;

  /** `slots` has each probing row's slot in the table. A row whose slot is set to -1 gets no further candidates. */
  constructor(
    space: Workspace,
    table: JoinTable,
    readonly slots: Int32Array,
  ) {
    this.offsets = space.heap.view(table.offsets);
    this.order = space.heap.view(table.order);
  }

  count(): number {
    const { slots, offsets } = this;
    let total = 0;
    for (let row = 0; row < slots.length; row++)
      if (slots[row] >= 0) total += offsets[slots[row] + 1] - offsets[slots[row]];
    return total;
  }

  /** Fills the arrays from where the last call stopped, with at most `mostPerRow` for a row. Gives the filled part. */
  next({ probe, build }: Pairs, mostPerRow = 2 ** 30): Pairs {
    const { slots, offsets, order } = this;
    let { row, listed } = this;
    let filled = 0;
    for (; row < slots.length; row++, listed = 0) {
      const slot = slots[row];
      if (slot < 0) continue;
      const start = offsets[slot];
      const count = Math.min(offsets[slot + 1] - start, mostPerRow);
      for (; listed < count && filled < probe.length; listed++, filled++) {
        probe[filled] = row;
        build[filled] = order[start + listed];
      }
      if (listed < count) break;
    }
    this.row = row;
    this.listed = listed;
    return { probe: probe.subarray(0, filled), build: build.subarray(0, filled) };
  }

  rewind(): void {
    this.row = this.listed = 0;
  }
}
