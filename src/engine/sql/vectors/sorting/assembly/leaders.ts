import { setWord, wordAt } from '../../../../core/memory/assembly/arrays';

const KEY: usize = 8;

// @inline
function keyOf(high: usize, low: usize, row: usize): i64 {
  return ((wordAt(high, row) as i64) << 32) | ((wordAt(low, row) ^ 0x80000000) as u32 as i64);
}

/**
 * Lists the rows whose key is among the `limit` least of their group, ties included, and gives their number. With
 * `isDense`, equal keys count once. `least` has room for each group's keys, which it keeps with the greatest first.
 */
export function findLeaders(
  count: usize,
  groups: usize,
  limit: usize,
  isDense: bool,
  ids: usize,
  high: usize,
  low: usize,
  least: usize,
  rows: usize,
): usize {
  for (let i: usize = 0; i < groups * limit; i++) store<i64>(least + i * KEY, i64.MAX_VALUE);
  for (let row: usize = 0; row < count; row++) {
    const key = keyOf(high, low, row);
    const first = least + wordAt(ids, row) * limit * KEY;
    if (key >= load<i64>(first)) continue;
    const last = first + (limit - 1) * KEY;
    let place = first;
    while (place < last && load<i64>(place, KEY) > key) place += KEY;
    if (isDense && place < last && load<i64>(place, KEY) === key) continue;
    for (let at = first; at < place; at += KEY) store<i64>(at, load<i64>(at, KEY));
    store<i64>(place, key);
  }
  let found: usize = 0;
  for (let row: usize = 0; row < count; row++) {
    setWord(rows, found, row);
    found += (keyOf(high, low, row) <= load<i64>(least + wordAt(ids, row) * limit * KEY)) as usize;
  }
  return found;
}
