import { plain } from '../../data/columns/build.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import { MOMENTS, type Moments } from '../functions/statistics.ts';
import { fieldColumns } from '../vectors/group.ts';
import { doublesOf, nullsOf } from '../vectors/words.ts';
import type { Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';

/** The number of fields in `Moments`. */
const WIDTH = 6;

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
  const weight = (state[at] * n) / total;
  state[at] = total;
  state[at + 1] += dx * (n / total);
  state[at + 2] += dy * (n / total);
  state[at + 3] += xx + dx * weight * dx;
  state[at + 4] += yy + dy * weight * dy;
  state[at + 5] += xy + dx * weight * dy;
}

function toColumn(space: Workspace, state: Float64Array): Column {
  const fields = Array.from({ length: WIDTH }, (_, field) => {
    const [values, slice] = allocateArray(space, 'f64', state.length / WIDTH);
    for (let group = 0; group < values.length; group++) values[group] = state[group * WIDTH + field];
    return plain(slice);
  });
  return { encoding: 'struct', fields };
}

/** The moments of the rows in which neither argument is null. */
export const moments: Aggregator = {
  stateType: () => MOMENTS,
  reduce(space, { ids, count }, args) {
    const [state] = allocateZeros(space, 'f64', count * WIDTH);
    const [xs, ys] = args.map(({ column }) => doublesOf(space, column));
    const [nullXs, nullYs] = args.map(({ column }) => nullsOf(space, column));
    for (let row = 0; row < ids.length; row++) {
      if (!nullXs?.[row] && !nullYs?.[row]) addMoments(state, ids[row] * WIDTH, 1, xs[row], ys[row]);
    }
    return toColumn(space, state);
  },
  merge(space, { ids, count }, states) {
    const [state] = allocateZeros(space, 'f64', count * WIDTH);
    const [n, x, y, xx, yy, xy] = fieldColumns(states).map(({ column }) => doublesOf(space, column));
    for (let row = 0; row < ids.length; row++)
      addMoments(state, ids[row] * WIDTH, n[row], x[row], y[row], xx[row], yy[row], xy[row]);
    return toColumn(space, state);
  },
};
