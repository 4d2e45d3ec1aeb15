// Finds values by their rank, with quickselect on 64-bit integers.

const NAN_BITS: i64 = 0x7ff8000000000000;

// @inline
function keyAt(keys: usize, index: usize): i64 {
  return load<i64>(keys + (index << 3));
}

/** A double's bits sort as an integer once a negative one's magnitude is inverted. This is its own inverse. */
// @inline
function flip(bits: i64): i64 {
  return bits ^ ((bits >> 63) >>> 1);
}

/** Turns doubles into keys in place. They sort as a typed array does: -0 before 0, and NaN last. */
export function doublesToKeys(count: usize, values: usize): void {
  for (let at = values, i: usize = 0; i < count; i++, at += 8)
    store<i64>(at, isNaN(load<f64>(at)) ? NAN_BITS : flip(load<i64>(at)));
}

export function doubleOfKey(keys: usize, index: usize): f64 {
  return reinterpret<f64>(flip(keyAt(keys, index)));
}

/** Moves the keys of at most `limit` to the front of the range, without a branch. Returns where the others start. */
function partition(keys: usize, start: usize, end: usize, limit: i64): usize {
  let split = start;
  for (let i = start; i < end; i++) {
    const key = keyAt(keys, i);
    store<i64>(keys + (i << 3), keyAt(keys, split));
    store<i64>(keys + (split << 3), key);
    split += (key <= limit) as usize;
  }
  return split;
}

/** Puts at `index` the key that sorting the range would, with no greater key before it and no lesser one after it. */
export function selectKey(keys: usize, start: usize, end: usize, index: usize): void {
  // Pivots from scattered places are not fooled by sorted or periodic values.
  let random = end as u32;
  while (end - start > 1) {
    random = random * 1664525 + 1013904223;
    const pivot = keyAt(keys, start + ((((random as u64) * ((end - start) as u64)) >> 32) as usize));
    let split = partition(keys, start, end, pivot);
    if (split === end) {
      // The pivot is the greatest key, and may be repeated many times.
      split = pivot === i64.MIN_VALUE ? start : partition(keys, start, end, pivot - 1);
      if (index >= split) return;
    }
    if (index < split) end = split;
    else start = split;
  }
}
