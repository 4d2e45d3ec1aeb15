import { KindlingError } from '../engine/core/common/errors.ts';
import { checkArgument, is } from '../engine/core/common/options.ts';

/** For `randomSplit`: the ends of ranges in proportion to the weights, which meet end to end from 0 to exactly 1. */
export function splitBounds(weights: readonly number[]): number[] {
  checkArgument('The weights given to randomSplit', weights, is.arrayOf(is.number(0, Number.MAX_SAFE_INTEGER)));
  let total = 0;
  const ends = weights.map((weight) => (total += weight));
  if (total === 0) throw new KindlingError('randomSplit needs a weight above 0, as in randomSplit([0.8, 0.2]).');
  return [0, ...ends.map((end) => end / total)];
}
