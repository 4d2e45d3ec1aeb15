// Which rows each row of a window sees.
import type { Slice } from '../../core/memory/slice.ts';
import { decimalOf, MAX_PRECISION } from '../../data/columns/data-types.ts';
import { parseDecimal } from '../../data/columns/decimals.ts';
import { valueReader } from '../../data/columns/read.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import type { WindowFrame } from '../syntax/ast.ts';
import { timeMover } from '../values/date-arithmetic.ts';
import { addUnscaled } from '../values/decimal-arithmetic.ts';
import type { AnsiInterval } from '../values/intervals.ts';
import { comparator } from '../values/ordering.ts';
import type { Rows } from '../vectors/rows.ts';
import { sortingKernels } from '../vectors/sorting/kernels.ts';
import { newInts, type Workspace } from '../vectors/workspace.ts';
import type { Keys } from './sort.ts';

/** For each row, a run of rows: from `starts[row]` up to `ends[row]`. Neither bound ever moves back. */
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

/** Each row's run of ties, given the breaks of a `RowOrder`. */
export function spansBetween(space: Workspace, breaks: Slice<'u8'>, count: number): Spans {
  const [starts, ends] = [newInts(space, count), newInts(space, count)];
  sortingKernels(space.heap).findStarts(count, breaks.offset, starts.byteOffset);
  sortingKernels(space.heap).findEnds(count, breaks.offset, ends.byteOffset);
  return { starts, ends };
}

function rowBounds(space: Workspace, { starts, ends }: Spans, offset: number): Int32Array {
  if (Math.abs(offset) >= starts.length) return offset < 0 ? starts : ends;
  const bounds = newInts(space, starts.length);
  for (let row = 0; row < bounds.length; row++) bounds[row] = Math.max(starts[row], Math.min(ends[row], row + offset));
  return bounds;
}

/** Adds a frame's distance to a key. As in Spark, the distance is first cast to the key's type. */
function keyMover(type: DataType, distance: number): (key: Long) => Long {
  if (type.kind === 'float') return (key) => Math.fround((key as number) + Math.fround(distance));
  if (type.kind === 'double') return (key) => (key as number) + distance;
  const step =
    type.kind === 'decimal' ? parseDecimal(String(distance), decimalOf(MAX_PRECISION, type.scale)) : distance;
  return (key) => (step === undefined ? distance * Infinity : addUnscaled(key, step));
}

/** For each row, the first row whose key is at least its own plus `offset`. With `isEnd`, the key must be greater. */
function rangeBounds(
  space: Workspace,
  { rows, orderBy, partitions }: WindowLayout,
  offset: number,
  isEnd: boolean,
  interval: AnsiInterval | undefined,
): Int32Array {
  const [{ expression, descending, nullsFirst }] = orderBy;
  const keyAt = valueReader(space.heap, rows.columns[expression.id].get(), expression.type);
  const compare = comparator(expression.type, descending, nullsFirst);
  const step = descending ? -offset : offset;
  const moved = interval ? timeMover(expression.type, interval, step) : keyMover(expression.type, step);
  const bounds = newInts(space, rows.count);
  for (let row = 0, bound = 0; row < rows.count; row++) {
    const key = keyAt(row) as Long | null;
    const target = key === null ? null : moved(key);
    bound = Math.max(bound, partitions.starts[row]);
    while (bound < partitions.ends[row] && Math.sign(compare(keyAt(bound), target)) < Number(isEnd)) bound++;
    bounds[row] = bound;
  }
  return bounds;
}

export function framesOf(space: Workspace, layout: WindowLayout, { unit, start, end, interval }: WindowFrame): Spans {
  const { partitions, peers } = layout;
  const boundsAt = (offset: number, isEnd: boolean): Int32Array => {
    if (unit === 'rows' || !Number.isFinite(offset)) return rowBounds(space, partitions, offset + Number(isEnd));
    if (offset === 0) return isEnd ? peers.ends : peers.starts;
    return rangeBounds(space, layout, offset, isEnd, interval);
  };
  return { starts: boundsAt(start, false), ends: boundsAt(end, true) };
}
