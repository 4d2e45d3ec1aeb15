// An array is its address in the shared memory. Words are the elements of an 'i32' slice that is never negative.

export const WORD: usize = 4;

// @inline
export function wordAt(array: usize, index: usize): usize {
  return load<u32>(array + (index << 2));
}

// @inline
export function setWord(array: usize, index: usize, value: usize): void {
  store<u32>(array + (index << 2), value);
}

/** Gives the word as it was before. */
// @inline
export function addToWord(array: usize, index: usize, amount: usize): usize {
  const before = wordAt(array, index);
  setWord(array, index, before + amount);
  return before;
}

// @inline
export function doubleAt(array: usize, index: usize): f64 {
  return load<f64>(array + (index << 3));
}

// @inline
export function setDouble(array: usize, index: usize, value: f64): void {
  store<f64>(array + (index << 3), value);
}
