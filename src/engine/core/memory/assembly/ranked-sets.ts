// A ranked set is a bitmap of small integers, in pairs of words: 32 membership bits, and the count of earlier members.
// It numbers its members in constant time, and fits in the cache where an entry for each integer would not.

// @inline
export function pairOf(set: usize, integer: u32): usize {
  return set + ((integer >> 5) << 3);
}

// @inline
export function addMember(set: usize, integer: u32): void {
  const pair = pairOf(set, integer);
  store<u32>(pair, load<u32>(pair) | (1 << integer));
}

// @inline
export function isMember(set: usize, integer: u32): bool {
  return (load<u32>(pairOf(set, integer)) & (1 << integer)) !== 0;
}

/** How many members are less than `integer`. */
// @inline
export function rankOf(set: usize, integer: u32): u32 {
  const pair = pairOf(set, integer);
  return load<u32>(pair, 4) + popcnt<u32>(load<u32>(pair) & ((1 << integer) - 1));
}
