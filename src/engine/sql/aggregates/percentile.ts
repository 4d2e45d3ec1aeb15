import { defineKernels, type Address } from '../../core/memory/kernels.ts';
import { compareNumbers } from '../../data/columns/compare.ts';
import { elementType } from '../../data/columns/data-types.ts';
import { valueReader } from '../../data/columns/read.ts';
import { narrowLong, type Long } from '../../data/columns/values.ts';
import { ChunkedColumn } from '../codegen/column-sinks.ts';
import type { TypedColumn } from '../vectors/group.ts';
import { doublesOf } from '../vectors/words.ts';
import type { Workspace } from '../vectors/workspace.ts';
import code from './assembly/selection.ts?wasm';
import { joinLists, ofLists } from './lists.ts';

const kernelsOf = defineKernels<{
  doublesToKeys(count: number, values: Address): void;
  doubleOfKey(keys: Address, index: number): number;
  selectKey(keys: Address, start: number, end: number, index: number): void;
}>(code);

/** Beyond this many, sorting once costs less than selecting each. */
const MAX_SELECTED_RANKS = 24;

/** Gives a value by its place in the order of all. */
type Ranked = (rank: number) => Long;

export function percentileOf(ranked: Ranked, count: number, fraction: number, exact: boolean): Long {
  if (!exact) return ranked(Math.max(0, Math.ceil(fraction * count) - 1));
  const position = (count - 1) * fraction;
  const [below, above] = [Math.floor(position), Math.ceil(position)];
  const [low, high] = [Number(ranked(below)), Number(ranked(above))];
  return low === high ? low : (above - position) * low + (position - below) * high;
}

/** Gives the function that ranks a range of the rows of a column of numbers, which it may rearrange. About `ranks` will be asked of each. */
function rankerOf(
  space: Workspace,
  { column, type }: TypedColumn,
  ranks: number,
): (start: number, end: number) => Ranked {
  if (column.encoding !== 'plain') {
    const valueAt = valueReader(space.heap, column, type);
    return (start, end) => {
      const sorted = Array.from({ length: end - start }, (_, i) => valueAt(start + i) as Long).sort(compareNumbers);
      return (rank) => sorted[rank];
    };
  }
  const kernels = kernelsOf(space.heap);
  const isLong = column.values.$slice === 'i64';
  const values = isLong ? space.heap.view(column.values) : doublesOf(space, column);
  const keys = values.byteOffset;
  if (!isLong) kernels.doublesToKeys(values.length, keys);
  const valueAt = (index: number): Long =>
    isLong ? narrowLong(values[index] as bigint) : kernels.doubleOfKey(keys, index);
  if (ranks > MAX_SELECTED_RANKS) {
    const sortable = new BigInt64Array(values.buffer, keys, values.length);
    return (start, end) => {
      sortable.subarray(start, end).sort();
      return (rank) => valueAt(start + rank);
    };
  }
  return (start, end) => {
    // The value that was selected last splits the range, and the next lies on one side of it.
    let last = start - 1;
    return (rank) => {
      const index = start + rank;
      if (index > last) kernels.selectKey(keys, last + 1, end, index);
      else if (index < last) kernels.selectKey(keys, start, last, index);
      last = index;
      return valueAt(index);
    };
  };
}

export const percentile = ofLists((space, groups, lists, { attribute, percentiles }) => {
  const { fractions, exact, descending } = percentiles!;
  const joined = joinLists(space, groups, lists);
  const offsets = space.heap.view(joined.offsets);
  const rankRange = rankerOf(
    space,
    { column: joined.elements, type: elementType(lists.type) },
    fractions.length * (exact ? 2 : 1),
  );
  const results = new ChunkedColumn(space, attribute.type);
  for (let group = 0; group < groups.count; group++) {
    const count = offsets[group + 1] - offsets[group];
    const ascending = rankRange(offsets[group], offsets[group + 1]);
    const ranked: Ranked = descending ? (rank) => ascending(count - 1 - rank) : ascending;
    const found = count > 0 ? fractions.map((fraction) => percentileOf(ranked, count, fraction, exact)) : null;
    results.add(found && (attribute.type.kind === 'array' ? found : found[0]));
  }
  return results.finish();
});
