import { allocateArray } from '../../data/columns/scratch.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { fitsDirectTable } from './group.ts';
import type { JoinKey } from './join-table.ts';
import type { Rows } from './rows.ts';
import { extentOf, nullsOf } from './words.ts';
import { newInts, type Workspace } from './workspace.ts';

// The commonest join is to a table with one row for each of a run of ids. An array then does the work of a hash table.

export interface Lookup {
  least: number;
  /** The row for each id from `least` on, or -1. */
  rows: Slice<'i32'>;
}

/** The values of a join's key, if it is one column of 32-bit integers in which null matches nothing. */
export function smallKeysOf(
  space: Workspace,
  rows: Rows,
  keys: readonly JoinKey[],
): { ids: Int32Array; nulls?: Uint8Array } | undefined {
  if (keys.length !== 1) return undefined;
  const [{ attribute, nullSafe }] = keys;
  const column = rows.columns[attribute.id].get();
  if (column.encoding !== 'plain' || attribute.type.kind === 'double' || (nullSafe && column.nulls)) return undefined;
  const ids = space.heap.view(column.values);
  return ids instanceof Int32Array ? { ids, nulls: nullsOf(space, column) } : undefined;
}

/** Gives nothing if an id is there twice, or if they lie too far apart. */
export function buildLookup(space: Workspace, built: Rows, keys: readonly JoinKey[]): Lookup | undefined {
  const { ids, nulls } = smallKeysOf(space, built, keys) ?? {};
  if (!ids) return undefined;
  const { least, most } = extentOf(ids);
  if (!fitsDirectTable(most - least, Math.max(ids.length, 2 ** 16))) return undefined;
  const [rowOf, rows] = allocateArray(space, 'i32', most - least + 1);
  rowOf.fill(-1);
  for (let row = 0; row < ids.length; row++) {
    if (nulls?.[row]) continue;
    if (rowOf[ids[row] - least] >= 0) return undefined;
    rowOf[ids[row] - least] = row;
  }
  return { least, rows };
}

/** The built row that matches each probing row, or -1. Gives nothing if the probing keys are not small integers. */
export function lookUp(
  space: Workspace,
  { least, rows }: Lookup,
  probe: Rows,
  keys: readonly JoinKey[],
): Int32Array | undefined {
  const { ids, nulls } = smallKeysOf(space, probe, keys) ?? {};
  if (!ids) return undefined;
  const rowOf = space.heap.view(rows);
  const most = least + rowOf.length - 1;
  const matches = newInts(space, ids.length);
  for (let row = 0; row < ids.length; row++) {
    const id = ids[row];
    matches[row] = id >= least && id <= most ? rowOf[id - least] : -1;
  }
  if (nulls) for (let row = 0; row < ids.length; row++) if (nulls[row]) matches[row] = -1;
  return matches;
}
