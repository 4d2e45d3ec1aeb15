import { plain } from '../../data/columns/build.ts';
import { concatColumns } from '../../data/columns/concat.ts';
import { decimalOf, MAX_PRECISION } from '../../data/columns/data-types.ts';
import { parseDecimal } from '../../data/columns/decimals.ts';
import { gather } from '../../data/columns/gather.ts';
import { valueReader } from '../../data/columns/read.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import { type Column, type DataType } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import { aggregateComplete } from '../aggregates/aggregate.ts';
import type { Attribute } from '../bound.ts';
import { evaluateTyped } from '../codegen/evaluate.ts';
import type { AggregateCall, Ranking, WindowCall } from '../logical.ts';
import type { WindowFrame } from '../syntax/ast.ts';
import { timeMover } from '../values/date-arithmetic.ts';
import type { AnsiInterval } from '../values/intervals.ts';
import { addUnscaled } from '../values/decimal-arithmetic.ts';
import { comparator } from '../values/ordering.ts';
import type { TypedColumn } from '../vectors/group.ts';
import { numberInOrder } from '../vectors/numbering.ts';
import { lazyColumn, type Rows } from '../vectors/rows.ts';
import { compareRows, type SortWords } from '../vectors/sort-words.ts';
import { nullsOf } from '../vectors/words.ts';
import { newInts, withScratch, type Workspace } from '../vectors/workspace.ts';
import { aggregateFrames } from './frame-aggregates.ts';
import type { Spans } from './sliding-folds.ts';
import { sortRows, wordsOfKey, type Keys } from './sort.ts';

/** Sorted rows, with each one's window partition and its peers: the rows of that partition that tie with it. */
interface WindowLayout {
  rows: Rows;
  orderBy: Keys;
  partitions: Spans;
  peers: Spans;
}

function runsOfEqualRows(space: Workspace, words: SortWords, count: number): Spans {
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

function framesOf(space: Workspace, layout: WindowLayout, { unit, start, end, interval }: WindowFrame): Spans {
  const { partitions, peers } = layout;
  const boundsAt = (offset: number, isEnd: boolean): Int32Array => {
    if (unit === 'rows' || !Number.isFinite(offset)) return rowBounds(space, partitions, offset + Number(isEnd));
    if (offset === 0) return isEnd ? peers.ends : peers.starts;
    return rangeBounds(space, layout, offset, isEnd, interval);
  };
  return { starts: boundsAt(start, false), ends: boundsAt(end, true) };
}

function overPartitions(space: Workspace, { starts }: Spans, call: AggregateCall, args: TypedColumn[]): Column {
  const groups = numberInOrder(space, { ids: starts, count: starts.length });
  return gather(space, aggregateComplete(space, groups, call, args), groups.ids);
}

function aggregateOverFrames(
  space: Workspace,
  layout: WindowLayout,
  frame: WindowFrame,
  call: AggregateCall,
  args: TypedColumn[],
): Column {
  if (frame.start === -Infinity && frame.end === Infinity) return overPartitions(space, layout.partitions, call, args);
  return aggregateFrames(space, framesOf(space, layout, frame), call, args);
}

export interface WindowSpec {
  partitionBy: Attribute[];
  orderBy: Keys;
  calls: WindowCall[];
}

/** The bucket of `ntile`. If the rows do not divide evenly, the first buckets get one more each. */
function bucketOf(position: number, size: number, buckets: number): number {
  const smaller = Math.floor(size / buckets);
  const inLarger = (size % buckets) * (smaller + 1);
  return (
    1 + Math.floor(position < inLarger ? position / (smaller + 1) : (size % buckets) + (position - inLarger) / smaller)
  );
}

function rank(space: Workspace, { rows, partitions, peers }: WindowLayout, name: Ranking, buckets: number): Column {
  const [values, slice] = allocateArray(
    space,
    name === 'percent_rank' || name === 'cume_dist' ? 'f64' : 'i32',
    rows.count,
  );
  const rankings: Record<Ranking, (row: number, start: number, size: number) => number> = {
    row_number: (row, start) => row - start + 1,
    rank: (row, start) => peers.starts[row] - start + 1,
    dense_rank: (row, start) => (row === start ? 1 : values[row - 1] + Number(peers.starts[row] === row)),
    percent_rank: (row, start, size) => (peers.starts[row] - start) / Math.max(1, size - 1),
    cume_dist: (row, start, size) => (peers.ends[row] - start) / size,
    ntile: (row, start, size) => bucketOf(row - start, size, buckets),
  };
  const rankOf = rankings[name];
  for (let row = 0; row < rows.count; row++)
    values[row] = rankOf(row, partitions.starts[row], partitions.ends[row] - partitions.starts[row]);
  return plain(slice);
}

/** Finds the `n`th row from `start` up to `end` whose `nullFilter` is not null. A negative `n` counts from the end. */
function nthFinder(
  space: Workspace,
  nullFilter: Column,
  rows: number,
): (start: number, end: number, n: number) => number {
  const nulls = nullsOf(space, nullFilter);
  const [open, openBefore] = [newInts(space, rows), newInts(space, rows + 1)];
  openBefore[0] = 0;
  for (let row = 0; row < rows; row++) {
    open[openBefore[row]] = row;
    openBefore[row + 1] = openBefore[row] + (nulls?.[row] ? 0 : 1);
  }
  return (start, end, n) => {
    const index = n > 0 ? openBefore[start] + n - 1 : openBefore[end] + n;
    return index >= openBefore[start] && index < openBefore[end] ? open[index] : -1;
  };
}

function computeCall(space: Workspace, layout: WindowLayout, call: WindowCall): Column {
  if (call.kind === 'ranking') return rank(space, layout, call.name, call.buckets);
  const { rows, partitions } = layout;
  const args = evaluateTyped(space, rows, call.args);
  if (call.kind === 'aggregate') return aggregateOverFrames(space, layout, call.frame, call, args);
  const [value, nullFilter, fallback] = args;
  const find = nthFinder(space, nullFilter.column, rows.count);
  const sources = newInts(space, rows.count);
  if (call.kind === 'nth') {
    const { starts, ends } = framesOf(space, layout, call.frame);
    for (let row = 0; row < rows.count; row++) sources[row] = find(starts[row], ends[row], call.position);
    return gather(space, value.column, sources);
  }
  const { offset } = call;
  for (let row = 0; row < rows.count; row++) {
    const found =
      offset === 0
        ? row
        : offset > 0
          ? find(row + 1, partitions.ends[row], offset)
          : find(partitions.starts[row], row, offset);
    sources[row] = found < 0 ? rows.count + row : found;
  }
  return gather(
    space,
    concatColumns(space, value.type, [value.column, fallback.column], [rows.count, rows.count]),
    sources,
  );
}

/** Sorts the rows, which must hold whole window partitions, and adds a column for each function. */
export function windowRows(space: Workspace, unsorted: Rows, { partitionBy, orderBy, calls }: WindowSpec): Rows {
  const partitionKeys = partitionBy.map((expression) => ({ expression, descending: false, nullsFirst: true }));
  const rows = sortRows(space, unsorted, [...partitionKeys, ...orderBy]);
  const columns = withScratch(space, (scratch) => {
    const partitionWords = partitionKeys.flatMap((key) => wordsOfKey(scratch, rows, key));
    const orderWords = orderBy.flatMap((key) => wordsOfKey(scratch, rows, key));
    const partitions = runsOfEqualRows(scratch, partitionWords, rows.count);
    const peers = runsOfEqualRows(scratch, [...orderWords, ...partitionWords], rows.count);
    return calls.map((call) =>
      withScratch(scratch, (inner) => computeCall(inner, { rows, orderBy, partitions, peers }, call)),
    );
  });
  return rows.with(calls.map((call, i) => lazyColumn(call.attribute.type, () => columns[i])));
}
