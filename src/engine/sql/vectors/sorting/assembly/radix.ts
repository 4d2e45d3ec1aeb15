// Sorts items of 64 bits: a key in the high word and a row in the low one, so that equal keys keep their rows in order.
import { WORD, addToWord, setWord, wordAt } from '../../../../core/memory/assembly/arrays';

export const ITEM: usize = 8;

/** Up to this many items are left to insertion. */
const FEW: usize = 16;

/** Must match `MAX_DIGITS` in ../kernels.ts. */
const MAX_DIGIT_BITS: u32 = 12;

// @inline
export function setItem(items: usize, index: usize, key: u32, row: usize): void {
  store<u64>(items + index * ITEM, ((key as u64) << 32) | (row as u64));
}

// @inline
export function keyAt(items: usize, index: usize): u32 {
  return load<u32>(items + index * ITEM, WORD);
}

// @inline
export function rowAt(items: usize, index: usize): usize {
  return load<u32>(items + index * ITEM);
}

/**
 * A radix sort from the most significant digit, which stops once each item is within `FEW` places of its own. A digit
 * spans the range that the keys really have, with about two values for each item.
 */
function distribute(count: usize, items: usize, spare: usize, ends: usize): void {
  let least = u32.MAX_VALUE;
  let greatest: u32 = 0;
  for (let i: usize = 0; i < count; i++) {
    least = min(least, keyAt(items, i));
    greatest = max(greatest, keyAt(items, i));
  }
  if (least === greatest) return;
  const digitBits = min<u32>(MAX_DIGIT_BITS, 33 - clz<u32>(count as u32));
  const shift = max<i32>(0, 32 - clz(greatest - least) - digitBits);
  const digits: usize = ((greatest - least) >> shift) + 1;

  for (let digit: usize = 0; digit < digits; digit += 4) v128.store(ends + digit * WORD, i32x4.splat(0));
  for (let i: usize = 0; i < count; i++) {
    addToWord(ends, (keyAt(items, i) - least) >> shift, 1);
    store<u64>(spare + i * ITEM, load<u64>(items + i * ITEM));
  }
  let largest: usize = 0;
  for (let digit: usize = 0, total: usize = 0; digit < digits; digit++) {
    const size = wordAt(ends, digit);
    setWord(ends, digit, total);
    total += size;
    largest = max(largest, size);
  }
  for (let i: usize = 0; i < count; i++) {
    const place = addToWord(ends, (keyAt(spare, i) - least) >> shift, 1);
    store<u64>(items + place * ITEM, load<u64>(spare + i * ITEM));
  }
  if (shift === 0 || largest <= FEW) return;
  for (let digit: usize = 0, start: usize = 0; digit < digits; digit++) {
    const end = wordAt(ends, digit);
    if (end - start > FEW) distribute(end - start, items + start * ITEM, spare, ends + digits * WORD);
    start = end;
  }
}

/** The rows of equal keys must be in order already. `spare` is as long as `items`. */
export function sortItems(count: usize, items: usize, spare: usize, counters: usize): void {
  if (count > FEW) distribute(count, items, spare, counters);
  for (let i: usize = 1; i < count; i++) {
    const key = keyAt(items, i);
    if (key >= keyAt(items, i - 1)) continue;
    const item = load<u64>(items + i * ITEM);
    let place = i;
    do {
      store<u64>(items + place * ITEM, load<u64>(items + (place - 1) * ITEM));
      place--;
    } while (place > 0 && key < keyAt(items, place - 1));
    store<u64>(items + place * ITEM, item);
  }
}
