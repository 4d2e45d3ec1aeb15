// Loops over group ids, of which each row has one.
import { addToWord, setWord, wordAt } from '../../../core/memory/assembly/arrays';

const BATCH: usize = 32;
const GOLDEN_RATIO: u64 = ((0x9e3779b9 as u64) << 32) | 0x7f4a7c15;

export function subtract(count: usize, amount: usize, source: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++) setWord(target, i, wordAt(source, i) - amount);
}

/** Writes each id followed by a digit in base `radix`. */
export function appendDigits(count: usize, radix: usize, ids: usize, digits: usize, target: usize): void {
  const radixes = i32x4.splat(radix as i32);
  let i: usize = 0;
  for (; i + 4 <= count; i += 4) {
    const at = i << 2;
    v128.store(target + at, i32x4.add(i32x4.mul(v128.load(ids + at), radixes), v128.load(digits + at)));
  }
  for (; i < count; i++) setWord(target, i, wordAt(ids, i) * radix + wordAt(digits, i));
}

export function widen(count: usize, ids: usize, keys: usize): void {
  for (let i: usize = 0; i < count; i++) store<u64>(keys + (i << 3), wordAt(ids, i));
}

/** As `appendDigits`, in place on keys of 64 bits. */
export function appendWideDigits(count: usize, radix: f64, keys: usize, digits: usize): void {
  const factor = radix as u64;
  for (let i: usize = 0; i < count; i++)
    store<u64>(keys + (i << 3), load<u64>(keys + (i << 3)) * factor + (wordAt(digits, i) as u64));
}

// A hash table of 64-bit keys, by open addressing. The bits of a slot within `mask` hold a group's id plus 1, and the
// others are those of its key's hash, so that few keys are compared in vain. Group g's key is `groupKeys[g]`.

// @inline
function hashOf(key: u64): usize {
  const product = (key ^ (key >> 32)) * GOLDEN_RATIO;
  return (((product ^ (product >> 29)) * GOLDEN_RATIO) >> 32) as usize;
}

/**
 * Numbers the keys from row `start` up to `end`, in order of first appearance, after the `size` groups that the table
 * has. There must be room for every row to be a new group. Returns the new size.
 */
export function numberKeys(
  start: usize,
  end: usize,
  size: usize,
  mask: usize,
  keys: usize,
  slots: usize,
  groupKeys: usize,
  ids: usize,
  firstRows: usize,
): usize {
  for (let first = start; first < end; first += BATCH) {
    const last = min(end, first + BATCH);
    // Touching a batch's slots together overlaps their cache misses.
    for (let row = first; row < last; row++) setWord(ids, row, hashOf(load<u64>(keys + (row << 3))));
    for (let row = first; row < last; row++) wordAt(slots, wordAt(ids, row) & mask);
    for (let row = first; row < last; row++) {
      const key = load<u64>(keys + (row << 3));
      const hash = wordAt(ids, row);
      let slot = hash & mask;
      let held = wordAt(slots, slot);
      while (held !== 0 && ((held ^ hash) > mask || load<u64>(groupKeys + (((held & mask) - 1) << 3)) !== key)) {
        slot = (slot + 1) & mask;
        held = wordAt(slots, slot);
      }
      if (held === 0) {
        store<u64>(groupKeys + (size << 3), key);
        setWord(firstRows, size, row);
        held = (hash & ~mask) | ++size;
        setWord(slots, slot, held);
      }
      setWord(ids, row, (held & mask) - 1);
    }
  }
  return size;
}

/** Puts `size` groups into an empty table. */
export function rehash(size: usize, mask: usize, slots: usize, groupKeys: usize): void {
  for (let group: usize = 0; group < size; group++) {
    const hash = hashOf(load<u64>(groupKeys + (group << 3)));
    let slot = hash & mask;
    while (wordAt(slots, slot) !== 0) slot = (slot + 1) & mask;
    setWord(slots, slot, (hash & ~mask) | (group + 1));
  }
}

// Whether a row starts a group cannot be predicted, so the next two functions write `firstRows` for every row and advance
// only for a new group. It needs one spare element. Both return the number of groups found.

export function countGroups(count: usize, groups: usize, ids: usize, sizes: usize, firstRows: usize): usize {
  let found: usize = 0;
  let row: usize = 0;
  // Past a few rows for each group, a new one is rare enough for a branch.
  for (const end = min(count, 4 * groups); row < end; row++) {
    setWord(firstRows, found, row);
    found += (addToWord(sizes, wordAt(ids, row), 1) === 0) as usize;
  }
  for (; row < count; row++) if (addToWord(sizes, wordAt(ids, row), 1) === 0) setWord(firstRows, found++, row);
  return found;
}

/** `numbers` starts as zeros, one for each old id. */
export function renumber(count: usize, oldIds: usize, numbers: usize, ids: usize, firstRows: usize): usize {
  let found: usize = 0;
  for (let row: usize = 0; row < count; row++) {
    const oldId = wordAt(oldIds, row);
    const known = wordAt(numbers, oldId);
    const isNew = (known === 0) as usize;
    setWord(firstRows, found, row);
    found += isNew;
    const number = known | (found & (0 - isNew));
    setWord(numbers, oldId, number);
    setWord(ids, row, number - 1);
  }
  return found;
}

/** A counting sort that leaves out negative ids. */
export function orderByGroup(count: usize, groups: usize, ids: usize, offsets: usize, order: usize): void {
  for (let group: usize = 0; group <= groups; group++) setWord(offsets, group, 0);
  for (let row: usize = 0; row < count; row++)
    if ((wordAt(ids, row) as i32) >= 0) addToWord(offsets, wordAt(ids, row), 1);
  for (let group: usize = 1; group <= groups; group++) addToWord(offsets, group, wordAt(offsets, group - 1));
  for (let row = count; row-- > 0;) {
    const id = wordAt(ids, row);
    if ((id as i32) >= 0) setWord(order, addToWord(offsets, id, -1) - 1, row);
  }
}

/** Writes each row's id for each of its list's elements. `elementIds` starts at the first row's first. */
export function repeatForElements(count: usize, ids: usize, offsets: usize, elementIds: usize): void {
  const first = wordAt(offsets, 0);
  for (let row: usize = 0; row < count; row++) {
    const id = wordAt(ids, row);
    for (let at = wordAt(offsets, row), end = wordAt(offsets, row + 1); at < end; at++)
      setWord(elementIds, at - first, id);
  }
}
