import { arrayOf, isIntegral, tupleOf } from '../../data/columns/data-types.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import { semanticKey, type Bound } from '../bound.ts';
import { evaluateAt, evaluateTyped } from '../codegen/evaluate.ts';
import type { AggregateCall, Primitive } from '../logical.ts';
import { fieldColumns, groupSparsely, type TypedColumn } from '../vectors/group.ts';
import { countGroups, isOrdered, numberInOrder, type Groups } from '../vectors/numbering.ts';
import { Rows } from '../vectors/rows.ts';
import { sequentialInts, gatherInts, withScratch, type Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';
import { bracketedPercentile } from './bracketed-percentile.ts';
import { guardedInputs } from './guarded-calls.ts';
import { flatten, groupWithin, listsOf } from './lists.ts';
import { AGGREGATORS } from './primitives.ts';
import { maxValue, minValue } from './selecting.ts';

function distinctWithinGroups(space: Workspace, groups: Groups, values: TypedColumn): [Groups, TypedColumn] {
  const { firstRows } = groupWithin(space, groups, values);
  const ids = gatherInts(space, groups.ids, firstRows);
  return [
    { ids, count: groups.count },
    { column: gather(space, values.column, firstRows), type: values.type },
  ];
}

/** Wraps any DISTINCT aggregate. The state lists the distinct arguments, and the aggregate runs after the merge. */
const overDistinct: Aggregator = {
  stateType: ({ args }) => arrayOf(tupleOf(...args.map((arg) => arg.type))),
  reduce(space, groups, args) {
    const column: Column = { encoding: 'struct', fields: args.map((arg) => arg.column) };
    const [distinctGroups, tuples] = distinctWithinGroups(space, groups, {
      column,
      type: tupleOf(...args.map((arg) => arg.type)),
    });
    return listsOf(space, distinctGroups, tuples.column);
  },
  merge(space, groups, states, call) {
    const [distinctGroups, tuples] = distinctWithinGroups(space, ...flatten(space, groups, states));
    return aggregateComplete(space, distinctGroups, { ...call, distinct: false }, fieldColumns(tuples));
  },
  combine(space, groups, states) {
    const [distinctGroups, tuples] = distinctWithinGroups(space, ...flatten(space, groups, states));
    return listsOf(space, distinctGroups, tuples.column);
  },
};

function aggregatorOf(call: AggregateCall): Aggregator {
  if (call.percentiles?.brackets) return bracketedPercentile;
  if (call.distinct) return overDistinct;
  const { primitive, args } = call;
  if ((primitive === 'min_by' || primitive === 'max_by') && semanticKey(args[0]) === semanticKey(args[1]))
    return primitive === 'min_by' ? minValue : maxValue;
  return AGGREGATORS[primitive];
}

export function stateTypeOf(call: AggregateCall): DataType {
  return aggregatorOf(call).stateType(call);
}

/** Runs both phases at once, for groups whose rows are all in this partition. */
export function aggregateComplete(space: Workspace, groups: Groups, call: AggregateCall, args: TypedColumn[]): Column {
  const aggregator = aggregatorOf(call);
  const states = { column: aggregator.reduce(space, groups, args, call), type: stateTypeOf(call) };
  return aggregator.merge(space, { ids: sequentialInts(space, groups.count), count: groups.count }, states, call);
}

export interface AggregateSpec {
  /**
   * `partial` gives the keys and each call's state. `final` takes those, and gives the keys and the results. `combine`
   * takes those too, and gives one state for each key.
   */
  phase: 'partial' | 'combine' | 'final';
  keys: Bound[];
  calls: AggregateCall[];
}

/** The groups, and the first row of each non-empty one. If some may be empty, `used` has the ids of the others. */
function groupsOf(
  space: Workspace,
  keys: TypedColumn[],
  rows: number,
): { groups: Groups; firstRows: Int32Array; used?: Int32Array } {
  const sparse = groupSparsely(space, keys, rows);
  if (keys.length === 0) {
    const [size, sizes] = allocateArray(space, 'i32', 1);
    size[0] = rows;
    return { groups: { ...sparse, sizes }, firstRows: new Int32Array() };
  }
  // With few groups, aggregating some empty ones costs less than renumbering every row.
  if (isOrdered(sparse) || sparse.count > rows / 2) {
    const groups = numberInOrder(space, sparse);
    return { groups, firstRows: groups.firstRows };
  }
  const [groups, firstRows] = countGroups(space, sparse);
  return { groups, firstRows, used: gatherInts(space, groups.ids, firstRows) };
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

/** Groups come out in order of first appearance. With no key there is one group, even if there is no row. */
export function aggregateRows(outer: Workspace, rows: Rows, { phase, keys, calls }: AggregateSpec): Rows {
  const batch = withScratch(outer, (space) => {
    const keyColumns = evaluateTyped(space, rows, keys);
    const { groups, firstRows, used } = groupsOf(space, keyColumns, rows.count);
    const guarded = phase === 'partial' ? guardedInputs(space, rows, calls) : undefined;
    const compute = (scratch: Workspace, call: AggregateCall, i: number): Column => {
      const own = guarded?.get(call);
      if (own) {
        const part = { ids: gatherInts(scratch, groups.ids, own.positions), count: groups.count };
        return aggregatorOf(call).reduce(scratch, part, evaluateAt(scratch, rows, own.positions, own.args), call);
      }
      if (phase === 'partial')
        return aggregatorOf(call).reduce(scratch, groups, evaluateTyped(scratch, rows, argumentsOf(call)), call);
      const states = rows.columns[keys.length + i];
      const column = { column: states.get(), type: states.type };
      const aggregator = aggregatorOf(call);
      if (phase === 'combine' && aggregator.combine) return aggregator.combine(scratch, groups, column, call);
      return aggregator.merge(scratch, groups, column, call);
    };
    const results = calls.map((call, i) =>
      withScratch(space, (scratch) =>
        used ? gather(scratch, compute(scratch, call, i), used) : compute(scratch, call, i),
      ),
    );
    return {
      rows: used?.length ?? groups.count,
      columns: [
        ...keyColumns.map(({ column }) => withoutNegativeZeros(space, gather(space, column, firstRows))),
        ...results,
      ],
    };
  });
  const resultTypes = calls.map((call) => (phase === 'final' ? call.attribute.type : stateTypeOf(call)));
  return Rows.of(batch, [...keys.map((key) => key.type), ...resultTypes]);
}
