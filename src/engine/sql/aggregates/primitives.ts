import { arrayOf, holdsKind, tupleOf } from '../../data/columns/data-types.ts';
import { gather } from '../../data/columns/gather.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import { semanticKey } from '../bound.ts';
import type { AggregateCall, Primitive } from '../logical.ts';
import { fieldColumns, type TypedColumn } from '../vectors/group.ts';
import type { Groups } from '../vectors/numbering.ts';
import { sequentialInts, gatherInts, type Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';
import { bracketedPercentile } from './bracketed-percentile.ts';
import { foldGroups, FOLDS, type MergingFold } from './folds.ts';
import { collect, flatten, groupWithin, listsOf, mode } from './lists.ts';
import { moments } from './moments.ts';
import { percentile } from './percentile.ts';
import { firstValue, lastValue, maxBy, maxValue, minBy, minValue } from './selecting.ts';
import { countRows, sum } from './sums.ts';

function folding({ add, merge }: MergingFold): Aggregator {
  return {
    stateType: (call) => call.attribute.type,
    reduce: (space, groups, args, call) => foldGroups(space, groups, args, call.attribute.type, add),
    merge: (space, groups, states) => foldGroups(space, groups, [states], states.type, (a, [b]) => merge(a, b)),
  };
}

const AGGREGATORS: Record<Primitive, Aggregator> = {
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
  product: folding(FOLDS.product),
  shape: folding(FOLDS.shape),
  histogram: folding(FOLDS.histogram),
};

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

export function aggregatorOf(call: AggregateCall): Aggregator {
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

/** Whether the results for parts of a group can be merged into the result for all of it. */
export function resultIsState(call: AggregateCall): boolean {
  return aggregatorOf(call).combine === undefined;
}

/** Whether the bits of the result may depend on which rows were reduced together, as those of a sum of doubles do. */
export function dependsOnGrouping(call: AggregateCall): boolean {
  const { type } = call.attribute;
  return resultIsState(call) && (holdsKind(type, 'double') || holdsKind(type, 'float'));
}

/** Runs both phases at once, for groups whose rows are all in this partition. */
export function aggregateComplete(space: Workspace, groups: Groups, call: AggregateCall, args: TypedColumn[]): Column {
  const aggregator = aggregatorOf(call);
  const states = { column: aggregator.reduce(space, groups, args, call), type: stateTypeOf(call) };
  return aggregator.merge(space, { ids: sequentialInts(space, groups.count), count: groups.count }, states, call);
}
