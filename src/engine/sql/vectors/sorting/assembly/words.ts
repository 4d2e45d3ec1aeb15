// Splits 64-bit values into a high and a low word, which sort as signed integers in the order of the values.
import { doubleAt, setWord } from '../../../../core/memory/assembly/arrays';

// @inline
function split(value: i64, i: usize, high: usize, low: usize): void {
  setWord(high, i, (value >> 32) as usize);
  setWord(low, i, (value as usize) ^ 0x80000000);
}

export function splitLongs(count: usize, values: usize, high: usize, low: usize): void {
  for (let i: usize = 0; i < count; i++) split(load<i64>(values + (i << 3)), i, high, low);
}

/** Both zeros are equal, and so are all NaNs, which come last. */
export function splitDoubles(count: usize, values: usize, high: usize, low: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const value = doubleAt(values, i);
    const bits = load<i64>(values + (i << 3));
    const magnitude = bits & i64.MAX_VALUE;
    split(select(i64.MAX_VALUE, select(-magnitude, magnitude, bits < 0), isNaN(value)), i, high, low);
  }
}
