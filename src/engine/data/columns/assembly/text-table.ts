// A hash table of texts that are concatenated in `bytes`, where text c starts at `offsets[c]`. Slot s is two words: a
// hash, and the text's code plus 1. A lookup misses the cache three times in a row, so a batch of lookups takes each
// step together to overlap the misses.
import { WORD, setWord, wordAt } from '../../../core/memory/assembly/arrays';

const BATCH: usize = 32;
const ABSENT: usize = 0xffffffff;

/** Must give the same hash as `hashBytes` in ../dictionary.ts. */
// @inline
function hashOf(start: usize, end: usize): usize {
  let hash: u32 = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = (hash ^ load<u8>(at)) * 0x01000193;
  hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
  return hash ^ (hash >> 16);
}

// @inline
function areEqual(a: usize, b: usize, length: usize): bool {
  if (length < WORD) {
    for (let at: usize = 0; at < length; at++) if (load<u8>(a + at) !== load<u8>(b + at)) return false;
    return true;
  }
  const last = length - WORD;
  for (let at: usize = 0; at < last; at += WORD) if (load<u32>(a + at) !== load<u32>(b + at)) return false;
  return load<u32>(a + last) === load<u32>(b + last);
}

/** Writes the texts' hashes to `codes`, and prefetches the memory that each lookup reads first. */
// @inline
function hashAndFetch(
  first: usize,
  last: usize,
  mask: usize,
  source: usize,
  starts: usize,
  ends: usize,
  codes: usize,
  slots: usize,
  offsets: usize,
  bytes: usize,
): void {
  for (let i = first; i < last; i++) setWord(codes, i, hashOf(source + wordAt(starts, i), source + wordAt(ends, i)));
  for (let i = first; i < last; i++) {
    const holder = wordAt(slots, (wordAt(codes, i) & mask) + 1);
    load<u8>(bytes + max<i32>(wordAt(offsets, holder) - 1, 0));
  }
}

/**
 * Looks up `count` texts, each in `source` from `starts[i]` up to `ends[i]`, and writes their codes to `codes`. A
 * missing text gets -1, or with `adds` the next code, for which the caller must have reserved room. Returns the table's
 * new size.
 */
export function findTexts(
  count: usize,
  adds: bool,
  size: usize,
  mask: usize,
  source: usize,
  starts: usize,
  ends: usize,
  codes: usize,
  slots: usize,
  offsets: usize,
  bytes: usize,
): usize {
  for (let i: usize = 0; i < count; i++) {
    if (i % BATCH === 0)
      hashAndFetch(i, min(count, i + BATCH), mask, source, starts, ends, codes, slots, offsets, bytes);
    const hash = wordAt(codes, i);
    const text = source + wordAt(starts, i);
    const length = wordAt(ends, i) - wordAt(starts, i);
    let slot = hash & mask;
    let code = wordAt(slots, slot + 1) - 1;
    for (; code !== ABSENT; code = wordAt(slots, slot + 1) - 1) {
      const start = wordAt(offsets, code);
      const isAlike = wordAt(slots, slot) === hash && wordAt(offsets, code + 1) - start === length;
      if (isAlike && areEqual(bytes + start, text, length)) break;
      slot = (slot + 2) & mask;
    }
    if (code === ABSENT && adds) {
      code = size++;
      const start = wordAt(offsets, code);
      for (let at: usize = 0; at < length; at++) store<u8>(bytes + start + at, load<u8>(text + at));
      setWord(offsets, size, start + length);
      setWord(slots, slot, hash);
      setWord(slots, slot + 1, size);
    }
    setWord(codes, i, code);
  }
  return size;
}

/** Rehashes the entries of `oldSlots`, which is `oldWords` words long, into an empty table. */
export function moveSlots(oldWords: usize, mask: usize, oldSlots: usize, slots: usize): void {
  for (let from: usize = 0; from < oldWords; from += 2) {
    if (wordAt(oldSlots, from + 1) === 0) continue;
    let slot = wordAt(oldSlots, from) & mask;
    while (wordAt(slots, slot + 1) !== 0) slot = (slot + 2) & mask;
    store<u64>(slots + slot * WORD, load<u64>(oldSlots + from * WORD));
  }
}

export function hashTexts(count: usize, source: usize, starts: usize, ends: usize, hashes: usize): void {
  for (let i: usize = 0; i < count; i++)
    setWord(hashes, i, hashOf(source + wordAt(starts, i), source + wordAt(ends, i)));
}

export function pickTexts(count: usize, entries: usize, offsets: usize, starts: usize, ends: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const entry = wordAt(entries, i);
    setWord(starts, i, wordAt(offsets, entry));
    setWord(ends, i, wordAt(offsets, entry + 1));
  }
}

/** Lists each of `codes` once, without a branch, so `used` needs a spare element. `isUsed` starts as zeros. */
export function listUsedEntries(count: usize, codes: usize, isUsed: usize, used: usize): usize {
  let found: usize = 0;
  for (let i: usize = 0; i < count; i++) {
    const entry = wordAt(codes, i);
    setWord(used, found, entry);
    found += 1 - wordAt(isUsed, entry);
    setWord(isUsed, entry, 1);
  }
  return found;
}

/** Writes `codes` to `target`, with `found[i]` for each `used[i]`. `table` has a word for each entry. */
export function replaceCodes(
  count: usize,
  usedCount: usize,
  codes: usize,
  target: usize,
  table: usize,
  used: usize,
  found: usize,
): void {
  for (let i: usize = 0; i < usedCount; i++) setWord(table, wordAt(used, i), wordAt(found, i));
  for (let i: usize = 0; i < count; i++) setWord(target, i, wordAt(table, wordAt(codes, i)));
}
