import type { Slice } from '../../core/memory/slice.ts';
import { packColumn, plain } from '../../data/columns/build.ts';
import { compareNumbers } from '../../data/columns/compare.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { LONG, tupleOf, arrayOf, elementType } from '../../data/columns/data-types.ts';
import { gather } from '../../data/columns/gather.ts';
import { valueReader } from '../../data/columns/read.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import { isWideDecimal } from '../../data/columns/storage.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import { narrowLongs, ChunkedColumn } from '../codegen/column-sinks.ts';
import { MOMENTS, type Moments } from '../functions/statistics.ts';
import type { Primitive, AggregateCall } from '../logical.ts';
import { adderOf } from '../values/totals.ts';
import { fieldColumns, groupColumn, numberInOrder, orderByGroup, splitGroups, usedElements } from '../vectors/group.ts';
import type { Groups, TypedColumn } from '../vectors/group.ts';
import { compareRows, valueWords } from '../vectors/sort-words.ts';
import { nullsOf, doublesOf } from '../vectors/words.ts';
import { newInts, zeroInts, type Workspace } from '../vectors/workspace.ts';
import { foldGroups, FOLDS, type MergingFold } from './folds.ts';

/** One aggregate, over all groups at once. Each method gives a column with a row for each group. */
export interface Aggregator {
  stateType(call: AggregateCall): DataType;
  /** Reduces one partition's rows to a state. */
  reduce(space: Workspace, groups: Groups, args: TypedColumn[], call: AggregateCall): Column;
  /** Merges the states of all partitions, which arrive in partition order, into the result. */
  merge(space: Workspace, groups: Groups, states: TypedColumn, call: AggregateCall): Column;
  /**
   * Merges the states of the first partitions into a state that can take their place, without changing a bit of the
   * result. It is left out where `merge` does that, because the result is a state.
   */
  combine?(space: Workspace, groups: Groups, states: TypedColumn, call: AggregateCall): Column;
}

// Counts, sums and moments, whose state has a fixed size.

type Numbers = Uint8Array | Int32Array | Float32Array | Float64Array;

/** Counts each group's rows in which none of the columns is null. */
function countNonNull(space: Workspace, groups: Groups, columns: Pick<TypedColumn, 'column'>[]): Slice<'i32'> {
  const flags = columns.flatMap(({ column }) => nullsOf(space, column) ?? []);
  if (flags.length === 0 && groups.sizes) return groups.sizes;
  const { ids } = groups;
  const [counts, slice] = allocateZeros(space, 'i32', groups.count);
  for (let row = 0; row < ids.length; row++) {
    let isNull = 0;
    for (let i = 0; i < flags.length; i++) isNull |= flags[i][row];
    counts[ids[row]] += 1 - isNull;
  }
  return slice;
}

/** Flags the groups that have no value, if there are any. */
function groupsWithoutValue(space: Workspace, groups: Groups, column: Column): Slice<'u8'> | undefined {
  const counts = space.heap.view(countNonNull(space, groups, [{ column }]));
  if (!counts.includes(0)) return undefined;
  const [flags, slice] = allocateArray(space, 'u8', counts.length);
  for (let group = 0; group < counts.length; group++) flags[group] = counts[group] === 0 ? 1 : 0;
  return slice;
}

/** A null row holds 0, so it can be added like any other. */
function addUp(ids: Int32Array, values: Numbers, sums: Float64Array): void {
  if (sums.length > 1) {
    for (let row = 0; row < ids.length; row++) sums[ids[row]] += values[row];
    return;
  }
  let total = 0;
  for (let row = 0; row < values.length; row++) total += values[row];
  sums[0] = total;
}

/** Whether every sum of these integers is exact as a double. */
function staysExact(values: Numbers): boolean {
  if (values instanceof Int32Array && values.length < 2 ** 22) return true;
  let total = 0;
  for (let row = 0; row < values.length; row++) total += Math.abs(values[row]);
  return total <= Number.MAX_SAFE_INTEGER;
}

function sumOneByOne(space: Workspace, { ids, count }: Groups, { column, type }: TypedColumn, total: DataType): Column {
  const valueAt = valueReader(space.heap, column, type);
  const add = adderOf(total);
  const sums = Array.from({ length: count }, (): Long | null => null);
  for (let row = 0; row < ids.length; row++) {
    const value = valueAt(row) as Long | null;
    if (value !== null) sums[ids[row]] = add(sums[ids[row]] ?? 0, value);
  }
  return packColumn(space, total, sums);
}

/** The values as plain numbers, unless some are too large for that. */
function safeNumbersOf(space: Workspace, column: Column): Numbers | undefined {
  if (column.encoding === 'struct') {
    const [high, low] = column.fields.map((part) => safeNumbersOf(space, part));
    if (!high) return undefined;
    for (let row = 0; row < high.length; row++) if (high[row] !== 0) return undefined;
    return low;
  }
  const values = space.heap.view((column as Encoded<'plain'>).values);
  return values instanceof BigInt64Array ? undefined : values;
}

/** `total` is the type of the sums. A decimal one has the scale of the values. */
function sumColumn(space: Workspace, groups: Groups, input: TypedColumn, total: DataType): Column {
  const isDouble = total.kind === 'double';
  const values = safeNumbersOf(space, input.column);
  if (!values || !(isDouble || staysExact(values))) return sumOneByOne(space, groups, input, total);
  const [sums, slice] = allocateZeros(space, 'f64', groups.count);
  addUp(groups.ids, values, sums);
  const nulls = groupsWithoutValue(space, groups, input.column);
  if (!isWideDecimal(total)) return plain(isDouble ? slice : narrowLongs(space, slice), nulls);
  const fields = [plain(allocateZeros(space, 'i32', groups.count)[1]), plain(narrowLongs(space, slice))];
  return { encoding: 'struct', fields, ...(nulls && { nulls }) };
}

const sum: Aggregator = {
  stateType: (call) => call.attribute.type,
  reduce: (space, groups, [value], call) => sumColumn(space, groups, value, call.attribute.type),
  merge: (space, groups, states) => sumColumn(space, groups, states, states.type),
};

const countRows: Aggregator = {
  stateType: () => LONG,
  reduce: (space, groups, args) => plain(countNonNull(space, groups, args)),
  merge: (space, groups, states) => ({ ...sumColumn(space, groups, states, LONG), nulls: undefined }),
};

const MOMENT_FIELDS = 6;

/** Merges a sample into the moments at `at`. The update, by Chan, Golub and LeVeque, avoids cancellation error. */
export function addMoments(
  state: Float64Array | Moments,
  at: number,
  n: number,
  x: number,
  y: number,
  xx = 0,
  yy = 0,
  xy = 0,
): void {
  if (n === 0) return;
  const total = state[at] + n;
  const dx = x - state[at + 1];
  const dy = y - state[at + 2];
  if (n === 1) {
    // One row is added in Spark's order of operations, so that the last digits agree.
    state[at] = total;
    state[at + 1] += dx / total;
    state[at + 2] += dy / total;
    state[at + 3] += xx + dx * (dx - dx / total);
    state[at + 4] += yy + dy * (dy - dy / total);
    state[at + 5] += xy + dx * (y - state[at + 2]);
    return;
  }
  const weight = (state[at] * n) / total;
  state[at] = total;
  state[at + 1] += dx * (n / total);
  state[at + 2] += dy * (n / total);
  state[at + 3] += xx + dx * weight * dx;
  state[at + 4] += yy + dy * weight * dy;
  state[at + 5] += xy + dx * weight * dy;
}

function momentsColumn(space: Workspace, state: Float64Array): Column {
  const fields = Array.from({ length: MOMENT_FIELDS }, (_, field) => {
    const [values, slice] = allocateArray(space, 'f64', state.length / MOMENT_FIELDS);
    for (let group = 0; group < values.length; group++) values[group] = state[group * MOMENT_FIELDS + field];
    return plain(slice);
  });
  return { encoding: 'struct', fields };
}

/** The moments of the rows in which neither argument is null. */
const moments: Aggregator = {
  stateType: () => MOMENTS,
  reduce(space, { ids, count }, args) {
    const [state] = allocateZeros(space, 'f64', count * MOMENT_FIELDS);
    const [xs, ys] = args.map(({ column }) => doublesOf(space, column));
    const [nullXs, nullYs] = args.map(({ column }) => nullsOf(space, column));
    for (let row = 0; row < ids.length; row++) {
      if (!nullXs?.[row] && !nullYs?.[row]) addMoments(state, ids[row] * MOMENT_FIELDS, 1, xs[row], ys[row]);
    }
    return momentsColumn(space, state);
  },
  merge(space, { ids, count }, states) {
    const [state] = allocateZeros(space, 'f64', count * MOMENT_FIELDS);
    const [n, x, y, xx, yy, xy] = fieldColumns(states).map(({ column }) => doublesOf(space, column));
    for (let row = 0; row < ids.length; row++)
      addMoments(state, ids[row] * MOMENT_FIELDS, n[row], x[row], y[row], xx[row], yy[row], xy[row]);
    return momentsColumn(space, state);
  },
};

// Aggregates of a value and a key. Each selects one row among those whose key is not null, and gives its value.

/** Writes each group's chosen row to `best`, which starts as -1. */
type Choose = (space: Workspace, ids: Int32Array, key: TypedColumn, best: Int32Array) => void;

function selectingRow(choose: Choose): Aggregator {
  const chosenRows = (space: Workspace, { ids, count }: Groups, key: TypedColumn): Int32Array => {
    const best = newInts(space, count).fill(-1);
    choose(space, ids, key, best);
    return best;
  };
  const aggregator: Aggregator = {
    stateType: ({ args }) => tupleOf(args[0].type, args[1].type),
    reduce(space, groups, [value, key]) {
      const best = chosenRows(space, groups, key);
      const values = gather(space, value.column, best);
      return {
        encoding: 'struct',
        fields: [values, key.column === value.column ? values : gather(space, key.column, best)],
      };
    },
    merge(space, groups, states) {
      const [value, key] = fieldColumns(states);
      return gather(space, value.column, chosenRows(space, groups, key));
    },
    combine: (space, groups, states, call) => aggregator.reduce(space, groups, fieldColumns(states), call),
  };
  return aggregator;
}

/** As in Spark, the last of the rows that tie wins. */
function extreme(sign: number): Aggregator {
  return selectingRow((space, ids, key, best) => {
    const nulls = nullsOf(space, key.column);
    const words = valueWords(space, key, ids.length);
    for (let row = 0; row < ids.length; row++) {
      if (nulls?.[row]) continue;
      if (best[ids[row]] < 0 || sign * compareRows(words, row, best[ids[row]]) >= 0) best[ids[row]] = row;
    }
  });
}

const minBy = extreme(-1);
const maxBy = extreme(1);

const firstValue = selectingRow((space, ids, key, best) => {
  const nulls = nullsOf(space, key.column);
  for (let row = ids.length - 1; row >= 0; row--) if (!nulls?.[row]) best[ids[row]] = row;
});

const lastValue = selectingRow((space, ids, key, best) => {
  const nulls = nullsOf(space, key.column);
  for (let row = 0; row < ids.length; row++) if (!nulls?.[row]) best[ids[row]] = row;
});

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
    combine(space, groups, states) {
      const [elementGroups, values] = flatten(space, groups, states);
      return listsOf(space, elementGroups, values.column);
    },
  };
}

/** Numbers the distinct values within each group, in order of first appearance. */
export function groupWithin(space: Workspace, groups: Groups, values: TypedColumn): ReturnType<typeof numberInOrder> {
  return numberInOrder(space, splitGroups(space, groups, groupColumn(space, values, groups.ids.length)));
}

const collect = ofValues((space, groups, values) => listsOf(space, groups, values.column));

/** Among equally frequent values, a `sign` of -1 chooses the least, 1 the greatest, and 0 the first to appear. */
function mode(sign: number): Aggregator {
  return ofValues((space, groups, values) => {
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

/** `ranked` gives each of the `count` values by its place in their order. */
export function percentileOf(ranked: (rank: number) => Long, count: number, fraction: number, exact: boolean): Long {
  if (!exact) return ranked(Math.max(0, Math.ceil(fraction * count) - 1));
  const position = (count - 1) * fraction;
  const [below, above] = [Math.floor(position), Math.ceil(position)];
  const [low, high] = [Number(ranked(below)), Number(ranked(above))];
  return low === high ? low : (above - position) * low + (position - below) * high;
}

/** Gives the function that sorts a range of the rows of a column of numbers, in place where it can. */
function sorterOf(
  space: Workspace,
  { column, type }: TypedColumn,
): (start: number, end: number) => ArrayLike<Long> & { reverse(): unknown } {
  if (column.encoding === 'plain') {
    const values = space.heap.view(column.values);
    return (start, end) => values.subarray(start, end).sort();
  }
  const valueAt = valueReader(space.heap, column, type);
  return (start, end) => Array.from({ length: end - start }, (_, i) => valueAt(start + i) as Long).sort(compareNumbers);
}

const percentile = ofValues((space, groups, values, { attribute, percentiles }) => {
  const { fractions, exact, descending } = percentiles!;
  const offsets = newInts(space, groups.count + 1);
  const order = orderByGroup(space, groups, offsets);
  const sortedPart = sorterOf(space, { ...values, column: gather(space, values.column, order) });
  const results = new ChunkedColumn(space, attribute.type);
  for (let group = 0; group < groups.count; group++) {
    const sorted = sortedPart(offsets[group], offsets[group + 1]);
    if (descending) sorted.reverse();
    const found =
      sorted.length > 0
        ? fractions.map((fraction) => percentileOf((rank) => sorted[rank], sorted.length, fraction, exact))
        : null;
    results.add(found && (attribute.type.kind === 'array' ? found : found[0]));
  }
  return results.finish();
});

function folding({ add, merge }: MergingFold): Aggregator {
  return {
    stateType: (call) => call.attribute.type,
    reduce: (space, groups, args, call) => foldGroups(space, groups, args, call.attribute.type, add),
    merge: (space, groups, states) => foldGroups(space, groups, [states], states.type, (a, [b]) => merge(a, b)),
  };
}

export const AGGREGATORS: Record<Primitive, Aggregator> = {
  count: countRows,
  sum,
  min_by: minBy,
  max_by: maxBy,
  first: firstValue,
  last: lastValue,
  collect,
  percentile,
  mode: mode(0),
  least_mode: mode(-1),
  greatest_mode: mode(1),
  moments,
  bit_and: folding(FOLDS.bit_and),
  bit_or: folding(FOLDS.bit_or),
  bit_xor: folding(FOLDS.bit_xor),
  shape: folding(FOLDS.shape),
  histogram: folding(FOLDS.histogram),
};
