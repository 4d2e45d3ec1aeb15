import { allocateArray, tableCapacity } from '../../data/columns/scratch.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { Slice } from '../../core/memory/slice.ts';
import type { Attribute } from '../bound.ts';
import { evaluateTyped } from '../compile/evaluate.ts';
import { orderByGroup } from './group.ts';
import { hashRows } from './hash.ts';
import { buildLookup, type Lookup } from './join-lookup.ts';
import type { Rows } from './rows.ts';
import { nullsOf } from './words.ts';
import { withScratch, zeroInts, type Workspace } from './workspace.ts';

export interface JoinKey {
  attribute: Attribute;
  /** Whether null matches null. */
  nullSafe: boolean;
}

/** One side of a join with its rows indexed by the hash of their key. It is built once, and any executor can probe it. */
export interface JoinTable extends Batch {
  /** Open addressing over the distinct hashes. */
  hashes: Slice<'i32'>;
  /** The rows of slot s are `order[offsets[s]]` up to `order[offsets[s + 1]]`. A slot with none is empty. */
  offsets: Slice<'i32'>;
  order: Slice<'i32'>;
  lookup: Lookup | undefined;
}

function hashKeys(space: Workspace, rows: Rows, keys: readonly JoinKey[]): Int32Array {
  return hashRows(
    space,
    evaluateTyped(
      space,
      rows,
      keys.map((key) => key.attribute),
    ),
    rows.count,
  );
}

function dropNullKeys(space: Workspace, rows: Rows, keys: readonly JoinKey[], slots: Int32Array): void {
  for (const { attribute, nullSafe } of keys) {
    const nulls = nullsOf(space, rows.columns[attribute.id].get());
    if (nulls && !nullSafe) for (let row = 0; row < slots.length; row++) if (nulls[row]) slots[row] = -1;
  }
}

export function buildJoinTable(outer: Workspace, rows: Rows, keys: readonly JoinKey[]): JoinTable {
  const batch = rows.toBatch();
  return withScratch(outer, (space) => {
    // A small table can afford to be sparse, which spares probes their mispredicted second steps.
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
    return { ...batch, hashes, offsets, order, lookup: buildLookup(space, rows, keys) };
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
