import { plain } from '../../data/columns/build.ts';
import { DOUBLE, tupleOf } from '../../data/columns/data-types.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import { fixed, type Definition, type Definitions } from '../functions/definition.ts';
import { fieldColumns } from '../kernels/group.ts';
import { doublesOf, nullsOf } from '../kernels/words.ts';
import type { Workspace } from '../kernels/workspace.ts';
import type { Aggregator } from './aggregator.ts';

/** The count, the two means, and the sums of products of deviations from them. */
export type Moments = [n: number, meanX: number, meanY: number, xx: number, yy: number, xy: number];

const WIDTH = 6;

export const MOMENTS = tupleOf(...Array.from({ length: WIDTH }, () => DOUBLE));

/** Adds a sample to the moments at `at`, by the update of Chan, Golub and LeVeque, which loses no precision to squares. */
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

/** Over the rows in which neither argument is null. */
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

function statistic(fewestRows: number, compute: (moments: Moments) => number | null): Definition {
  return fixed([MOMENTS], DOUBLE, (state: Moments) => (state[0] < fewestRows ? null : compute(state)));
}

export const STATISTIC_FUNCTIONS: Definitions = {
  $var_samp: statistic(2, ([n, , , xx]) => xx / (n - 1)),
  $var_pop: statistic(1, ([n, , , xx]) => xx / n),
  $stddev_samp: statistic(2, ([n, , , xx]) => Math.sqrt(xx / (n - 1))),
  $stddev_pop: statistic(1, ([n, , , xx]) => Math.sqrt(xx / n)),
  $covar_samp: statistic(2, ([n, , , , , xy]) => xy / (n - 1)),
  $covar_pop: statistic(1, ([n, , , , , xy]) => xy / n),
  $corr: statistic(2, ([, , , xx, yy, xy]) => (xx * yy === 0 ? null : xy / Math.sqrt(xx * yy))),
};
