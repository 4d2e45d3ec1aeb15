import { valueReader } from '../../data/columns/read.ts';
import type { Long } from '../../data/columns/values.ts';
import { addLongs } from '../values/longs.ts';
import { comparator } from '../values/ordering.ts';
import type { WindowFrame } from '../syntax/ast.ts';
import type { Rows } from '../vectors/rows.ts';
import { compareRows, type SortWords } from '../vectors/sort-words.ts';
import type { Keys } from './sort.ts';
import { newInts, type Workspace } from '../vectors/workspace.ts';

/** For each row, a run of rows: from `starts[row]` up to `ends[row]`. */
export interface Spans {
  starts: Int32Array;
  ends: Int32Array;
}

/** Sorted rows, with each one's window partition and its peers: the rows of that partition that tie with it. */
export interface WindowLayout {
  rows: Rows;
  orderBy: Keys;
  partitions: Spans;
  peers: Spans;
}

export function runsOfEqualRows(space: Workspace, words: SortWords, count: number): Spans {
  const [starts, ends] = [newInts(space, count), newInts(space, count)];
  for (let row = 0; row < count; row++)
    starts[row] = row > 0 && compareRows(words, row - 1, row) === 0 ? starts[row - 1] : row;
  for (let row = count - 1; row >= 0; row--)
    ends[row] = row + 1 < count && starts[row + 1] === starts[row] ? ends[row + 1] : row + 1;
  return { starts, ends };
}

function rowBounds(space: Workspace, { starts, ends }: Spans, offset: number): Int32Array {
  const bounds = newInts(space, starts.length);
  for (let row = 0; row < bounds.length; row++) bounds[row] = Math.max(starts[row], Math.min(ends[row], row + offset));
  return bounds;
}

/** For each row, the first row whose key is at least its own plus `offset`. With `isEnd`, the key must be greater. */
function rangeBounds(
  space: Workspace,
  { rows, orderBy, partitions }: WindowLayout,
  offset: number,
  isEnd: boolean,
): Int32Array {
  const [{ expression, descending, nullsFirst }] = orderBy;
  const keyAt = valueReader(space.heap, rows.columns[expression.id].get(), expression.type);
  const compare = comparator(expression.type, descending, nullsFirst);
  const step = descending ? -offset : offset;
  const bounds = newInts(space, rows.count);
  for (let row = 0, bound = 0; row < rows.count; row++) {
    const key = keyAt(row) as Long | null;
    const target = key === null ? null : typeof key === 'bigint' ? addLongs(key, step) : key + step;
    bound = Math.max(bound, partitions.starts[row]);
    while (bound < partitions.ends[row] && Math.sign(compare(keyAt(bound), target)) < Number(isEnd)) bound++;
    bounds[row] = bound;
  }
  return bounds;
}

export function framesOf(space: Workspace, layout: WindowLayout, { unit, start, end }: WindowFrame): Spans {
  const { partitions, peers } = layout;
  const boundsAt = (offset: number, isEnd: boolean): Int32Array => {
    if (unit === 'rows' || !Number.isFinite(offset)) return rowBounds(space, partitions, offset + Number(isEnd));
    if (offset === 0) return isEnd ? peers.ends : peers.starts;
    return rangeBounds(space, layout, offset, isEnd);
  };
  return { starts: boundsAt(start, false), ends: boundsAt(end, true) };
}
