// Aggregates of a value and a key. Each selects one row among those whose key is not null, and gives its value.
import { plain } from '../../data/columns/build.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { tupleOf } from '../../data/columns/data-types.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import { fieldColumns, type TypedColumn } from '../vectors/group.ts';
import type { Groups } from '../vectors/numbering.ts';
import { compareRows, valueWords } from '../vectors/sort-words.ts';
import { doublesOf, nullsOf } from '../vectors/words.ts';
import { newInts, viewAddresses, type Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';
import { stateKernels } from './state-kernels.ts';
import { groupsWithoutValue } from './sums.ts';

/** Writes each group's chosen row to `best`, which starts as -1. */
type Choose = (space: Workspace, ids: Int32Array, key: TypedColumn, best: Int32Array) => void;

function chosenRows(space: Workspace, { ids, count }: Groups, key: TypedColumn, choose: Choose): Int32Array {
  const best = newInts(space, count).fill(-1);
  choose(space, ids, key, best);
  return best;
}

function selectingRow(choose: Choose): Aggregator {
  const aggregator: Aggregator = {
    stateType: ({ args }) => tupleOf(args[0].type, args[1].type),
    reduce(space, groups, [value, key]) {
      const best = chosenRows(space, groups, key, choose);
      const values = gather(space, value.column, best);
      return {
        encoding: 'struct',
        fields: [values, key.column === value.column ? values : gather(space, key.column, best)],
      };
    },
    merge(space, groups, states) {
      const [value, key] = fieldColumns(states);
      return gather(space, value.column, chosenRows(space, groups, key, choose));
    },
    combine: (space, groups, states, call) => aggregator.reduce(space, groups, fieldColumns(states), call),
  };
  return aggregator;
}

/** As in Spark, the last of the rows that tie wins. */
function chooseExtreme(sign: number): Choose {
  return (space, ids, key, best) => {
    const nulls = nullsOf(space, key.column);
    const words = valueWords(space, key, ids.length);
    for (let row = 0; row < ids.length; row++) {
      if (nulls?.[row]) continue;
      if (best[ids[row]] < 0 || sign * compareRows(words, row, best[ids[row]]) >= 0) best[ids[row]] = row;
    }
  };
}

/** The ends of each encoding's order. */
const EXTREMES = {
  i32: { kernel: 'extremeInts', least: -(2 ** 31), greatest: 2 ** 31 - 1 },
  i64: { kernel: 'extremeLongs', least: -(2n ** 63n), greatest: 2n ** 63n - 1n },
  f64: { kernel: 'extremeDoubles', least: -Infinity, greatest: NaN },
} as const;

/** Each group's least or greatest number, in one pass and with no row to look up. */
function extremeNumbers(space: Workspace, groups: Groups, column: Encoded<'plain'>, isMax: boolean): Column {
  const encoding = column.values.$slice === 'i32' || column.values.$slice === 'i64' ? column.values.$slice : 'f64';
  const { kernel, least, greatest } = EXTREMES[encoding];
  const values = encoding === 'f64' ? doublesOf(space, column) : space.heap.view(column.values);
  const [extremes, slice] = allocateArray(space, encoding, groups.count);
  extremes.fill((isMax ? least : greatest) as never);
  const arrays = viewAddresses(groups.ids, values, nullsOf(space, column), extremes);
  stateKernels(space.heap)[kernel](groups.ids.length, isMax, ...arrays);
  const nulls = groupsWithoutValue(space, groups, column);
  if (nulls) {
    const [flags, zero] = [space.heap.view(nulls), encoding === 'i64' ? 0n : 0];
    for (let group = 0; group < flags.length; group++) if (flags[group]) extremes[group] = zero;
  }
  return plain(slice, nulls);
}

/** `min` or `max`, whose value is its own key, and so its whole state. */
function extremeValue(sign: number): Aggregator {
  const reduce = (space: Workspace, groups: Groups, key: TypedColumn): Column =>
    key.column.encoding === 'plain' && key.column.values.$slice !== 'u8'
      ? extremeNumbers(space, groups, key.column, sign > 0)
      : gather(space, key.column, chosenRows(space, groups, key, chooseExtreme(sign)));
  return {
    stateType: ({ args }) => args[0].type,
    reduce: (space, groups, [key]) => reduce(space, groups, key),
    merge: reduce,
  };
}

export const [minValue, maxValue] = [-1, 1].map(extremeValue);
export const [minBy, maxBy] = [-1, 1].map((sign) => selectingRow(chooseExtreme(sign)));

export const firstValue = selectingRow((space, ids, key, best) => {
  const nulls = nullsOf(space, key.column);
  for (let row = ids.length - 1; row >= 0; row--) if (!nulls?.[row]) best[ids[row]] = row;
});

export const lastValue = selectingRow((space, ids, key, best) => {
  const nulls = nullsOf(space, key.column);
  for (let row = 0; row < ids.length; row++) if (!nulls?.[row]) best[ids[row]] = row;
});
