import { tupleOf } from '../../data/columns/data-types.ts';
import { gather } from '../../data/columns/gather.ts';
import { fieldColumns, type Groups, type TypedColumn } from '../vectors/group.ts';
import { compareRows, valueWords } from '../vectors/sort-words.ts';
import { nullsOf } from '../vectors/words.ts';
import { newInts, type Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';

// Aggregates of a value and a key. Each selects one row among those whose key is not null, and gives its value.

/** Writes each group's chosen row to `best`, which starts as -1. */
type Choose = (space: Workspace, ids: Int32Array, key: TypedColumn, best: Int32Array) => void;

function selectingRow(choose: Choose): Aggregator {
  const chosenRows = (space: Workspace, { ids, count }: Groups, key: TypedColumn): Int32Array => {
    const best = newInts(space, count).fill(-1);
    choose(space, ids, key, best);
    return best;
  };
  return {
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
  };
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

export const minBy = extreme(-1);
export const maxBy = extreme(1);

export const first = selectingRow((space, ids, key, best) => {
  const nulls = nullsOf(space, key.column);
  for (let row = ids.length - 1; row >= 0; row--) if (!nulls?.[row]) best[ids[row]] = row;
});

export const last = selectingRow((space, ids, key, best) => {
  const nulls = nullsOf(space, key.column);
  for (let row = 0; row < ids.length; row++) if (!nulls?.[row]) best[ids[row]] = row;
});
