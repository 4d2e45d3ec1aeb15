// Finds the build rows that satisfy a join's inequalities, without trying them all.
import { KindlingError } from '../../core/common/errors.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { valueReader } from '../../data/columns/read.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import type { Bound } from '../bound.ts';
import { evaluateTyped } from '../codegen/evaluate.ts';
import { nonNullComparator } from '../values/ordering.ts';
import type { TypedColumn } from '../vectors/group.ts';
import { orderByGroup, type Groups } from '../vectors/numbering.ts';
import type { Rows } from '../vectors/rows.ts';
import { compareRows, valueWords } from '../vectors/sort-words.ts';
import { nullsOf } from '../vectors/words.ts';
import { gatherInts, newInts, type Workspace } from '../vectors/workspace.ts';
import { orderOfValues } from './sort.ts';

/** `build` is greater than `probe` if `sign` is 1, and less if it is -1. Each expression reads its own side. */
export interface Inequality {
  build: Bound;
  probe: Bound;
  sign: number;
  isStrict: boolean;
}

/** The `sorted` inequalities share their build expression. `other` has another, such as the end of an interval. */
export interface JoinRange {
  sorted: Inequality[];
  other: Inequality | undefined;
}

export interface RangeIndex {
  /** The values of the sorted build expression, and then those of the other. */
  columns: Column[];
  /** The rows of slot s, in order of value and without nulls, are `order[offsets[s]]` up to `order[offsets[s + 1]]`. */
  offsets: Slice<'i32'>;
  order: Slice<'i32'>;
  /** A binary tree over `order`, with its root at 1. A node has the row under it that best meets `other`, or -1. */
  best: Slice<'i32'> | undefined;
}

/** Gives undefined if a value fails. Whether that is an error is left to the join's condition, which may skip it. */
function tryEvaluate(space: Workspace, rows: Rows, expressions: Bound[]): TypedColumn[] | undefined {
  try {
    return evaluateTyped(space, rows, expressions);
  } catch (error) {
    space.task.checkCancelled();
    if (error instanceof KindlingError) return undefined;
    throw error;
  }
}

function bestRows(space: Workspace, order: Int32Array, values: TypedColumn, sign: number): Slice<'i32'> {
  const leaves = 2 ** Math.ceil(Math.log2(order.length));
  const [best, slice] = allocateArray(space, 'i32', 2 * leaves);
  const words = valueWords(space, values, order.length);
  best.fill(-1).set(order, leaves);
  for (let node = leaves - 1; node > 0; node--) {
    const [a, b] = [best[2 * node], best[2 * node + 1]];
    best[node] = b < 0 || (a >= 0 && sign * compareRows(words, a, b) > 0) ? a : b;
  }
  return slice;
}

/** `slots` has each row's slot, which is the first row with its key, or -1. */
export function buildRangeIndex(space: Workspace, rows: Rows, slots: Groups, range: JoinRange): RangeIndex | undefined {
  const { sorted, other } = range;
  const values = tryEvaluate(space, rows, [sorted[0].build, ...(other ? [other.build] : [])]);
  if (!values) return undefined;
  const byValue = orderOfValues(space, values[0], rows.count);
  const ids = gatherInts(space, slots.ids, byValue);
  for (const { column } of values) {
    const nulls = nullsOf(space, column);
    if (nulls) for (let i = 0; i < ids.length; i++) if (nulls[byValue[i]]) ids[i] = -1;
  }
  const [offsetArray, offsets] = allocateArray(space, 'i32', slots.count + 1);
  const [orderArray, order] = allocateArray(space, 'i32', rows.count);
  orderByGroup(space, { ids, count: slots.count }, offsetArray, orderArray);
  for (let i = 0; i < rows.count; i++) orderArray[i] = i < offsetArray[slots.count] ? byValue[orderArray[i]] : -1;
  const best = other && bestRows(space, orderArray, values[1], other.sign);
  return { columns: values.map(({ column }) => column), offsets, order, best };
}

/** Gives up to `max` of the rows of a slot that satisfy a probe row's inequalities. It reuses its result. */
export type RangeSearch = (row: number, slot: number, max: number) => Int32Array;

export function rangeSearch(
  space: Workspace,
  index: RangeIndex,
  probe: Rows,
  range: JoinRange,
): RangeSearch | undefined {
  const { sorted, other } = range;
  const { heap } = space;
  const inequalities = other ? [...sorted, other] : sorted;
  const limits = tryEvaluate(
    space,
    probe,
    inequalities.map((inequality) => inequality.probe),
  );
  if (!limits) return undefined;
  const limitReaders = limits.map(({ column, type }) => valueReader(heap, column, type));
  const current: Value[] = [];
  const tests = inequalities.map(({ build: { type }, sign, isStrict }, i) => {
    const valueAt = valueReader(heap, index.columns[i < sorted.length ? 0 : 1], type);
    const compare = nonNullComparator(type);
    return (row: number): boolean => Math.sign(sign * compare(valueAt(row), current[i])) >= Number(isStrict);
  });
  const [offsets, order] = [heap.view(index.offsets), heap.view(index.order)];
  const best = index.best && heap.view(index.best);
  const found = newInts(space, order.length);
  let [start, end, count, wanted] = [0, 0, 0, 0];

  const narrow = (holds: (row: number) => boolean, isLowerBound: boolean): void => {
    let [low, high] = [start, end];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (holds(order[middle]) === isLowerBound) high = middle;
      else low = middle + 1;
    }
    if (isLowerBound) start = low;
    else end = low;
  };
  const descend = (tree: Int32Array, node: number, first: number, size: number): void => {
    if (count === wanted || first >= end || first + size <= start) return;
    if (tree[node] < 0 || !tests[sorted.length](tree[node])) return;
    if (size === 1) found[count++] = tree[node];
    else {
      descend(tree, 2 * node, first, size / 2);
      descend(tree, 2 * node + 1, first + size / 2, size / 2);
    }
  };
  return (row, slot, max) => {
    for (let i = 0; i < limitReaders.length; i++) current[i] = limitReaders[i](row);
    if (current.includes(null)) return found.subarray(0, 0);
    [start, end, count, wanted] = [offsets[slot], offsets[slot + 1], 0, max];
    for (let i = 0; i < sorted.length; i++) narrow(tests[i], sorted[i].sign > 0);
    if (best) descend(best, 1, 0, best.length / 2);
    else for (; count < Math.min(max, end - start); count++) found[count] = order[start + count];
    return found.subarray(0, count);
  };
}
