import { plain } from '../../data/columns/build.ts';
import { concatColumns } from '../../data/columns/concat.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import type { Attribute } from '../bound.ts';
import { evaluateTyped } from '../codegen/evaluate.ts';
import type { Ranking, WindowCall } from '../logical.ts';
import { lazyColumn, type Rows } from '../vectors/rows.ts';
import { sortRows, wordsOfKey, type Keys } from './sort.ts';
import { aggregateOverFrames } from './window-aggregates.ts';
import { framesOf, runsOfEqualRows, type WindowLayout } from './window-frames.ts';
import { nullsOf } from '../vectors/words.ts';
import { newInts, withScratch, type Workspace } from '../vectors/workspace.ts';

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
