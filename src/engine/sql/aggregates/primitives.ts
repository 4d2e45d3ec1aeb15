import type { Primitive } from '../logical.ts';
import type { Aggregator } from './aggregator.ts';
import { foldGroups, FOLDS, type MergingFold } from './folds.ts';
import { collect, mode } from './lists.ts';
import { moments } from './moments.ts';
import { percentile } from './percentile.ts';
import { firstValue, lastValue, maxBy, minBy } from './selecting.ts';
import { countRows, sum } from './sums.ts';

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
