import type { Slice } from '../../core/memory/slice.ts';
import { isFloating } from '../../data/columns/data-types.ts';
import { allocateArray, tableCapacity } from '../../data/columns/scratch.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { Attribute } from '../bound.ts';
import { evaluateTyped } from '../codegen/evaluate.ts';
import { fitsDirectTable, orderByGroup } from '../vectors/numbering.ts';
import { hashRows } from '../vectors/hash.ts';
import type { Rows } from '../vectors/rows.ts';
import { extentOf, nullsOf } from '../vectors/words.ts';
import { newInts, withScratch, zeroInts, type Workspace } from '../vectors/workspace.ts';
import { buildRangeIndex, type JoinRange, type RangeIndex, type RangeSearch } from './range-index.ts';

// The commonest join is on unique, dense integer ids. A lookup array indexed by id then replaces the hash table.

interface Lookup {
  min: number;
  /** The row for each id from `min` on, or -1. */
  rows: Slice<'i32'>;
}

/** The values of a join's key, if it is one column of 32-bit integers in which null matches nothing. */
export function int32KeysOf(
  space: Workspace,
  rows: Rows,
  keys: readonly JoinKey[],
): { ids: Int32Array; nulls?: Uint8Array } | undefined {
  if (keys.length !== 1) return undefined;
  const [{ attribute, nullSafe }] = keys;
  const column = rows.columns[attribute.id].get();
  if (column.encoding !== 'plain' || isFloating(attribute.type) || (nullSafe && column.nulls)) return undefined;
  const ids = space.heap.view(column.values);
  return ids instanceof Int32Array ? { ids, nulls: nullsOf(space, column) } : undefined;
}

/** Gives undefined if an id occurs twice, or if the ids are too sparse. */
function buildLookup(space: Workspace, built: Rows, keys: readonly JoinKey[]): Lookup | undefined {
  const { ids, nulls } = int32KeysOf(space, built, keys) ?? {};
  if (!ids) return undefined;
  const { min, max } = extentOf(space, ids);
  if (!fitsDirectTable(max - min, Math.max(ids.length, 2 ** 16))) return undefined;
  const [rowOf, rows] = allocateArray(space, 'i32', max - min + 1);
  rowOf.fill(-1);
  for (let row = 0; row < ids.length; row++) {
    if (nulls?.[row]) continue;
    if (rowOf[ids[row] - min] >= 0) return undefined;
    rowOf[ids[row] - min] = row;
  }
  return { min, rows };
}

/** The build row that matches each probe row, or -1. Gives undefined if the probe keys are not 32-bit integers. */
export function lookUp(
  space: Workspace,
  { min, rows }: Lookup,
  probe: Rows,
  keys: readonly JoinKey[],
): Int32Array | undefined {
  const { ids, nulls } = int32KeysOf(space, probe, keys) ?? {};
  if (!ids) return undefined;
  const rowOf = space.heap.view(rows);
  const max = min + rowOf.length - 1;
  const matches = newInts(space, ids.length);
  for (let row = 0; row < ids.length; row++) {
    const id = ids[row];
    matches[row] = id >= min && id <= max ? rowOf[id - min] : -1;
  }
  if (nulls) for (let row = 0; row < ids.length; row++) if (nulls[row]) matches[row] = -1;
  return matches;
}

export interface JoinKey {
  attribute: Attribute;
  /** Whether null matches null. */
  nullSafe: boolean;
}

/** The build side of a join, indexed by the hash of its key. It is built once, and any executor can probe it. */
export interface JoinTable extends Batch {
  /** Open addressing over the distinct hashes. */
  hashes: Slice<'i32'>;
  /** The rows of slot s are `order[offsets[s]]` up to `order[offsets[s + 1]]`. A slot with none is empty. */
  offsets: Slice<'i32'>;
  order: Slice<'i32'>;
  lookup: Lookup | undefined;
  range: RangeIndex | undefined;
}

/** Up to this many rows of one key are tried one by one, which costs less than searching them. */
const MAX_UNSEARCHED_ROWS = 16;

function hashKeys(space: Workspace, rows: Rows, keys: readonly JoinKey[]): Int32Array {
  const attributes = keys.map((key) => key.attribute);
  return hashRows(space, evaluateTyped(space, rows, attributes), rows.count);
}

function dropNullKeys(space: Workspace, rows: Rows, keys: readonly JoinKey[], slots: Int32Array): void {
  for (const { attribute, nullSafe } of keys) {
    const nulls = nullsOf(space, rows.columns[attribute.id].get());
    if (nulls && !nullSafe) for (let row = 0; row < slots.length; row++) if (nulls[row]) slots[row] = -1;
  }
}

export function buildJoinTable(outer: Workspace, rows: Rows, keys: readonly JoinKey[], range?: JoinRange): JoinTable {
  const batch = rows.toBatch();
  return withScratch(outer, (space) => {
    // A small table gets a low load factor, so that probes rarely need a second step, which the CPU would mispredict.
    const capacity = tableCapacity(keys.length === 0 ? 1 : Math.max(rows.count, Math.min(4 * rows.count, 2 ** 15)));
    const [hashArray, hashes] = allocateArray(space, 'i32', capacity);
    const [offsetArray, offsets] = allocateArray(space, 'i32', capacity + 1);
    const [orderArray, order] = allocateArray(space, 'i32', rows.count);
    const isTaken = new Uint8Array(offsetArray.buffer, offsetArray.byteOffset, capacity).fill(0);
    const slots = hashKeys(space, rows, keys);
    const dropped = zeroInts(space, rows.count);
    dropNullKeys(space, rows, keys, dropped);
    for (let row = 0; row < slots.length; row++) {
      if (dropped[row] < 0) {
        slots[row] = -1;
        continue;
      }
      let slot = slots[row] & (capacity - 1);
      while (isTaken[slot] && hashArray[slot] !== slots[row]) slot = (slot + 1) & (capacity - 1);
      isTaken[slot] = 1;
      hashArray[slot] = slots[row];
      slots[row] = slot;
    }
    orderByGroup(space, { ids: slots, count: capacity }, offsetArray, orderArray);
    const isSearched = range && offsetArray.some((end, i) => i > 0 && end - offsetArray[i - 1] > MAX_UNSEARCHED_ROWS);
    const index = isSearched ? buildRangeIndex(space, rows, { ids: slots, count: capacity }, range) : undefined;
    return { ...batch, hashes, offsets, order, lookup: buildLookup(space, rows, keys), range: index };
  });
}

/** For each row, the slot of the rows whose key has the same hash, or -1. */
export function findSlots(space: Workspace, table: JoinTable, rows: Rows, keys: readonly JoinKey[]): Int32Array {
  const hashes = space.heap.view(table.hashes);
  const offsets = space.heap.view(table.offsets);
  const mask = hashes.length - 1;
  const slots = hashKeys(space, rows, keys);
  for (let row = 0; row < slots.length; row++) {
    const hash = slots[row];
    let slot = hash & mask;
    while (hashes[slot] !== hash && offsets[slot] !== offsets[slot + 1]) slot = (slot + 1) & mask;
    slots[row] = offsets[slot] === offsets[slot + 1] ? -1 : slot;
  }
  dropNullKeys(space, rows, keys, slots);
  return slots;
}

/** Pairs of a probe row and a build row, ordered by the probe row. */
export interface Pairs {
  probe: Int32Array;
  build: Int32Array;
}

/** Lists the pairs of rows whose keys have the same hash, a chunk at a time. */
export class Candidates {
  private readonly offsets: Int32Array;
  private readonly order: Int32Array;
  private row = 0;
  /** How many candidates of `row` were already listed. */
  private listed = 0;
  /** What the search found for `row`. */
  private found: Int32Array = new Int32Array();

  /** `slots` has each probe row's slot in the table. A row whose slot is set to -1 gets no further candidates. */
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
