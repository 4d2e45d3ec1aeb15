import type { Column, DataType } from '../../data/columns/types.ts';
import type { AggregateCall } from '../logical.ts';
import type { TypedColumn } from '../vectors/group.ts';
import type { Groups } from '../vectors/numbering.ts';
import type { Workspace } from '../vectors/workspace.ts';

/** One aggregate, over all groups at once. Each method gives a column with a row for each group. */
export interface Aggregator {
  stateType(call: AggregateCall): DataType;
  /** Reduces one partition's rows to a state. */
  reduce(space: Workspace, groups: Groups, args: TypedColumn[], call: AggregateCall): Column;
  /** Merges the states of all partitions, which arrive in partition order, into the result. */
  merge: (space: Workspace, groups: Groups, states: TypedColumn, call: AggregateCall) => Column;
  /**
   * Merges the states of the first partitions into a state that can take their place, without changing a bit of the
   * result. It is left out where `merge` does that, because the result is a state.
   */
  combine?: (space: Workspace, groups: Groups, states: TypedColumn, call: AggregateCall) => Column;
}
