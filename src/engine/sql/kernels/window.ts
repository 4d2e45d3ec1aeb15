import { concatColumns } from '../../data/columns/concat.ts';
import { gather } from '../../data/columns/gather.ts';
import type { Column } from '../../data/columns/types.ts';
import { aggregateComplete } from '../aggregates/primitives.ts';
import type { Attribute, Bound } from '../bound.ts';
import { evaluate, evaluateTyped } from '../codegen/evaluate.ts';
import type { WindowCall } from '../logical.ts';
import { numberInOrder } from '../vectors/numbering.ts';
import { lazyColumn, type Rows } from '../vectors/rows.ts';
import { RowOrder } from '../vectors/sorting/row-order.ts';
import { nullsOf } from '../vectors/words.ts';
import { newInts, withScratch, type Workspace } from '../vectors/workspace.ts';
import { aggregateFrames } from './frame-aggregates.ts';
import { rank } from './rankings.ts';
import { breakTiesByKeys, type Keys } from './sort.ts';
import { framesOf, spansBetween, type Spans, type WindowLayout } from './window-frames.ts';

export interface WindowSpec {
  partitionBy: Attribute[];
  orderBy: Keys;
  calls: WindowCall[];
}

type CallOf<Kind extends WindowCall['kind']> = Extract<WindowCall, { kind: Kind }>;

function aggregateOverFrames(space: Workspace, layout: WindowLayout, call: CallOf<'aggregate'>): Column {
  const { frame } = call;
  const args = evaluateTyped(space, layout.rows, call.args);
  if (frame.start > -Infinity || frame.end < Infinity)
    return aggregateFrames(space, framesOf(space, layout, frame), call, args);
  const groups = numberInOrder(space, { ids: layout.partitions.starts, count: layout.rows.count });
  return gather(space, aggregateComplete(space, groups, call, args), groups.ids);
}

/** Finds the `n`th of the rows that count from `start` up to `end`, or -1. A negative `n` counts from the end. */
type NthFinder = (start: number, end: number, n: number) => number;

const nthOfAll: NthFinder = (start, end, n) => {
  const row = n > 0 ? start + n - 1 : end + n;
  return row >= start && row < end ? row : -1;
};

/** The rows that count are those in which `nullFilter` is not null. It is either `value` or a constant. */
function nthFinder(space: Workspace, value: Column, nullFilter: Bound): NthFinder {
  const nulls = nullsOf(space, value);
  if (!nulls || (nullFilter.kind === 'constant' && nullFilter.value !== null)) return nthOfAll;
  const [open, openBefore] = [newInts(space, nulls.length), newInts(space, nulls.length + 1)];
  openBefore[0] = 0;
  for (let row = 0; row < nulls.length; row++) {
    open[openBefore[row]] = row;
    openBefore[row + 1] = openBefore[row] + 1 - nulls[row];
  }
  return (start, end, n) => {
    const index = nthOfAll(openBefore[start], openBefore[end], n);
    return index < 0 ? -1 : open[index];
  };
}

function nthValues(space: Workspace, layout: WindowLayout, { args, frame, position }: CallOf<'nth'>): Column {
  const values = evaluate(space, layout.rows, args[0]);
  const find = nthFinder(space, values, args[1]);
  const { starts, ends } = framesOf(space, layout, frame);
  const sources = newInts(space, starts.length);
  for (let row = 0; row < sources.length; row++) sources[row] = find(starts[row], ends[row], position);
  return gather(space, values, sources);
}

/** `lag` and `lead`. */
function offsetValues(
  space: Workspace,
  { rows, partitions }: WindowLayout,
  { args, offset }: CallOf<'offset'>,
): Column {
  const [value, nullFilter, fallback] = args;
  const values = evaluate(space, rows, value);
  if (offset === 0) return values;
  const find = nthFinder(space, values, nullFilter);
  const { starts, ends } = partitions;
  const sources = newInts(space, rows.count);
  for (let row = 0; row < sources.length; row++)
    sources[row] = offset > 0 ? find(row + 1, ends[row], offset) : find(starts[row], row, offset);
  if (fallback.kind === 'constant' && fallback.value === null) return gather(space, values, sources);
  for (let row = 0; row < sources.length; row++) if (sources[row] < 0) sources[row] = sources.length + row;
  const both = concatColumns(space, value.type, [values, evaluate(space, rows, fallback)], [rows.count, rows.count]);
  return gather(space, both, sources);
}

function computeCall(space: Workspace, layout: WindowLayout, call: WindowCall): Column {
  switch (call.kind) {
    case 'ranking':
      return rank(space, layout, call.name, call.buckets);
    case 'aggregate':
      return aggregateOverFrames(space, layout, call);
    case 'nth':
      return nthValues(space, layout, call);
    case 'offset':
      return offsetValues(space, layout, call);
  }
}

/** Sorts the rows, which must hold whole window partitions, and adds a column for each function. */
export function windowRows(space: Workspace, unsorted: Rows, { partitionBy, orderBy, calls }: WindowSpec): Rows {
  const order = new RowOrder(space, unsorted.count);
  // No column is read until the order is complete.
  const rows = unsorted.pick(space, order.rows);
  const columns = withScratch(space, (scratch) => {
    const tiesAfter = (keys: Keys): Spans => {
      breakTiesByKeys(scratch, order, unsorted, keys);
      return spansBetween(scratch, order.breaks, rows.count);
    };
    const partitions = tiesAfter(
      partitionBy.map((expression) => ({ expression, descending: false, nullsFirst: true })),
    );
    const layout = { rows, orderBy, partitions, peers: tiesAfter(orderBy) };
    return calls.map((call) => withScratch(scratch, (inner) => computeCall(inner, layout, call)));
  });
  return rows.with(calls.map((call, i) => lazyColumn(call.attribute.type, () => columns[i])));
}
