import { groupBy } from '../../core/common/group-by.ts';
import { isIntegral } from '../../data/columns/data-types.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import { semanticKey, type Bound } from '../bound.ts';
import { evaluateAt, evaluateTyped } from '../codegen/evaluate.ts';
import type { AggregateCall, Primitive } from '../logical.ts';
import { groupSparsely, type TypedColumn } from '../vectors/group.ts';
import { countGroups, isOrdered, numberInOrder, type Groups, type OrderedGroups } from '../vectors/numbering.ts';
import { keysSeldomRepeat } from '../vectors/repeats.ts';
import { Rows } from '../vectors/rows.ts';
import { sequentialInts, gatherInts, withScratch, zeroInts, type Workspace } from '../vectors/workspace.ts';
import { guardedInputs } from './guarded-calls.ts';
import { aggregatorOf, dependsOnGrouping, stateTypeOf } from './primitives.ts';

export interface AggregateSpec {
  /**
   * `partial` gives the keys and each call's state. `final` takes those, and gives the keys and the results. `combine`
   * takes those too, and gives one state for each key.
   */
  phase: 'partial' | 'combine' | 'final';
  keys: Bound[];
  calls: AggregateCall[];
}

/** Turns -0 into 0 in place, since the two are one key, whichever comes first. */
function withoutNegativeZeros(space: Workspace, column: Column): Column {
  if (column.encoding === 'struct') for (const field of column.fields) withoutNegativeZeros(space, field);
  if (column.encoding === 'list') withoutNegativeZeros(space, column.elements);
  const values = column.encoding === 'plain' && space.heap.view(column.values);
  if (values instanceof Float64Array || values instanceof Float32Array)
    for (let row = 0; row < values.length; row++) values[row] += 0;
  return column;
}

/** These read integers as doubles themselves, so `avg` of integers needs no converted copy of them. */
const READS_INTEGERS: readonly Primitive[] = ['count', 'sum', 'moments'];

function argumentsOf({ primitive, distinct, args }: AggregateCall): Bound[] {
  if (distinct || !READS_INTEGERS.includes(primitive)) return args;
  return args.map((arg) =>
    arg.kind === 'cast' && arg.type.kind === 'double' && isIntegral(arg.args[0].type) ? arg.args[0] : arg,
  );
}

interface Grouping {
  groups: Groups;
  /** The keys of each non-empty group. */
  keys: Column[];
  /** The ids of those groups, if others may be empty. */
  used?: Int32Array;
}

function oneGroup(space: Workspace, rows: number): Grouping {
  const [size, sizes] = allocateArray(space, 'i32', 1);
  size[0] = rows;
  return { groups: { ids: zeroInts(space, rows), count: 1, sizes }, keys: [] };
}

function groupForEachRow(space: Workspace, keys: TypedColumn[], rows: number): Grouping {
  const ids = sequentialInts(space, rows);
  const groups: OrderedGroups = { ids, count: rows, firstRows: ids };
  return { groups, keys: keys.map(({ column }) => column) };
}

function groupByKeys(space: Workspace, keys: TypedColumn[], sparse: Groups): Grouping {
  const rows = sparse.ids.length;
  const keysAt = (firstRows: Int32Array): Column[] =>
    keys.map(({ column }) => withoutNegativeZeros(space, gather(space, column, firstRows)));
  if (isOrdered(sparse) || sparse.count > rows / 2) {
    const groups = numberInOrder(space, sparse);
    return { groups, keys: keysAt(groups.firstRows) };
  }
  // With few groups, aggregating some empty ones costs less than renumbering every row.
  const [groups, firstRows] = countGroups(space, sparse);
  return {
    groups: { ...groups, dropsEmpty: true },
    keys: keysAt(firstRows),
    used: gatherInts(space, groups.ids, firstRows),
  };
}

function groupingOf(space: Workspace, rows: Rows, { phase, keys, calls }: AggregateSpec): Grouping {
  if (keys.length === 0) return oneGroup(space, rows.count);
  const columns = evaluateTyped(space, rows, keys);
  // Where grouping would hardly shrink the shuffle, it is left to the next phase. That must change no bit, since the
  // sample depends on whether a filter of the keys was pushed below this step.
  const maySkip = phase === 'partial' && !calls.some(dependsOnGrouping);
  if (maySkip && keysSeldomRepeat(space, columns, rows.count)) return groupForEachRow(space, columns, rows.count);
  const sparse = groupSparsely(space, columns, rows.count);
  const sharesKeys = phase === 'partial' && isOrdered(sparse) && sparse.count === rows.count;
  return sharesKeys ? groupForEachRow(space, columns, rows.count) : groupByKeys(space, columns, sparse);
}

function onlyUsed(space: Workspace, column: Column, { used }: Grouping): Column {
  return used ? gather(space, column, used) : column;
}

/** Calls with the same arguments, such as the sum and the count of a mean, evaluate them once. */
function reduceRows(outer: Workspace, rows: Rows, grouping: Grouping, calls: AggregateCall[]): Column[] {
  const guarded = guardedInputs(outer, rows, calls);
  const states = new Map<AggregateCall, Column>();
  const identityOf = (call: AggregateCall): unknown => guarded.get(call) ?? argumentsOf(call).map(semanticKey).join();
  for (const alike of groupBy(calls, identityOf).values()) {
    const own = guarded.get(alike[0]);
    const columns = withScratch(outer, (space) => {
      const { ids, count } = grouping.groups;
      const groups = own ? { ids: gatherInts(space, ids, own.positions), count } : grouping.groups;
      const args = own
        ? evaluateAt(space, rows, own.positions, own.args)
        : evaluateTyped(space, rows, argumentsOf(alike[0]));
      return alike.map((call) => {
        const aggregator = aggregatorOf(call);
        const state = call.mergesResults
          ? aggregator.merge(space, groups, args[0], call)
          : aggregator.reduce(space, groups, args, call);
        return onlyUsed(space, state, grouping);
      });
    });
    alike.forEach((call, i) => states.set(call, columns[i]));
  }
  return calls.map((call) => states.get(call)!);
}

function mergeStates(
  outer: Workspace,
  rows: Rows,
  grouping: Grouping,
  { phase, keys, calls }: AggregateSpec,
): Column[] {
  return calls.map((call, i) =>
    withScratch(outer, (space) => {
      const { combine, merge } = aggregatorOf(call);
      const states = rows.columns[keys.length + i];
      const method = (phase === 'combine' && combine) || merge;
      return onlyUsed(
        space,
        method(space, grouping.groups, { column: states.get(), type: states.type }, call),
        grouping,
      );
    }),
  );
}

/** Groups come out in order of first appearance. With no key there is one group, even if there is no row. */
export function aggregateRows(outer: Workspace, rows: Rows, spec: AggregateSpec): Rows {
  const { phase, keys, calls } = spec;
  const batch = withScratch(outer, (space) => {
    const grouping = groupingOf(space, rows, spec);
    const results =
      phase === 'partial' ? reduceRows(space, rows, grouping, calls) : mergeStates(space, rows, grouping, spec);
    return { rows: grouping.used?.length ?? grouping.groups.count, columns: [...grouping.keys, ...results] };
  });
  const resultTypes = calls.map((call) => (phase === 'final' ? call.attribute.type : stateTypeOf(call)));
  return Rows.of(batch, [...keys.map((key) => key.type), ...resultTypes]);
}
