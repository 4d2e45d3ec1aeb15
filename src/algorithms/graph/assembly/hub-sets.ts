// In a graph with a dense core, most entries of the long lists are the same few hubs. As bits they take less memory to
// fetch, and 128 are compared at once.
import { WORD, setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';

/** The number of top-ranked vertices that count as hubs. */
export const HUBS: usize = 1024;
export const SET_WORDS: usize = HUBS / 32;

/** A marker at the start of a list: a bit set of hubs follows, and then the ranks that are not hubs. */
export const HAS_SET: usize = 0xffffffff;

const LANES: usize = 16;

// @inline
export function clearSet(set: usize): void {
  for (let at: usize = 0; at < SET_WORDS * WORD; at += LANES) v128.store(set + at, i32x4.splat(0));
}

// @inline
export function addHub(set: usize, rank: usize): void {
  setWord(set, rank >> 5, wordAt(set, rank >> 5) | (1 << rank));
}

// @inline
export function countCommonHubs(a: usize, b: usize): usize {
  let counts = i8x16.splat(0);
  for (let at: usize = 0; at < SET_WORDS * WORD; at += LANES) {
    counts = i8x16.add(counts, i8x16.popcnt(v128.and(v128.load(a + at), v128.load(b + at))));
  }
  const quarters = i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(counts));
  const halves = i32x4.add(quarters, v128.shuffle<u32>(quarters, quarters, 2, 3, 2, 3));
  return i32x4.extract_lane(halves, 0) + i32x4.extract_lane(halves, 1);
}

/** Puts the hubs among the `count` ranks of `list` into a set, if that is shorter, and gives the list's new length. */
export function packHubs(list: usize, count: usize, scratch: usize): usize {
  let others: usize = 0;
  const otherRanks = scratch + (SET_WORDS + 1) * WORD;
  clearSet(scratch);
  for (let i: usize = 0; i < count; i++) {
    const rank = wordAt(list, i);
    addHub(scratch, min(rank, HUBS));
    setWord(otherRanks, others, rank);
    others += usize(rank >= HUBS);
  }
  if (count - others <= SET_WORDS) return count;
  setWord(list, 0, HAS_SET);
  for (let i: usize = 0; i < SET_WORDS; i++) setWord(list, 1 + i, wordAt(scratch, i));
  for (let i: usize = 0; i < others; i++) setWord(list, 1 + SET_WORDS + i, wordAt(otherRanks, i));
  return 1 + SET_WORDS + others;
}

// @inline
export function wordsBeforeRanks(list: usize): usize {
  return wordAt(list, 0) === HAS_SET ? 1 + SET_WORDS : 0;
}
