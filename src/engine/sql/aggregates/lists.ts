import type { Encoded } from '../../data/columns/concat.ts';
import { arrayOf, elementType } from '../../data/columns/data-types.ts';
import { gather, gatherSlice } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import { ChunkedColumn } from '../codegen/column-sinks.ts';
import {
  groupColumn,
  numberInOrder,
  orderByGroup,
  splitGroups,
  usedElements,
  type Groups,
  type TypedColumn,
} from '../vectors/group.ts';
import { nullsOf } from '../vectors/words.ts';
import { newInts, zeroInts, type Workspace } from '../vectors/workspace.ts';
import type { AggregateCall } from '../logical.ts';
import type { Aggregator } from './aggregator.ts';

// Aggregates whose state is the list of a group's values.

/** Each group's values that are not null, in order. */
export function listsOf(space: Workspace, { ids, count }: Groups, column: Column): Encoded<'list'> {
  const nulls = nullsOf(space, column);
  const present = nulls ? newInts(space, ids.length) : ids;
  if (nulls) for (let row = 0; row < ids.length; row++) present[row] = nulls[row] ? -1 : ids[row];
  const [offsetArray, offsets] = allocateArray(space, 'i32', count + 1);
  return {
    encoding: 'list',
    offsets,
    elements: gather(space, column, orderByGroup(space, { ids: present, count }, offsetArray)),
  };
}

/** The elements of a column of lists, each in the group of its list. */
export function flatten(space: Workspace, { ids, count }: Groups, lists: TypedColumn): [Groups, TypedColumn] {
  const { offsets, first, length, elements } = usedElements(space, lists.column as Encoded<'list'>);
  const elementIds = newInts(space, length);
  for (let row = 0; row < ids.length; row++) {
    for (let at = offsets[row]; at < offsets[row + 1]; at++) elementIds[at - first] = ids[row];
  }
  return [
    { ids: elementIds, count },
    { column: elements, type: elementType(lists.type) },
  ];
}

function ofValues(
  finish: (space: Workspace, groups: Groups, values: TypedColumn, call: AggregateCall) => Column,
): Aggregator {
  return {
    stateType: ({ args }) => arrayOf(args[0].type),
    reduce: (space, groups, [value]) => listsOf(space, groups, value.column),
    merge: (space, groups, states, call) => finish(space, ...flatten(space, groups, states), call),
  };
}

/** Numbers the distinct values within each group, in order of first appearance. */
export function groupWithin(space: Workspace, groups: Groups, values: TypedColumn): ReturnType<typeof numberInOrder> {
  return numberInOrder(space, splitGroups(space, groups, groupColumn(space, values, groups.ids.length)));
}

export const collect = ofValues((space, groups, values) => listsOf(space, groups, values.column));

/** Among equally frequent values, the first to appear is chosen. */
export const mode = ofValues((space, groups, values) => {
  const { ids, count, firstRows } = groupWithin(space, groups, values);
  const frequencies = zeroInts(space, count);
  for (const id of ids) frequencies[id]++;
  const best = newInts(space, groups.count).fill(-1);
  firstRows.forEach((row, id) => {
    const group = groups.ids[row];
    if (best[group] < 0 || frequencies[id] > frequencies[ids[best[group]]]) best[group] = row;
  });
  return gather(space, values.column, best);
});

function percentileOf(sorted: ArrayLike<number | bigint>, fraction: number, exact: boolean): number | bigint {
  if (!exact) return sorted[Math.max(0, Math.ceil(fraction * sorted.length) - 1)];
  const position = (sorted.length - 1) * fraction;
  const [below, above] = [Math.floor(position), Math.ceil(position)];
  const [low, high] = [Number(sorted[below]), Number(sorted[above])];
  return low === high ? low : (above - position) * low + (position - below) * high;
}

export const percentile = ofValues((space, groups, values, { attribute, percentiles }) => {
  const { fractions, exact } = percentiles!;
  const offsets = newInts(space, groups.count + 1);
  const order = orderByGroup(space, groups, offsets);
  const grouped = space.heap.view(gatherSlice(space, (values.column as Encoded<'plain'>).values, order));
  const results = new ChunkedColumn(space, attribute.type);
  for (let group = 0; group < groups.count; group++) {
    const sorted = grouped.subarray(offsets[group], offsets[group + 1]).sort();
    const found = sorted.length > 0 ? fractions.map((fraction) => percentileOf(sorted, fraction, exact)) : null;
    results.add(found && (attribute.type.kind === 'array' ? found : found[0]));
  }
  return results.finish();
});
