// `order` lists rows, and `breaks` has a byte for each place in it: 1 if the row there differs from the one before, and
// 0 if they are tied so far. After the last place come eight bytes of 1.
import { setWord, wordAt } from '../../../../core/memory/assembly/arrays';
import { keyAt, rowAt, setItem, sortItems } from './radix';

const SIGN: u32 = 0x80000000;
const EIGHT_BREAKS: u64 = u64.MAX_VALUE / 0xff;

/** How many bytes of a text go into one key. The key's last byte says how many were left, up to one more. */
const TEXT_STEP: usize = 3;

// @inline
function endOfTie(breaks: usize, start: usize): usize {
  let end = start + 1;
  while (load<u64>(breaks + end) === 0) end += 8;
  return end + ((ctz(load<u64>(breaks + end)) as usize) >> 3);
}

/** Writes sorted items back from the place `start` on. Gives how many are still tied with the one before. */
// @inline
function writeBack(start: usize, count: usize, items: usize, order: usize, breaks: usize): usize {
  let tied: usize = 0;
  setWord(order, start, rowAt(items, 0));
  for (let i: usize = 1; i < count; i++) {
    const isTied = keyAt(items, i) === keyAt(items, i - 1);
    setWord(order, start + i, rowAt(items, i));
    store<u8>(breaks + start + i, !isTied);
    tied += isTied as usize;
  }
  return tied;
}

/** Sorts each run of tied rows by a signed word. Gives whether any are still tied. */
export function breakTies(
  count: usize,
  words: usize,
  order: usize,
  breaks: usize,
  items: usize,
  spare: usize,
  counters: usize,
): bool {
  let tied: usize = 0;
  for (let start: usize = 0; start + 1 < count;) {
    const untied = (ctz(load<u64>(breaks + start, 1) ^ EIGHT_BREAKS) as usize) >> 3;
    start += untied;
    if (untied === 8) continue;
    const length = endOfTie(breaks, start) - start;
    for (let i: usize = 0; i < length; i++) {
      const row = wordAt(order, start + i);
      setItem(items, i, (wordAt(words, row) as u32) ^ SIGN, row);
    }
    sortItems(length, items, spare, counters);
    tied += writeBack(start, length, items, order, breaks);
    start += length;
  }
  return tied > 0;
}

// @inline
function textKey(text: usize, length: usize): u32 {
  const taken = min(length, TEXT_STEP) as u32;
  const leading = bswap<u32>(load<u32>(text)) & ~(u32.MAX_VALUE >> (8 * taken));
  return leading | (min(length, TEXT_STEP + 1) as u32);
}

/**
 * Sorts the entries of a dictionary that `order` lists, and writes a rank for each: the place of the first that is equal
 * to it. `depths` has, for each place where a tie starts, how many bytes its texts are known to share.
 */
export function rankTexts(
  count: usize,
  offsets: usize,
  bytes: usize,
  ranks: usize,
  depths: usize,
  order: usize,
  breaks: usize,
  items: usize,
  spare: usize,
  counters: usize,
): void {
  setWord(depths, 0, 0);
  for (let start: usize = 0; start < count;) {
    const end = endOfTie(breaks, start);
    const depth = wordAt(depths, start);
    const first = wordAt(order, start);
    const isSettled = end === start + 1 || (depth > 0 && wordAt(offsets, first) + depth >= wordAt(offsets, first + 1));
    if (isSettled) {
      for (let place = start; place < end; place++) setWord(ranks, wordAt(order, place), start);
      start = end;
      continue;
    }
    for (let place = start; place < end; place++) {
      const entry = wordAt(order, place);
      const from = wordAt(offsets, entry) + depth;
      setItem(items, place - start, textKey(bytes + from, wordAt(offsets, entry + 1) - from), entry);
      setWord(depths, place, depth + TEXT_STEP);
    }
    sortItems(end - start, items, spare, counters);
    writeBack(start, end - start, items, order, breaks);
  }
}

/** Writes, for each place, where its run of ties starts. */
export function findStarts(count: usize, breaks: usize, starts: usize): void {
  for (let place: usize = 0, start: usize = 0; place < count; place++) {
    start = select(place, start, load<u8>(breaks + place));
    setWord(starts, place, start);
  }
}

export function findEnds(count: usize, breaks: usize, ends: usize): void {
  for (let next = count, end = count; next > 0; next--) {
    end = select(next, end, load<u8>(breaks + next));
    setWord(ends, next - 1, end);
  }
}
