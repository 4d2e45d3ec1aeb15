import type { Slice } from '../../core/memory/slice.ts';
import { sequentialSlice } from '../../data/columns/copying.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch } from '../../data/columns/types.ts';
import { orderByGroup } from '../vectors/numbering.ts';
import type { Rows } from '../vectors/rows.ts';
import { withScratch, type Workspace } from '../vectors/workspace.ts';
import { indexKeys, type JoinKey, type KeyIndex } from './join-keys.ts';
import { buildRangeIndex, type JoinRange, type RangeIndex, type RangeSearch } from './range-index.ts';

/** The build side of a join, indexed by its key. It is built once, and any executor can probe it. */
export interface JoinTable extends Batch {
  index: KeyIndex;
  hasRepeats: boolean;
  /** The rows of the key whose first row is r are `order[offsets[r]]` up to `order[offsets[r + 1]]`. */
  offsets: Slice<'i32'>;
  order: Slice<'i32'>;
  range: RangeIndex | undefined;
}

/** Up to this many rows of one key are tried one by one, which costs less than searching them. */
const MAX_UNSEARCHED_ROWS = 16;

export function buildJoinTable(outer: Workspace, rows: Rows, keys: readonly JoinKey[], range?: JoinRange): JoinTable {
  const batch = rows.toBatch();
  return withScratch(outer, (space) => {
    const { index, firstRows, hasRepeats } = indexKeys(space, rows, keys);
    if (!hasRepeats) {
      const identity = sequentialSlice(space, rows.count + 1);
      return { ...batch, index, hasRepeats, offsets: identity, order: identity, range: undefined };
    }
    const groups = { ids: firstRows, count: rows.count };
    const [offsetArray, offsets] = allocateArray(space, 'i32', rows.count + 1);
    const [orderArray, order] = allocateArray(space, 'i32', rows.count);
    orderByGroup(space, groups, offsetArray, orderArray);
    const isSearched = range && offsetArray.some((end, i) => i > 0 && end - offsetArray[i - 1] > MAX_UNSEARCHED_ROWS);
    const rangeIndex = isSearched ? buildRangeIndex(space, rows, groups, range) : undefined;
    return { ...batch, index, hasRepeats, offsets, order, range: rangeIndex };
  });
}

/** Pairs of a probe row and a build row, ordered by the probe row. */
export interface Pairs {
  probe: Int32Array;
  build: Int32Array;
}

/** Lists the pairs of rows whose keys may be equal, a chunk at a time. */
export class Candidates {
  private readonly offsets: Int32Array;
  private readonly order: Int32Array;
  private row = 0;
  /** How many candidates of `row` were already listed. */
  private listed = 0;
  /** What the search found for `row`. */
  private found: Int32Array = new Int32Array();

  /** `slots` has each probe row's slot: the first build row with its key. A row whose slot is set to -1 gets no further candidates. */
  constructor(
    space: Workspace,
    table: JoinTable,
    readonly slots: Int32Array,
    private readonly search?: RangeSearch,
  ) {
    this.offsets = space.heap.view(table.offsets);
    this.order = space.heap.view(table.order);
  }

  /** With a search, there may be fewer. */
  count(): number {
    const { slots, offsets } = this;
    let total = 0;
    for (let row = 0; row < slots.length; row++)
      if (slots[row] >= 0) total += offsets[slots[row] + 1] - offsets[slots[row]];
    return total;
  }

  /** Fills the arrays from where the last call stopped, with at most `maxPerRow` for a row. Gives the filled part. */
  next({ probe, build }: Pairs, maxPerRow = 2 ** 30): Pairs {
    const { slots, offsets, search } = this;
    let { row, listed } = this;
    let filled = 0;
    for (; row < slots.length; row++, listed = 0) {
      const slot = slots[row];
      if (slot < 0) continue;
      let { order } = this;
      let start = offsets[slot];
      let count = Math.min(offsets[slot + 1] - start, maxPerRow);
      if (search && offsets[slot + 1] - start > MAX_UNSEARCHED_ROWS) {
        if (listed === 0) this.found = search(row, slot, maxPerRow).sort();
        [order, start, count] = [this.found, 0, this.found.length];
      }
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
