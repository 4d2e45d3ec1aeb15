import { packColumn, plain } from '../../data/columns/build.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { LONG } from '../../data/columns/data-types.ts';
import { valueReader } from '../../data/columns/read.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { narrowLongs } from '../codegen/column-sinks.ts';
import { addLongs } from '../values/longs.ts';
import type { Groups, TypedColumn } from '../vectors/group.ts';
import { nullsOf } from '../vectors/words.ts';
import type { Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';

type Numbers = Uint8Array | Int32Array | Float32Array | Float64Array;

/** Counts each group's rows in which none of the columns is null. */
function countNonNull(space: Workspace, groups: Groups, columns: Column[]): Slice<'i32'> {
  const flags = columns.flatMap((column) => nullsOf(space, column) ?? []);
  if (flags.length === 0 && groups.sizes) return groups.sizes;
  const { ids } = groups;
  const [counts, slice] = allocateZeros(space, 'i32', groups.count);
  for (let row = 0; row < ids.length; row++) {
    let isNull = 0;
    for (let i = 0; i < flags.length; i++) isNull |= flags[i][row];
    counts[ids[row]] += 1 - isNull;
  }
  return slice;
}

/** Flags the groups that have no value, if there are any. */
function groupsWithoutValue(space: Workspace, groups: Groups, column: Column): Slice<'u8'> | undefined {
  const counts = space.heap.view(countNonNull(space, groups, [column]));
  if (!counts.includes(0)) return undefined;
  const [flags, slice] = allocateArray(space, 'u8', counts.length);
  for (let group = 0; group < counts.length; group++) flags[group] = counts[group] === 0 ? 1 : 0;
  return slice;
}

/** A null row holds 0, so it can be added like any other. */
function addUp(ids: Int32Array, values: Numbers, sums: Float64Array): void {
  if (sums.length > 1) {
    for (let row = 0; row < ids.length; row++) sums[ids[row]] += values[row];
    return;
  }
  let total = 0;
  for (let row = 0; row < values.length; row++) total += values[row];
  sums[0] = total;
}

/** Whether every sum of these integers is exact as a double. */
function staysExact(values: Numbers): boolean {
  if (values instanceof Int32Array && values.length < 2 ** 22) return true;
  let total = 0;
  for (let row = 0; row < values.length; row++) total += Math.abs(values[row]);
  return total <= Number.MAX_SAFE_INTEGER;
}

function sumLargeLongs(space: Workspace, { ids, count }: Groups, column: Column): Column {
  const valueAt = valueReader(space.heap, column, LONG);
  const sums = Array.from({ length: count }, (): Long | null => null);
  for (let row = 0; row < ids.length; row++) {
    const value = valueAt(row) as Long | null;
    if (value !== null) sums[ids[row]] = addLongs(sums[ids[row]] ?? 0, value);
  }
  return packColumn(space, LONG, sums);
}

function sumColumn(space: Workspace, groups: Groups, { column, type }: TypedColumn): Column {
  const values = space.heap.view((column as Encoded<'plain'>).values);
  if (values instanceof BigInt64Array || (type.kind === 'long' && !staysExact(values)))
    return sumLargeLongs(space, groups, column);
  const [sums, slice] = allocateZeros(space, 'f64', groups.count);
  addUp(groups.ids, values, sums);
  return plain(type.kind === 'long' ? narrowLongs(space, slice) : slice, groupsWithoutValue(space, groups, column));
}

export const sum: Aggregator = {
  stateType: (call) => call.attribute.type,
  reduce: (space, groups, [value]) => sumColumn(space, groups, value),
  merge: sumColumn,
};

export const count: Aggregator = {
  stateType: () => LONG,
  reduce: (space, groups, args) =>
    plain(
      countNonNull(
        space,
        groups,
        args.map(({ column }) => column),
      ),
    ),
  merge: (space, groups, states) => ({ ...sumColumn(space, groups, states), nulls: undefined }),
};
