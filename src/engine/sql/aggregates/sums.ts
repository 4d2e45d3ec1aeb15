import { packColumn, plain } from '../../columns/build.ts';
import { LONG } from '../../columns/data-types.ts';
import { valueReader } from '../../columns/read.ts';
import { allocateArray, allocateZeros } from '../../columns/scratch.ts';
import type { Column } from '../../columns/types.ts';
import type { Long } from '../../columns/values.ts';
import type { Slice } from '../../memory/slice.ts';
import { narrowLongs } from '../compile/column-sinks.ts';
import { addLongs } from '../functions/longs.ts';
import type { Groups, TypedColumn } from '../kernels/group.ts';
import { nullsOf } from '../kernels/words.ts';
import type { Workspace } from '../kernels/workspace.ts';
import type { Aggregator } from './aggregator.ts';

/** Flags the groups that have no value, if there are any. */
function groupsWithoutValue(
  space: Workspace,
  { ids, count }: Groups,
  nulls: Uint8Array | undefined,
): Slice<'u8'> | undefined {
  const [flags, slice] = allocateArray(space, 'u8', count);
  flags.fill(1);
  let left = count;
  for (let row = 0; row < ids.length && left > 0; row++) {
    if (flags[ids[row]] === 0 || nulls?.[row]) continue;
    flags[ids[row]] = 0;
    left--;
  }
  return left > 0 ? slice : undefined;
}

/** A null row holds 0, so it can be added like any other. */
function addUp(ids: Int32Array, values: ArrayLike<number>, sums: Float64Array): void {
  for (let row = 0; row < ids.length; row++) sums[ids[row]] += values[row];
}

function staysExact(values: ArrayLike<number>): boolean {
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
  const values = column.encoding === 'plain' ? space.heap.view(column.values) : [];
  if (values instanceof BigInt64Array || (type.kind === 'long' && !staysExact(values)))
    return sumLargeLongs(space, groups, column);
  const [sums, slice] = allocateZeros(space, 'f64', groups.count);
  addUp(groups.ids, values, sums);
  return plain(
    type.kind === 'long' ? narrowLongs(space, slice) : slice,
    groupsWithoutValue(space, groups, nullsOf(space, column)),
  );
}

export const sum: Aggregator = {
  stateType: (call) => call.attribute.type,
  reduce: (space, groups, [value]) => sumColumn(space, groups, value),
  merge: sumColumn,
};

/** Counts the rows in which no argument is null. */
export const count: Aggregator = {
  stateType: () => LONG,
  reduce(space, { ids, count: groupCount }, args) {
    const [counts, slice] = allocateZeros(space, 'i32', groupCount);
    const flags = args.flatMap(({ column }) => nullsOf(space, column) ?? []);
    if (flags.length === 0) for (let row = 0; row < ids.length; row++) counts[ids[row]]++;
    else {
      for (let row = 0; row < ids.length; row++) {
        let isNull = 0;
        for (let i = 0; i < flags.length; i++) isNull |= flags[i][row];
        counts[ids[row]] += 1 - isNull;
      }
    }
    return plain(slice);
  },
  merge: (space, groups, states) => ({ ...sumColumn(space, groups, states), nulls: undefined }),
};
