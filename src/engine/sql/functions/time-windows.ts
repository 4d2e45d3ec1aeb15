// The functions behind `window`, which `analysis/time-windows.ts` puts into the plan.
import { arrayOf, fieldsOf, isTemporal } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { addLongs, floorRemainder, subtractLongs } from '../values/longs.ts';
import { MAY_FAIL, type Definitions } from './definition.ts';
import { entry, unlisted } from './entry.ts';

export function windowType(time: DataType): DataType {
  return { kind: 'struct', fields: ['start', 'end'].map((name) => ({ name, type: time })) };
}

/** The type of the bounds, if this is the type of a window. */
export function timeOfWindow(type: DataType): DataType | undefined {
  const fields = fieldsOf(type);
  return fields.map(({ name }) => name).join() === 'start,end' &&
    isTemporal(fields[1].type) &&
    fields[1].type.kind !== 'date'
    ? fields[1].type
    : undefined;
}

/** The last window that holds the time. */
function lastWindow(time: Long, duration: number, slide: number, offset: number): [Long, Long] {
  const start = subtractLongs(time, floorRemainder(subtractLongs(time, offset), slide));
  return [start, addLongs(start, duration)];
}

function allWindows(time: Long, duration: number, slide: number, offset: number): Value[] {
  const windows: Value[] = [];
  for (let [start, end] = lastWindow(time, duration, slide, offset); end > time;) {
    windows.push([start, end]);
    [start, end] = [subtractLongs(start, slide), subtractLongs(end, slide)];
  }
  return windows;
}

export const TIME_WINDOW_FUNCTIONS: Definitions = {
  $tumbling_window: unlisted((types) => ({
    params: types,
    returns: windowType(types[0]),
    run: lastWindow,
    ...MAY_FAIL,
  })),
  $sliding_windows: unlisted((types) => ({
    params: types,
    returns: arrayOf(windowType(types[0])),
    run: allWindows,
    ...MAY_FAIL,
  })),
  window_time: entry('window', 'The last microsecond of a window.', (types) => {
    const returns = types.length === 1 ? timeOfWindow(types[0]) : undefined;
    const run = ([, end]: (Long | null)[]): Value => (end === null ? null : subtractLongs(end, 1));
    return returns && { params: types, returns, run };
  }),
};
