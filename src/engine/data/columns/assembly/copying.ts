// Copies of columns' arrays. A position of -1 stands for a missing row.
import { setWord, wordAt } from '../../../core/memory/assembly/arrays';

const VECTOR: usize = 16;

/** Gives whether a row was missing. There is no branch, so that the cache misses of many rows overlap. */
// @inline
function gather<T>(count: usize, missing: T, source: usize, rows: usize, target: usize): bool {
  let signs: i32 = 0;
  for (let i: usize = 0; i < count; i++) {
    const row = wordAt(rows, i) as i32;
    signs |= row;
    store<T>(target + i * sizeof<T>(), select<T>(missing, load<T>(source + row * sizeof<T>()), row < 0));
  }
  return signs < 0;
}

export function gatherBytes(count: usize, missing: u8, source: usize, rows: usize, target: usize): bool {
  return gather<u8>(count, missing, source, rows, target);
}

export function gatherWords(count: usize, source: usize, rows: usize, target: usize): bool {
  return gather<u32>(count, 0, source, rows, target);
}

export function gatherWordPairs(count: usize, source: usize, rows: usize, target: usize): bool {
  return gather<u64>(count, 0, source, rows, target);
}

// @inline
function scatter<T>(count: usize, source: usize, places: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++)
    store<T>(target + wordAt(places, i) * sizeof<T>(), load<T>(source + i * sizeof<T>()));
}

export function scatterBytes(count: usize, source: usize, places: usize, target: usize): void {
  scatter<u8>(count, source, places, target);
}

export function scatterWords(count: usize, source: usize, places: usize, target: usize): void {
  scatter<u32>(count, source, places, target);
}

export function scatterWordPairs(count: usize, source: usize, places: usize, target: usize): void {
  scatter<u64>(count, source, places, target);
}

/** Writes 1 for each missing row, and 0 for the others. */
export function flagMissing(count: usize, rows: usize, flags: usize): void {
  for (let i: usize = 0; i < count; i++) store<u8>(flags + i, wordAt(rows, i) >> 31);
}

/** V8's own copy of shared memory goes byte by byte unless both arrays are aligned alike. */
// @inline
function copy(length: usize, source: usize, target: usize): void {
  if (length >= VECTOR) {
    const last = length - VECTOR;
    for (let at: usize = 0; at < last; at += VECTOR) v128.store(target + at, v128.load(source + at));
    v128.store(target + last, v128.load(source + last));
  } else if (length >= 8) {
    store<u64>(target, load<u64>(source));
    store<u64>(target + length - 8, load<u64>(source + length - 8));
  } else if (length >= 4) {
    store<u32>(target, load<u32>(source));
    store<u32>(target + length - 4, load<u32>(source + length - 4));
  } else for (let at: usize = 0; at < length; at++) store<u8>(target + at, load<u8>(source + at));
}

export function copyBytes(length: usize, source: usize, target: usize): void {
  copy(length, source, target);
}

export function copyShifted(count: usize, shift: usize, source: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++) setWord(target, i, wordAt(source, i) + shift);
}

export function countUp(count: usize, first: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++) setWord(target, i, first + i);
}

export function countsUp(count: usize, words: usize): bool {
  const first = wordAt(words, 0);
  for (let i: usize = 1; i < count; i++) if (wordAt(words, i) !== first + i) return false;
  return true;
}

/** Writes where each of some runs starts now, and the offsets that they have end to end. Gives their whole length. */
export function measureRuns(count: usize, offsets: usize, rows: usize, starts: usize, newOffsets: usize): f64 {
  let total: u64 = 0;
  setWord(newOffsets, 0, 0);
  for (let i: usize = 0; i < count; i++) {
    const row = wordAt(rows, i) as i32;
    const start = wordAt(offsets, max(row, 0));
    total += select<usize>(0, wordAt(offsets, row + 1) - start, row < 0);
    setWord(starts, i, start);
    setWord(newOffsets, i + 1, total as usize);
  }
  return total as f64;
}

export function copyRuns(count: usize, source: usize, starts: usize, newOffsets: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const offset = wordAt(newOffsets, i);
    copy(wordAt(newOffsets, i + 1) - offset, source + wordAt(starts, i), target + offset);
  }
}

/** Writes the offsets that the runs `rows` have once each is at its place. Gives their whole length. */
export function measureScatteredRuns(count: usize, offsets: usize, rows: usize, places: usize, newOffsets: usize): f64 {
  for (let i: usize = 0; i < count; i++) {
    const row = wordAt(rows, i);
    setWord(newOffsets, wordAt(places, i) + 1, wordAt(offsets, row + 1) - wordAt(offsets, row));
  }
  let total: u64 = 0;
  setWord(newOffsets, 0, 0);
  for (let place: usize = 1; place <= count; place++) {
    total += wordAt(newOffsets, place);
    setWord(newOffsets, place, total as usize);
  }
  return total as f64;
}

export function scatterRuns(
  count: usize,
  offsets: usize,
  rows: usize,
  places: usize,
  newOffsets: usize,
  source: usize,
  target: usize,
): void {
  for (let i: usize = 0; i < count; i++) {
    const row = wordAt(rows, i);
    const start = wordAt(offsets, row);
    copy(wordAt(offsets, row + 1) - start, source + start, target + wordAt(newOffsets, wordAt(places, i)));
  }
}
