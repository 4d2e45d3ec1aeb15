// Aggregates whose state is the list of a group's values.
import type { Encoded } from '../../data/columns/concat.ts';
import { arrayOf, elementType } from '../../data/columns/data-types.ts';
import { gather, gatherSlice } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import type { AggregateCall } from '../logical.ts';
import { splitGroups, usedElements, type TypedColumn } from '../vectors/group.ts';
import { groupElements, numberInOrder, orderByGroup, type Groups, type OrderedGroups } from '../vectors/numbering.ts';
import { compareRows, valueWords } from '../vectors/sort-words.ts';
import { nullsOf, wordKernels } from '../vectors/words.ts';
import { newInts, viewAddresses, zeroInts, type Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';

/** Each group's values that are not null, in order. */
export function listsOf(space: Workspace, { ids, count }: Groups, column: Column): Encoded<'list'> {
  const nulls = nullsOf(space, column);
  const present = nulls ? newInts(space, ids.length) : ids;
  if (nulls) wordKernels(space.heap).replaceNulls(ids.length, -1, ...viewAddresses(nulls, ids, present));
  const [offsetArray, offsets] = allocateArray(space, 'i32', count + 1);
  return {
    encoding: 'list',
    offsets,
    elements: gather(space, column, orderByGroup(space, { ids: present, count }, offsetArray)),
  };
}

/** The elements of a column of lists, each in the group of its list. */
export function flatten(space: Workspace, groups: Groups, lists: TypedColumn): [Groups, TypedColumn] {
  const { offsets, elements } = usedElements(space, lists.column as Encoded<'list'>);
  return [groupElements(space, groups, offsets), { column: elements, type: elementType(lists.type) }];
}

/** Each group's lists, one after another, in memory of their own. */
export function joinLists(space: Workspace, groups: Groups, lists: TypedColumn): Encoded<'list'> {
  const firstLists = newInts(space, groups.count + 1);
  const { offsets, elements } = gather(space, lists.column, orderByGroup(space, groups, firstLists)) as Encoded<'list'>;
  return { encoding: 'list', offsets: gatherSlice(space, offsets, firstLists), elements };
}

export function ofLists(
  merge: (space: Workspace, groups: Groups, lists: TypedColumn, call: AggregateCall) => Column,
): Aggregator {
  return {
    stateType: ({ args }) => arrayOf(args[0].type),
    reduce: (space, groups, [value]) => listsOf(space, groups, value.column),
    merge,
    combine: joinLists,
  };
}

/** Numbers the distinct values within each group, in order of first appearance. */
export function groupWithin(space: Workspace, groups: Groups, values: TypedColumn): OrderedGroups {
  return numberInOrder(space, splitGroups(space, groups, [values]));
}

export const collect = ofLists(joinLists);

/** Among equally frequent values, a `sign` of -1 chooses the least, 1 the greatest, and 0 the first to appear. */
export function mode(sign: number): Aggregator {
  return ofLists((space, listGroups, lists) => {
    const [groups, values] = flatten(space, listGroups, lists);
    const { ids, count, firstRows } = groupWithin(space, groups, values);
    const frequencies = zeroInts(space, count);
    for (const id of ids) frequencies[id]++;
    const words = sign === 0 ? [] : valueWords(space, values, ids.length);
    const best = newInts(space, groups.count).fill(-1);
    firstRows.forEach((row, id) => {
      const rival = best[groups.ids[row]];
      if (rival < 0 || (frequencies[id] - frequencies[ids[rival]] || sign * compareRows(words, row, rival)) > 0)
        best[groups.ids[row]] = row;
    });
    return gather(space, values.column, best);
  });
}
