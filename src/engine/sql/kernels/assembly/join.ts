// Tables from a key to the first row that has it. -1 stands for no row. `skipped` flags rows to leave out, or is 0.
import { WORD, setWord, wordAt } from '../../../core/memory/assembly/arrays';

const NONE: usize = 0xffffffff;

/** Rows are taken in batches, whose first slots are fetched together so that their cache misses overlap. */
const BATCH: usize = 128;

const GOLDEN_RATIO: u64 = ((0x9e3779b9 as u64) << 32) | 0x7f4a7c15;

// @inline
function isSkipped(skipped: usize, row: usize): bool {
  return skipped !== 0 && load<u8>(skipped + row) !== 0;
}

export function empty(count: usize, slots: usize): void {
  for (let slot: usize = 0; slot < count; slot++) setWord(slots, slot, NONE);
}

/** A key's slot is its distance from `least`. Writes each row's first row to `firsts`, and gives whether a key repeats. */
export function indexDirectly(
  count: usize,
  least: usize,
  keys: usize,
  skipped: usize,
  slots: usize,
  firsts: usize,
): bool {
  let repeats = false;
  for (let row: usize = 0; row < count; row++) {
    let first = NONE;
    if (!isSkipped(skipped, row)) {
      const slot = wordAt(keys, row) - least;
      first = min(row, wordAt(slots, slot));
      setWord(slots, slot, first);
      repeats = select(true, repeats, first !== row);
    }
    setWord(firsts, row, first);
  }
  return repeats;
}

/** The table has a last slot that stays empty, for the keys outside it. */
export function findDirectly(
  count: usize,
  least: usize,
  lastSlot: usize,
  keys: usize,
  slots: usize,
  found: usize,
): void {
  for (let row: usize = 0; row < count; row++)
    setWord(found, row, wordAt(slots, min(wordAt(keys, row) - least, lastSlot)));
}

// @inline
function keyAt<Key>(keys: usize, row: usize): Key {
  return load<Key>(keys + row * sizeof<Key>());
}

// @inline
function homeOf(key: u64, mask: usize): usize {
  const mixed = (key ^ (key >> 32)) * GOLDEN_RATIO;
  return mask & ((((mixed ^ (mixed >> 32)) * GOLDEN_RATIO) >> 32) as usize);
}

/** Open addressing, in which a slot holds only a row. Gives the key's slot, or the empty one where it belongs. */
// @inline
function slotOf<Key>(key: Key, home: usize, mask: usize, indexed: usize, slots: usize): usize {
  let slot = home;
  while (wordAt(slots, slot) !== NONE && keyAt<Key>(indexed, wordAt(slots, slot)) !== key) slot = (slot + 1) & mask;
  return slot;
}

// @inline
function index<Key>(count: usize, mask: usize, keys: usize, skipped: usize, slots: usize, firsts: usize): bool {
  let repeats = false;
  for (let start: usize = 0; start < count; start += BATCH) {
    const end = min(count, start + BATCH);
    for (let row = start; row < end; row++) setWord(firsts, row, homeOf(keyAt<Key>(keys, row) as u64, mask));
    for (let row = start; row < end; row++) load<u32>(slots + wordAt(firsts, row) * WORD);
    for (let row = start; row < end; row++) {
      let first = NONE;
      if (!isSkipped(skipped, row)) {
        const slot = slotOf<Key>(keyAt<Key>(keys, row), wordAt(firsts, row), mask, keys, slots);
        first = min(row, wordAt(slots, slot));
        setWord(slots, slot, first);
        repeats = select(true, repeats, first !== row);
      }
      setWord(firsts, row, first);
    }
  }
  return repeats;
}

// @inline
function find<Key>(count: usize, mask: usize, keys: usize, indexed: usize, slots: usize, found: usize): void {
  for (let start: usize = 0; start < count; start += BATCH) {
    const end = min(count, start + BATCH);
    for (let row = start; row < end; row++) setWord(found, row, homeOf(keyAt<Key>(keys, row) as u64, mask));
    for (let row = start; row < end; row++) load<Key>(indexed + wordAt(slots, wordAt(found, row)) * sizeof<Key>());
    for (let row = start; row < end; row++)
      setWord(found, row, wordAt(slots, slotOf<Key>(keyAt<Key>(keys, row), wordAt(found, row), mask, indexed, slots)));
  }
}

export function indexWords(count: usize, mask: usize, keys: usize, skipped: usize, slots: usize, firsts: usize): bool {
  return index<u32>(count, mask, keys, skipped, slots, firsts);
}

export function indexPairs(count: usize, mask: usize, keys: usize, skipped: usize, slots: usize, firsts: usize): bool {
  return index<u64>(count, mask, keys, skipped, slots, firsts);
}

export function findWords(count: usize, mask: usize, keys: usize, indexed: usize, slots: usize, found: usize): void {
  find<u32>(count, mask, keys, indexed, slots, found);
}

export function findPairs(count: usize, mask: usize, keys: usize, indexed: usize, slots: usize, found: usize): void {
  find<u64>(count, mask, keys, indexed, slots, found);
}

export function pairUp(count: usize, firsts: usize, seconds: usize, pairs: usize): void {
  for (let row: usize = 0; row < count; row++) {
    setWord(pairs, 2 * row, wordAt(firsts, row));
    setWord(pairs, 2 * row + 1, wordAt(seconds, row));
  }
}

export function dropSkipped(count: usize, skipped: usize, found: usize): void {
  for (let row: usize = 0; row < count; row++)
    setWord(found, row, wordAt(found, row) | (0 - (load<u8>(skipped + row) as usize)));
}

/** Lists the rows that found a match, or else those that did not, and gives their number. */
export function listRows(count: usize, wantsMatched: bool, found: usize, rows: usize): usize {
  let listed: usize = 0;
  for (let row: usize = 0; row < count; row++) {
    setWord(rows, listed, row);
    listed += (wordAt(found, row) >> 31) ^ (wantsMatched as usize);
  }
  return listed;
}
