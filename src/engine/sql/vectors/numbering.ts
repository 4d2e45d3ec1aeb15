// Makes, combines and renumbers group ids, whatever the types of the keys.
import { defineKernels, type Address } from '../../core/memory/kernels.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { allocateArray, allocateZeros, GrowingArray, tableCapacity } from '../../data/columns/scratch.ts';
import code from './assembly/groups.ts?wasm';
import { extentOf } from './words.ts';
import { newInts, viewAddresses, zeroInts, type Workspace } from './workspace.ts';

const kernelsOf = defineKernels<{
  subtract(count: number, amount: number, ...arrays: Address[]): void;
  appendDigits(count: number, radix: number, ...arrays: Address[]): void;
  widen(count: number, ...arrays: Address[]): void;
  appendWideDigits(count: number, radix: number, ...arrays: Address[]): void;
  numberKeys(start: number, end: number, size: number, mask: number, ...arrays: Address[]): number;
  rehash(size: number, mask: number, ...arrays: Address[]): void;
  countGroups(count: number, groups: number, ...arrays: Address[]): number;
  renumber(count: number, ...arrays: Address[]): number;
  orderByGroup(count: number, groups: number, ...arrays: Address[]): void;
  repeatForElements(count: number, ...arrays: Address[]): void;
}>(code);

/** A group id below `count` for each row. Two rows have the same id exactly if their keys are equal. */
export interface Groups {
  /** In the shared memory. Read-only, since it may be a column's own values. */
  ids: Int32Array;
  count: number;
  /** The number of rows in each group, if it is known. */
  sizes?: Slice<'i32'>;
  /** Set if nothing will read the results of groups that have no row. */
  dropsEmpty?: true;
}

/** Groups that are numbered in order of first appearance, so that none is empty. */
export interface OrderedGroups extends Groups {
  firstRows: Int32Array;
}

const MAX_NARROW_KEYS = 2 ** 31;

/** Half of what 64 bits hold, since a product of doubles is rounded. */
const MAX_WIDE_KEYS = 2 ** 63;

/** A hash table grows between runs of this many rows. */
const ROWS_PER_RUN = 4096;

/** Whether a direct-address table, with a slot for every possible key, costs no more than hashing. */
export function fitsDirectTable(possibleKeys: number, rows: number): boolean {
  return possibleKeys <= Math.max(1024, 4 * rows);
}

/** How many groups all the rows may have, when those `seen` have `count`. */
function expectedGroups(count: number, seen: number, rows: number): number {
  const atThisRate = (count * rows) / seen;
  // Rows that are drawn from g keys repeat about seen² / 2g times.
  const byRepeats = count + seen ** 2 / (2 * (seen - count) + 1);
  return Math.ceil(Math.min(atThisRate, byRepeats));
}

/** Groups pairs of words by hashing. */
export function groupPairs(space: Workspace, pairs: Int32Array): OrderedGroups {
  const kernels = kernelsOf(space.heap);
  const rows = pairs.length / 2;
  const [ids, firstRows] = [newInts(space, rows), newInts(space, rows)];
  const groupKeys = new GrowingArray(space, 'f64', Math.min(rows, 2 * ROWS_PER_RUN));
  let [, slots] = allocateZeros(space, 'i32', tableCapacity(groupKeys.array.length));
  let count = 0;
  for (let start = 0; start < rows; start += ROWS_PER_RUN) {
    const end = Math.min(rows, start + ROWS_PER_RUN);
    if (count + end - start > groupKeys.array.length) {
      groupKeys.reserve(expectedGroups(count, start, rows) + ROWS_PER_RUN);
      space.free(slots);
      [, slots] = allocateZeros(space, 'i32', tableCapacity(Math.min(rows, groupKeys.array.length)));
      kernels.rehash(count, slots.length - 1, slots.offset, groupKeys.slice.offset);
    }
    const [keys, ...outputs] = viewAddresses(pairs, ids, firstRows);
    count = kernels.numberKeys(
      start,
      end,
      count,
      slots.length - 1,
      keys,
      slots.offset,
      groupKeys.slice.offset,
      ...outputs,
    );
  }
  space.free([slots, groupKeys.slice]);
  return { ids, count, firstRows: firstRows.subarray(0, count) };
}

/** Groups integers by their distance from the least. There may be far more ids than rows. */
export function groupByOffset(space: Workspace, values: Int32Array): Groups | undefined {
  const { min, max } = extentOf(space, values);
  if (max - min >= MAX_NARROW_KEYS - 1) return undefined;
  if (min >= 0 && min <= (max - min) / 8 + 1 && fitsDirectTable(max + 1, values.length))
    return { ids: values, count: max + 1 };
  const ids = newInts(space, values.length);
  kernelsOf(space.heap).subtract(ids.length, min, ...viewAddresses(values, ids));
  return { ids, count: max - min + 1 };
}

/** Hashes the rows' ids together with those of as many of the `rest` as fit 64 bits, which it removes. */
function hashTogether(space: Workspace, { ids, count }: Groups, rest: Groups[]): OrderedGroups {
  const kernels = kernelsOf(space.heap);
  const [keys, slice] = allocateArray(space, 'i32', 2 * ids.length);
  kernels.widen(ids.length, ...viewAddresses(ids, keys));
  for (let possibleKeys = count; rest.length > 0 && possibleKeys * rest[0].count <= MAX_WIDE_KEYS;) {
    const next = rest.shift()!;
    possibleKeys *= next.count;
    kernels.appendWideDigits(ids.length, next.count, ...viewAddresses(keys, next.ids));
  }
  const groups = groupPairs(space, keys);
  space.free(slice);
  return groups;
}

/** Packs the ids of the first parts into one, as its digits, while it fits 31 bits. The other parts follow it. */
function packNarrow(space: Workspace, [first, ...rest]: readonly Groups[]): Groups[] {
  let [packed, ids]: [Groups, Int32Array?] = [first];
  while (rest.length > 0 && packed.count * rest[0].count <= MAX_NARROW_KEYS) {
    const next = rest.shift()!;
    ids ??= newInts(space, next.ids.length);
    kernelsOf(space.heap).appendDigits(ids.length, next.count, ...viewAddresses(packed.ids, next.ids, ids));
    packed = { ids, count: packed.count * next.count };
  }
  return [packed, ...rest];
}

/** Groups the rows that agree in all of at least one part. Some ids may be unused, but they fit a direct table. */
export function intersectGroups(space: Workspace, parts: readonly Groups[]): Groups {
  const splitting = parts.filter(({ count }) => count > 1);
  const [first, ...rest] = splitting.length > 0 ? packNarrow(space, splitting) : parts.slice(0, 1);
  const rows = first.ids.length;
  if (rest.length === 0 && fitsDirectTable(first.count, rows)) return first;
  let groups = hashTogether(space, first, rest);
  while (rest.length > 0 && groups.count < rows) groups = hashTogether(space, groups, rest);
  return groups;
}

/** Counts each group's rows, and lists the first row of each non-empty group, in row order. */
export function countGroups(space: Workspace, { ids, count }: Groups): [groups: Groups, firstRows: Int32Array] {
  const [counts, sizes] = allocateZeros(space, 'i32', count);
  const firstRows = newInts(space, Math.min(count, ids.length) + 1);
  const found = kernelsOf(space.heap).countGroups(ids.length, count, ...viewAddresses(ids, counts, firstRows));
  return [{ ids, count, sizes }, firstRows.subarray(0, found)];
}

export function isOrdered(groups: Groups): groups is OrderedGroups {
  return 'firstRows' in groups;
}

export function numberInOrder(space: Workspace, sparse: Groups): OrderedGroups {
  if (isOrdered(sparse)) return sparse;
  const [numbers, ids] = [zeroInts(space, sparse.count), newInts(space, sparse.ids.length)];
  const firstRows = newInts(space, Math.min(sparse.count, ids.length) + 1);
  const count = kernelsOf(space.heap).renumber(ids.length, ...viewAddresses(sparse.ids, numbers, ids, firstRows));
  return { ids, count, firstRows: firstRows.subarray(0, count) };
}

/** A counting sort: group g's rows are `order[offsets[g]]` up to `order[offsets[g + 1]]`. An id of -1 is left out. */
export function orderByGroup(
  space: Workspace,
  { ids, count }: Groups,
  offsets: Int32Array,
  order = newInts(space, ids.length),
): Int32Array {
  kernelsOf(space.heap).orderByGroup(ids.length, count, ...viewAddresses(ids, offsets, order));
  return order.subarray(0, offsets[count]);
}

/** Puts each element of the rows' lists in its row's group. */
export function groupElements(space: Workspace, { ids, count }: Groups, offsets: Int32Array): Groups {
  const elementIds = newInts(space, offsets[ids.length] - offsets[0]);
  kernelsOf(space.heap).repeatForElements(ids.length, ...viewAddresses(ids, offsets, elementIds));
  return { ids: elementIds, count };
}
