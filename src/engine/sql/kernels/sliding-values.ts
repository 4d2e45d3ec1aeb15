// Aggregates that depend on all the values in a frame. Each keeps an index of them, which rows enter and leave.
import { plain } from '../../data/columns/build.ts';
import { gather } from '../../data/columns/gather.ts';
import { valueReader } from '../../data/columns/read.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import { percentileOf } from '../aggregates/percentile.ts';
import { ChunkedColumn } from '../codegen/column-sinks.ts';
import type { AggregateCall } from '../logical.ts';
import { groupColumn, type TypedColumn } from '../vectors/group.ts';
import { numberInOrder } from '../vectors/numbering.ts';
import { compareRows, valueWords } from '../vectors/sort-words.ts';
import { nullsOf } from '../vectors/words.ts';
import { newInts, zeroInts, type Workspace } from '../vectors/workspace.ts';
import { orderOfValues } from './sort.ts';
import type { Spans } from './window-frames.ts';

/** Rows leave in the order in which they entered. */
interface FrameIndex {
  enter(row: number): void;
  leave(row: number): void;
}

/** Gives the function that moves the index on to a row's frame. The index never sees a null. */
function slider(space: Workspace, frames: Spans, { column }: TypedColumn, index: FrameIndex): (row: number) => void {
  const nulls = nullsOf(space, column);
  let [start, end] = [0, 0];
  return (row) => {
    if (row % 8192 === 0) space.task.checkCancelled();
    for (; start < frames.starts[row]; start++) if (start < end && !nulls?.[start]) index.leave(start);
    for (end = Math.max(start, end); end < frames.ends[row]; end++) if (!nulls?.[end]) index.enter(end);
  };
}

/** A Fenwick tree that counts the frame's rows by their place in the order of all values. */
class OrderStatistics implements FrameIndex {
  size = 0;
  private readonly order: Int32Array;
  private readonly places: Int32Array;
  private readonly counts: Int32Array;

  constructor(space: Workspace, values: TypedColumn, rows: number) {
    this.order = orderOfValues(space, values, rows);
    this.places = newInts(space, rows);
    for (let place = 0; place < rows; place++) this.places[this.order[place]] = place;
    this.counts = zeroInts(space, rows + 1);
  }

  enter(row: number): void {
    this.count(row, 1);
  }

  leave(row: number): void {
    this.count(row, -1);
  }

  /** The row that has `rank` of the frame's rows before it in order. */
  rowAt(rank: number): number {
    const { counts } = this;
    let [place, remaining] = [0, rank];
    for (let step = 1 << (31 - Math.clz32(counts.length)); step > 0; step >>= 1) {
      if (place + step < counts.length && counts[place + step] <= remaining) remaining -= counts[(place += step)];
    }
    return this.order[place];
  }

  private count(row: number, change: number): void {
    this.size += change;
    for (let at = this.places[row] + 1; at < this.counts.length; at += at & -at) this.counts[at] += change;
  }
}

export function percentilesOfFrames(space: Workspace, frames: Spans, call: AggregateCall, values: TypedColumn): Column {
  const { fractions, exact, descending } = call.percentiles!;
  const { type } = call.attribute;
  const index = new OrderStatistics(space, values, frames.starts.length);
  const moveTo = slider(space, frames, values, index);
  const valueAt = valueReader(space.heap, values.column, values.type);
  const ranked = (rank: number): Long => valueAt(index.rowAt(descending ? index.size - 1 - rank : rank)) as Long;
  const results = new ChunkedColumn(space, type);
  for (let row = 0; row < frames.starts.length; row++) {
    moveTo(row);
    const found = index.size > 0 ? fractions.map((part) => percentileOf(ranked, index.size, part, exact)) : null;
    results.add(found && (type.kind === 'array' ? found : found[0]));
  }
  return results.finish();
}

/** The frame's distinct values, by id: how often each occurs, and where it first does. */
class Occurrences implements FrameIndex {
  readonly ids: Int32Array;
  readonly counts: Int32Array;
  readonly firstRows: Int32Array;
  /** The first `size` are the ids that occur, in no order. */
  readonly present: Int32Array;
  size = 0;
  private readonly places: Int32Array;
  private readonly nextEqual: Int32Array;

  constructor(space: Workspace, values: TypedColumn, rows: number) {
    const { ids, count } = numberInOrder(space, groupColumn(space, values, rows));
    this.ids = ids;
    [this.counts, this.firstRows, this.present, this.places] = Array.from({ length: 4 }, () => zeroInts(space, count));
    this.nextEqual = newInts(space, rows);
    for (let row = rows - 1; row >= 0; row--) {
      this.nextEqual[row] = this.firstRows[ids[row]];
      this.firstRows[ids[row]] = row;
    }
  }

  enter(row: number): void {
    const id = this.ids[row];
    if (this.counts[id]++ > 0) return;
    this.firstRows[id] = row;
    this.places[id] = this.size;
    this.present[this.size++] = id;
  }

  leave(row: number): void {
    const id = this.ids[row];
    this.firstRows[id] = this.nextEqual[row];
    if (--this.counts[id] > 0) return;
    const moved = this.present[--this.size];
    this.present[this.places[id]] = moved;
    this.places[moved] = this.places[id];
  }
}

/** Among equally frequent values, a `sign` of -1 chooses the least, 1 the greatest, and 0 the first to appear. */
export function modesOfFrames(space: Workspace, frames: Spans, values: TypedColumn, sign: number): Column {
  const rows = frames.starts.length;
  const occurrences = new Occurrences(space, values, rows);
  const { ids, counts, firstRows } = occurrences;
  const words = sign === 0 ? [] : valueWords(space, values, rows);
  const beats = (a: number, b: number): boolean =>
    (counts[a] - counts[b] || sign * compareRows(words, firstRows[a], firstRows[b]) || firstRows[b] - firstRows[a]) > 0;
  // A tournament among the ids, with -1 for one that does not occur. The winner is at 1.
  const winners = newInts(space, 2 * counts.length).fill(-1);
  const replay = (id: number): void => {
    winners[counts.length + id] = counts[id] > 0 ? id : -1;
    for (let node = (counts.length + id) >> 1; node > 0; node >>= 1) {
      const [a, b] = [winners[2 * node], winners[2 * node + 1]];
      winners[node] = b < 0 || (a >= 0 && beats(a, b)) ? a : b;
    }
  };
  const moveTo = slider(space, frames, values, {
    enter(row) {
      occurrences.enter(row);
      replay(ids[row]);
    },
    leave(row) {
      occurrences.leave(row);
      replay(ids[row]);
    },
  });
  const chosen = newInts(space, rows);
  for (let row = 0; row < rows; row++) {
    moveTo(row);
    chosen[row] = winners[1] < 0 ? -1 : firstRows[winners[1]];
  }
  return gather(space, values.column, chosen);
}

export function distinctCountsOfFrames(space: Workspace, frames: Spans, values: TypedColumn): Column {
  const [counts, slice] = allocateArray(space, 'i32', frames.starts.length);
  const occurrences = new Occurrences(space, values, counts.length);
  const moveTo = slider(space, frames, values, occurrences);
  for (let row = 0; row < counts.length; row++) {
    moveTo(row);
    counts[row] = occurrences.size;
  }
  return plain(slice);
}

/** Lists the rows of a frame that an aggregate must see. It is called for each row in turn, and reuses its result. */
export type Members = (row: number) => Int32Array;

/** The row in which each of a frame's values first appears. */
export function distinctMembers(space: Workspace, frames: Spans, values: TypedColumn): Members {
  const occurrences = new Occurrences(space, values, frames.starts.length);
  const moveTo = slider(space, frames, values, occurrences);
  const { present, firstRows } = occurrences;
  const members = newInts(space, present.length);
  return (row) => {
    moveTo(row);
    for (let i = 0; i < occurrences.size; i++) members[i] = firstRows[present[i]];
    return members.subarray(0, occurrences.size).sort();
  };
}

export function nonNullMembers(space: Workspace, frames: Spans, values: TypedColumn): Members {
  const members = newInts(space, frames.starts.length);
  let [start, end] = [0, 0];
  const moveTo = slider(space, frames, values, { enter: (row) => (members[end++] = row), leave: () => start++ });
  return (row) => {
    moveTo(row);
    return members.subarray(start, end);
  };
}
