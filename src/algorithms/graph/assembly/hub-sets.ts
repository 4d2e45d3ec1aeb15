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

/** Writes the `count` ranks of `list` from `target[start]`, with a set if that is shorter, and gives where they end. */
export function packHubs(list: usize, count: usize, target: usize, start: usize): usize {
  let hubs: usize = 0;
  for (let i: usize = 0; i < count; i++) hubs += usize(wordAt(list, i) < HUBS);
  const set = target + (start + 1) * WORD;
  const hasSet = hubs > SET_WORDS;
  let end = start;
  if (hasSet) {
    setWord(target, start, HAS_SET);
    clearSet(set);
    end += 1 + SET_WORDS;
  }
  for (let i: usize = 0; i < count; i++) {
    const rank = wordAt(list, i);
    if (hasSet && rank < HUBS) addHub(set, rank);
    else setWord(target, end++, rank);
  }
  return end;
}
