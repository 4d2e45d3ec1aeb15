import type { Long, Value } from '../../data/columns/values.ts';
import { addLongs } from '../functions/longs.ts';
import { presentComparator } from '../functions/ordering.ts';
import type { AggregateCall } from '../logical.ts';
import { addMoments, type Moments } from './statistics.ts';

/** An aggregate that has its result ready after each row. The state starts as null, and is the result by default. */
export interface Fold {
  add(state: Value, args: Value[]): Value;
  result?(state: Value): Value;
}

function extreme(call: AggregateCall, sign: number): Fold {
  const compare = presentComparator(call.args[1].type);
  return {
    add: (best, [value, key]) =>
      key !== null && (best === null || sign * compare(key, (best as Value[])[1]) >= 0) ? [value, key] : best,
    result: (best) => (best as Value[])[0],
  };
}

function addToMoments(state: Value, [x, y]: Value[]): Value {
  if (x === null || y === null) return state;
  const moments = [...((state as Moments | null) ?? [0, 0, 0, 0, 0, 0])] as Moments;
  addMoments(moments, 0, 1, x as number, y as number);
  return moments;
}

export function runningFold(call: AggregateCall): Fold | undefined {
  switch (call.primitive) {
    case 'count':
      return { add: (count, args) => Number(count) + (args.includes(null) ? 0 : 1) };
    case 'sum': {
      const plus =
        call.attribute.type.kind === 'long' ? addLongs : (a: Long, b: Long): Long => (a as number) + (b as number);
      return { add: (sum, args) => (args[0] === null ? sum : plus((sum as Long | null) ?? 0, args[0] as Long)) };
    }
    case 'min_by':
    case 'max_by':
      return extreme(call, call.primitive === 'min_by' ? -1 : 1);
    case 'moments':
      return { add: addToMoments };
    default:
      return undefined;
  }
}
