// Sets that number their members in order. core/memory/assembly/ranked-sets.ts has their layout.
import type { Allocator } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { idKernels } from './kernels.ts';

export type RankedSet = Slice<'i32'>;

const INTEGERS_PER_PAIR = 32;

/** How many words a set of integers below `span` has. `span` itself has a rank too: the set's size. */
export function rankedSetLength(span: number): number {
  return 2 * (Math.floor(span / INTEGERS_PER_PAIR) + 1);
}

/** Completes a set whose membership bits are all there, and lists its members, with `first` added to each. */
export function rankMembers(allocator: Allocator, set: RankedSet, first = 0): Slice<'i32'> {
  const kernels = idKernels(allocator.heap);
  const members = allocator.allocate('i32', kernels.countMembers(set.offset, set.length / 2));
  kernels.listMembers(set.offset, set.length / 2, first, members.offset);
  return members;
}

export function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function isMember(set: Int32Array, integer: number): boolean {
  return (set[(integer >> 5) << 1] & (1 << integer)) !== 0;
}

/** How many members are less than `integer`. */
export function rankOf(set: Int32Array, integer: number): number {
  const pair = (integer >> 5) << 1;
  return set[pair + 1] + countBits(set[pair] & ~(-1 << integer));
}
