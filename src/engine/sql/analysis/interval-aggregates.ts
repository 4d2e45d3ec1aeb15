import { LONG } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { constant, type Bound } from '../bound.ts';
import { widestOf } from '../functions/time-arithmetic.ts';
import { isAnsiInterval } from '../values/intervals.ts';
import { apply, castTo } from './typing.ts';

function retype(value: Bound, type: DataType): Bound {
  return apply('$retype', [value, constant(null, type)]);
}

/**
 * Writes an aggregate of intervals in terms of one of their counts of months or microseconds, which `aggregate` gives.
 * Gives undefined for a call that needs no such help.
 */
export function ofIntervals(
  name: string,
  [value, ...rest]: Bound[],
  aggregate: (name: string, args: Bound[]) => Bound,
): Bound | undefined {
  if (!value || !isAnsiInterval(value.type)) return undefined;
  const counts = retype(value, LONG);
  const widest = widestOf(value.type);
  const total = (type: DataType): Bound => {
    const isTry = name.startsWith('try_');
    const sum = retype(aggregate(isTry ? 'try_sum' : 'sum', [counts, ...rest]), type);
    return isTry ? apply('$try', [sum]) : sum;
  };
  if (name === 'sum' || name === 'try_sum') return total(value.type);
  if (['avg', 'mean', 'try_avg'].includes(name))
    return apply('try_divide', [total(widest), aggregate('count', [counts])]);
  if (!/^(median|percentile.*|approx_percentile)$/.test(name)) return undefined;
  const result = aggregate(name, [counts, ...rest]);
  const type = name.includes('approx') ? value.type : widest;
  const [from, to] = [LONG, type].map((element): DataType =>
    result.type.kind === 'array' ? { kind: 'array', element } : element,
  );
  return retype(castTo(result, from), to);
}
