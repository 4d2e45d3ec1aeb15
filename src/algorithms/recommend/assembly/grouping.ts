// The two counting sorts that group ratings: into bins of keys, and from those into rows. ratings/bins.ts has the layout.
import { addToWord, doubleAt, setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';
import { floatAt, setFloat } from './vectors';

export const enum ValueType {
  None,
  Byte,
  Integer,
  Float,
  Double,
}

// @inline
function valueAt(values: usize, type: ValueType, index: usize): f32 {
  if (type === ValueType.Double) return <f32>doubleAt(values, index);
  if (type === ValueType.Float) return floatAt(values, index);
  if (type === ValueType.Integer) return <f32>(<i32>wordAt(values, index));
  return type === ValueType.Byte ? <f32>load<u8>(values + index) : 1;
}

// @inline
function keyInBinAt(keys: usize, shift: usize, index: usize): usize {
  return shift <= 8 ? load<u8>(keys + index) : wordAt(keys, index);
}

// @inline
function otherAt(others: usize, isShort: bool, index: usize): usize {
  return isShort ? load<u16>(others + 2 * index) : wordAt(others, index);
}

/** Adds each key that is not negative to its bin's count. */
export function countBins(counts: usize, keys: usize, count: usize, shift: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const key = wordAt(keys, i);
    if (<i32>key >= 0) addToWord(counts, key >> shift, 1);
  }
}

/** Copies the entries of `bins` bins, from `firstBin` on, to their bins' cursors. A negative key lies past them all. */
export function fillBins(
  cursors: usize,
  firstBin: usize,
  bins: usize,
  shift: usize,
  count: usize,
  keys: usize,
  others: usize,
  hasShortOthers: bool,
  values: usize,
  valueType: ValueType,
  keysInBin: usize,
  binnedOthers: usize,
  binnedValues: usize,
): void {
  const mask = ((<usize>1) << shift) - 1;
  for (let i: usize = 0; i < count; i++) {
    const key = wordAt(keys, i),
      bin = (key >> shift) - firstBin;
    if (bin >= bins) continue;
    const place = addToWord(cursors, bin, 1);
    if (shift <= 8) store<u8>(keysInBin + place, key & mask);
    else setWord(keysInBin, place, key & mask);
    if (hasShortOthers) store<u16>(binnedOthers + 2 * place, load<u16>(others + 2 * i));
    else setWord(binnedOthers, place, wordAt(others, i));
    setFloat(binnedValues, place, valueAt(values, valueType, i));
  }
}

/** Adds the entries of `bins` bins to their rows' counts. The first bin's first key is row 0. */
export function countRows(counts: usize, binStarts: usize, bins: usize, shift: usize, keysInBin: usize): void {
  for (let bin: usize = 0; bin < bins; bin++) {
    for (let i = wordAt(binStarts, bin), end = wordAt(binStarts, bin + 1); i < end; i++)
      addToWord(counts, (bin << shift) + keyInBinAt(keysInBin, shift, i), 1);
  }
}

/** Copies the same entries to their rows' cursors. */
export function fillRows(
  cursors: usize,
  binStarts: usize,
  bins: usize,
  shift: usize,
  keysInBin: usize,
  others: usize,
  hasShortOthers: bool,
  firstOther: usize,
  values: usize,
  placedOthers: usize,
  placedValues: usize,
): void {
  for (let bin: usize = 0; bin < bins; bin++) {
    for (let i = wordAt(binStarts, bin), end = wordAt(binStarts, bin + 1); i < end; i++) {
      const place = addToWord(cursors, (bin << shift) + keyInBinAt(keysInBin, shift, i), 1);
      setWord(placedOthers, place, firstOther + otherAt(others, hasShortOthers, i));
      setFloat(placedValues, place, floatAt(values, i));
    }
  }
}
