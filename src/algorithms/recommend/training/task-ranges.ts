import { evenRanges, type Range } from '../../../engine/data/columns/partitioning.ts';

const MAX_RANGES = 32;

/** Divides 0 up to `count` into ranges of about `size`, or into `MAX_RANGES` larger ones. */
export function taskRanges(count: number, size: number): Range[] {
  return evenRanges(count, Math.min(MAX_RANGES, Math.ceil(count / size)));
}
