import { evenRanges, type Range } from '../../../engine/data/columns/partitioning.ts';

const MAX_RANGES = 32;

/** Cuts 0 up to `count` into tasks of about `size`, or into larger ones where there would be very many. */
export function taskRanges(count: number, size: number): Range[] {
  return evenRanges(count, Math.min(MAX_RANGES, Math.ceil(count / size)));
}
