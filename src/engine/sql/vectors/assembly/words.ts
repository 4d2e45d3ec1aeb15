// Converts and hashes the values of plain columns. `mix` and `combine` must give what ../hash.ts has under those names.
import { doubleAt, setDouble, setWord, wordAt } from '../../../core/memory/assembly/arrays';

const NAN_BITS: u64 = 0x7ff8000000000000;

export function bytesToInts(count: usize, source: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++) setWord(target, i, load<u8>(source + i));
}

function toDoubles<T>(count: usize, source: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++) setDouble(target, i, load<T>(source + i * sizeof<T>()) as f64);
}

export function u8ToDoubles(count: usize, source: usize, target: usize): void {
  toDoubles<u8>(count, source, target);
}

export function i32ToDoubles(count: usize, source: usize, target: usize): void {
  toDoubles<i32>(count, source, target);
}

export function f32ToDoubles(count: usize, source: usize, target: usize): void {
  toDoubles<f32>(count, source, target);
}

export function i64ToDoubles(count: usize, source: usize, target: usize): void {
  toDoubles<i64>(count, source, target);
}

/** Writes the doubles' bits, with one pattern for both zeros and one for every NaN. */
export function normalizeDoubles(count: usize, source: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const value = doubleAt(source, i);
    store<u64>(target + (i << 3), value === 0 ? 0 : isNaN(value) ? NAN_BITS : reinterpret<u64>(value));
  }
}

export function wholeDoublesToLongs(count: usize, source: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++) store<i64>(target + (i << 3), doubleAt(source, i) as i64);
}

/** Gives whether they all fit. */
export function wholeDoublesToInts(count: usize, source: usize, target: usize): bool {
  for (let i: usize = 0; i < count; i++) {
    const long = doubleAt(source, i) as i64;
    if (long !== (long as i32 as i64)) return false;
    store<i32>(target + (i << 2), long as i32);
  }
  return true;
}

/** Gives the greatest of at least one integer in the high half, and the least in the low half. */
export function extent(count: usize, values: usize): i64 {
  let least = i32x4.splat(load<i32>(values));
  let greatest = least;
  for (let i: usize = 0; i < count;) {
    const hasFour = i + 4 <= count;
    const next = hasFour ? v128.load(values + (i << 2)) : v128.load32_splat(values + (i << 2));
    least = i32x4.min_s(least, next);
    greatest = i32x4.max_s(greatest, next);
    i += hasFour ? 4 : 1;
  }
  least = i32x4.min_s(least, i32x4.shuffle(least, least, 2, 3, 0, 1));
  greatest = i32x4.max_s(greatest, i32x4.shuffle(greatest, greatest, 2, 3, 0, 1));
  const low = min(i32x4.extract_lane(least, 0), i32x4.extract_lane(least, 1));
  const high = max(i32x4.extract_lane(greatest, 0), i32x4.extract_lane(greatest, 1));
  return ((high as i64) << 32) | (low as u32 as i64);
}

// @inline
function mix(words: v128): v128 {
  const first = i32x4.mul(v128.xor(words, i32x4.shr_u(words, 16)), i32x4.splat(0x85ebca6b));
  const second = i32x4.mul(v128.xor(first, i32x4.shr_u(first, 13)), i32x4.splat(0xc2b2ae35));
  return v128.xor(second, i32x4.shr_u(second, 16));
}

// @inline
function combine(hashes: v128, next: v128): v128 {
  return mix(i32x4.add(i32x4.mul(hashes, i32x4.splat(0x01000193)), next));
}

/** An integer that fits 32 bits gets the same hash here as from `hashInts`, since its high word only repeats its sign. */
// @inline
function mixPairs(lows: v128, highs: v128): v128 {
  return mix(v128.xor(lows, mix(v128.xor(highs, i32x4.shr_s(lows, 31)))));
}

export function hashInts(count: usize, values: usize, hashes: usize): void {
  let at: usize = 0;
  for (; at + 16 <= count << 2; at += 16) v128.store(hashes + at, mix(v128.load(values + at)));
  for (; at < count << 2; at += 4) v128.store32_lane(hashes + at, mix(v128.load32_zero(values + at)), 0);
}

export function hashPairs(count: usize, pairs: usize, hashes: usize): void {
  let at: usize = 0;
  for (; at + 16 <= count << 2; at += 16) {
    const first = v128.load(pairs + 2 * at);
    const second = v128.load(pairs + 2 * at, 16);
    const lows = i32x4.shuffle(first, second, 0, 2, 4, 6);
    v128.store(hashes + at, mixPairs(lows, i32x4.shuffle(first, second, 1, 3, 5, 7)));
  }
  for (; at < count << 2; at += 4)
    v128.store32_lane(hashes + at, mixPairs(v128.load32_zero(pairs + 2 * at), v128.load32_zero(pairs + 2 * at, 4)), 0);
}

/** Combines each of `hashes`, in place, with the `next` column's. */
export function combineHashes(count: usize, hashes: usize, next: usize): void {
  let at: usize = 0;
  for (; at + 16 <= count << 2; at += 16)
    v128.store(hashes + at, combine(v128.load(hashes + at), v128.load(next + at)));
  for (; at < count << 2; at += 4)
    v128.store32_lane(hashes + at, combine(v128.load32_zero(hashes + at), v128.load32_zero(next + at)), 0);
}

/** Copies words, with `word` in place of those that are null. */
export function replaceNulls(count: usize, word: usize, nulls: usize, source: usize, target: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const own = wordAt(source, i);
    setWord(target, i, own + (word - own) * load<u8>(nulls + i));
  }
}
