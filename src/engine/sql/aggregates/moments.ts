import { plain } from '../../data/columns/build.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import { MOMENTS, type Moments } from '../functions/statistics.ts';
import { fieldColumns } from '../vectors/group.ts';
import { doublesOf, nullsOf } from '../vectors/words.ts';
import { viewAddresses, type Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';
import { stateKernels } from './state-kernels.ts';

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
export const moments: Aggregator = {
  stateType: () => MOMENTS,
  reduce(space, { ids, count }, args) {
    const [state] = allocateZeros(space, 'f64', count * MOMENT_FIELDS);
    const [xs, ys] = args.map(({ column }) => doublesOf(space, column));
    const [nullXs, nullYs] = args.map(({ column }) => nullsOf(space, column));
    stateKernels(space.heap).addRowsToMoments(ids.length, ...viewAddresses(ids, xs, ys, nullXs, nullYs, state));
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
