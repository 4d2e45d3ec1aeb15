import { mix32 } from '../../core/common/murmur.ts';
import type { Slice } from '../../core/memory/slice.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { elementType, fieldsOf } from '../../data/columns/data-types.ts';
import { DictionaryBuilder, RunsView } from '../../data/columns/dictionary.ts';
import { sliceColumn } from '../../data/columns/gather.ts';
import { allocateZeros, tableCapacity } from '../../data/columns/scratch.ts';
import { storageType } from '../../data/columns/storage.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import { extentOf, nullsOf, wordPairsOf, int32ValuesOf } from './words.ts';
import { newInts, zeroInts, type Workspace } from './workspace.ts';

/** A group id below `count` for each row. Two rows have the same id exactly if their keys are equal. */
export interface Groups {
  /** Read-only, since it may be a column's own values. */
  ids: Int32Array;
  count: number;
  /** The number of rows in each group, if it is known. */
  sizes?: Slice<'i32'>;
}

export interface TypedColumn {
  column: Column;
  type: DataType;
}

/** The fields of a column that is stored as a struct. */
export function fieldColumns({ column, type }: TypedColumn): TypedColumn[] {
  const { fields } = column as Encoded<'struct'>;
  return fieldsOf(storageType(type)).map((field, i) => ({ column: fields[i], type: field.type }));
}

/** Whether a direct-address table, with a slot for every possible key, costs no more than hashing. */
export function fitsDirectTable(possibleKeys: number, rows: number): boolean {
  return possibleKeys <= Math.max(1024, 4 * rows);
}

/** Groups pairs of words by open addressing. A slot holds 1 plus the first row that had its pair. */
function groupPairs(space: Workspace, pairs: Int32Array): Groups {
  const rows = pairs.length / 2;
  const ids = newInts(space, rows);
  let slots = zeroInts(space, tableCapacity(Math.min(rows, 4096)));
  let count = 0;
  const slotOf = (row: number): number => {
    const low = pairs[2 * row];
    const high = pairs[2 * row + 1];
    const mask = slots.length - 1;
    let slot = mix32(low ^ mix32(high)) & mask;
    while (slots[slot] !== 0 && (pairs[2 * slots[slot] - 2] !== low || pairs[2 * slots[slot] - 1] !== high))
      slot = (slot + 1) & mask;
    return slot;
  };
  for (let row = 0; row < rows; row++) {
    const slot = slotOf(row);
    if (slots[slot] !== 0) {
      ids[row] = ids[slots[slot] - 1];
      continue;
    }
    slots[slot] = row + 1;
    ids[row] = count++;
    if (2 * count <= slots.length) continue;
    const old = slots;
    slots = zeroInts(space, Math.min(8 * old.length, tableCapacity(rows)));
    for (let i = 0; i < old.length; i++) if (old[i] !== 0) slots[slotOf(old[i] - 1)] = old[i];
  }
  return { ids, count };
}

function groupByOffset(space: Workspace, values: Int32Array): Groups | undefined {
  const { min, max } = extentOf(values);
  if (min >= 0 && max <= 2 * (max - min) + 16 && fitsDirectTable(max, values.length))
    return { ids: values, count: max + 1 };
  if (!fitsDirectTable(max - min, values.length)) return undefined;
  const ids = newInts(space, values.length);
  for (let i = 0; i < values.length; i++) ids[i] = values[i] - min;
  return { ids, count: max - min + 1 };
}

function groupRuns(
  space: Workspace,
  bytes: Uint8Array,
  offsets: Int32Array,
  startOf: (offset: number) => number,
): Groups {
  const builder = new DictionaryBuilder(space);
  const ids = newInts(space, offsets.length - 1);
  for (let i = 0; i < ids.length; i++) ids[i] = builder.addBytes(bytes, startOf(offsets[i]), startOf(offsets[i + 1]));
  return { ids, count: builder.size };
}

/** The elements that a list column's rows use, and where they start among all its elements. */
export function usedElements(
  space: Workspace,
  column: Encoded<'list'>,
): { offsets: Int32Array; first: number; length: number; elements: Column } {
  const offsets = space.heap.view(column.offsets);
  const [first, end] = [offsets[0], offsets[offsets.length - 1]];
  return { offsets, first, length: end - first, elements: sliceColumn(column.elements, first, end) };
}

function groupStrings(space: Workspace, column: Encoded<'dictionary'>): Groups {
  const entries = new RunsView(space.heap, column.dictionary);
  const codes = space.heap.view(column.codes);
  if (entries.size > 0 && entries.size <= codes.length / 8) {
    const { count } = groupRuns(space, entries.bytes, entries.offsets, (offset) => offset);
    // The dictionary has no duplicate entry, so its codes can serve as group ids.
    if (count === entries.size) return { ids: codes, count };
  }
  const builder = new DictionaryBuilder(space);
  const ids = newInts(space, codes.length);
  builder.addCoded(entries, codes, ids);
  return { ids, count: builder.size };
}

function groupValues(space: Workspace, { column, type }: TypedColumn, rows: number): Groups {
  switch (column.encoding) {
    case 'plain': {
      const integers = int32ValuesOf(space, column, type);
      return (integers && groupByOffset(space, integers)) ?? groupPairs(space, wordPairsOf(space, column, type));
    }
    case 'dictionary':
      return groupStrings(space, column);
    case 'struct':
      return groupSparsely(space, fieldColumns({ column, type }), rows);
    case 'list': {
      const { offsets, first, length, elements } = usedElements(space, column);
      const { ids } = groupColumn(space, { column: elements, type: elementType(type) }, length);
      return groupRuns(
        space,
        new Uint8Array(ids.buffer, ids.byteOffset, ids.byteLength),
        offsets,
        (offset) => 4 * (offset - first),
      );
    }
    case 'serialized': {
      const { bytes, offsets } = new RunsView(space.heap, column.values);
      return groupRuns(space, bytes, offsets, (offset) => offset);
    }
  }
}

/** Groups rows by one column. Some group ids may be unused. */
export function groupColumn(space: Workspace, key: TypedColumn, rows: number): Groups {
  const { ids, count } = groupValues(space, key, rows);
  const nulls = nullsOf(space, key.column);
  if (!nulls) return { ids, count };
  const withNulls = newInts(space, rows);
  for (let i = 0; i < rows; i++) withNulls[i] = nulls[i] ? count : ids[i];
  return { ids: withNulls, count: count + 1 };
}

/** Splits the groups of `a` by those of `b`. */
export function splitGroups(space: Workspace, a: Groups, b: Groups): Groups {
  const { ids } = b;
  if (a.count === 1) return b;
  if (fitsDirectTable(a.count * b.count, ids.length)) {
    const combined = newInts(space, ids.length);
    for (let i = 0; i < ids.length; i++) combined[i] = a.ids[i] * b.count + ids[i];
    return { ids: combined, count: a.count * b.count };
  }
  const pairs = newInts(space, 2 * ids.length);
  for (let i = 0; i < ids.length; i++) {
    pairs[2 * i] = a.ids[i];
    pairs[2 * i + 1] = ids[i];
  }
  return groupPairs(space, pairs);
}

export function groupSparsely(space: Workspace, keys: readonly TypedColumn[], rows: number): Groups {
  if (keys.length === 0) return { ids: zeroInts(space, rows), count: 1 };
  return keys.map((key) => groupColumn(space, key, rows)).reduce((a, b) => splitGroups(space, a, b));
}

/** Counts each group's rows, and lists the first row of each non-empty group, in row order. */
export function countGroups(space: Workspace, { ids, count }: Groups): Groups & { firstRows: Int32Array } {
  const [counts, sizes] = allocateZeros(space, 'i32', count);
  const firstRows = newInts(space, Math.min(count, ids.length));
  let found = 0;
  for (let row = 0; row < ids.length; row++) if (counts[ids[row]]++ === 0) firstRows[found++] = row;
  return { ids, count, sizes, firstRows: firstRows.subarray(0, found) };
}

/** Renumbers groups in order of first appearance, so that none is empty. */
export function numberInOrder(space: Workspace, sparse: Groups): Groups & { firstRows: Int32Array } {
  const numbers = zeroInts(space, sparse.count);
  const ids = newInts(space, sparse.ids.length);
  const firstRows = newInts(space, Math.min(sparse.count, ids.length));
  let count = 0;
  for (let row = 0; row < ids.length; row++) {
    const id = sparse.ids[row];
    if (numbers[id] === 0) {
      firstRows[count] = row;
      numbers[id] = ++count;
    }
    ids[row] = numbers[id] - 1;
  }
  return { ids, count, firstRows: firstRows.subarray(0, count) };
}

/** A counting sort: group g's rows are `order[offsets[g]]` up to `order[offsets[g + 1]]`. An id of -1 is left out. */
export function orderByGroup(
  space: Workspace,
  { ids, count }: Groups,
  offsets: Int32Array,
  order = newInts(space, ids.length),
): Int32Array {
  offsets.fill(0);
  for (let row = 0; row < ids.length; row++) if (ids[row] >= 0) offsets[ids[row]]++;
  for (let group = 1; group <= count; group++) offsets[group] += offsets[group - 1];
  for (let row = ids.length - 1; row >= 0; row--) if (ids[row] >= 0) order[--offsets[ids[row]]] = row;
  return order.subarray(0, offsets[count]);
}
