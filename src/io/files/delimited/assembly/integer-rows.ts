// Finds the fields' ends a block of text at a time, so that reading one number need not wait for the one before.
// Method: Langdale and Lemire, 2019.
import { wordAt } from '../../../../engine/core/memory/assembly/arrays';
import { CR, joinDigits, LF, ONES, ZERO } from './digits';

const VECTOR: usize = 16;
const BLOCK: usize = 4 * VECTOR;
const WORD_DIGITS: usize = 8;
const MAX_DIGITS: usize = 10;

/** So many vectors can be tallied in one byte for each lane. */
const VECTORS_PER_TALLY: usize = 255;

export function countLines(start: usize, end: usize): u32 {
  const breaks = i8x16.splat(<i8>LF);
  let totals = i32x4.splat(0);
  for (let at = start; at < end;) {
    let tally = i8x16.splat(0);
    for (const last = min(end, at + VECTORS_PER_TALLY * VECTOR); at < last; at += VECTOR)
      tally = i8x16.sub(tally, i8x16.eq(v128.load(at), breaks));
    totals = i32x4.add(totals, i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(tally)));
  }
  totals = i32x4.add(totals, i32x4.shuffle(totals, totals, 2, 3, 0, 1));
  return i32x4.extract_lane(totals, 0) + i32x4.extract_lane(totals, 1);
}

/** A bit for each byte of a vector that is no digit. */
// @inline
function marksIn(at: usize): u64 {
  const bytes = v128.load(at);
  return <u64>i8x16.bitmask(i8x16.gt_u(i8x16.sub(bytes, i8x16.splat(<i8>ZERO)), i8x16.splat(9)));
}

/** The number that a run of digits spells, or -1 if it is empty, too long or starts with a needless zero. */
// @inline
function readDigits(start: usize, count: usize): i64 {
  const digits = load<u64>(start) & (0x0f * ONES);
  if (count - 1 >= MAX_DIGITS || ((digits & 0xff) === 0 && count > 1)) return -1;
  const unusedBits: u64 = 64 - 8 * count;
  if (count <= WORD_DIGITS) return joinDigits(digits << unusedBits);
  let value = <i64>joinDigits(digits);
  for (let i = WORD_DIGITS; i < count; i++) value = value * 10 + <i64>load<u8>(start + i) - ZERO;
  return value;
}

/**
 * Reads lines of `width` integers that are not negative and fit 31 bits, into the arrays whose addresses are in `columns`.
 * Returns false if any line is something else. The text ends with a line feed, and a block of zero digits follows it.
 */
export function readIntegers(
  start: usize,
  end: usize,
  width: usize,
  separator: u32,
  otherSeparator: u32,
  columns: usize,
): bool {
  let fieldStart = start;
  let field: usize = 0;
  let rowOffset: usize = 0;
  for (let block = start; block < end; block += BLOCK) {
    let marks =
      marksIn(block) |
      (marksIn(block + VECTOR) << 16) |
      (marksIn(block + 2 * VECTOR) << 32) |
      (marksIn(block + 3 * VECTOR) << 48);
    for (; marks !== 0; marks &= marks - 1) {
      const at = block + <usize>ctz(marks);
      // This is the second byte of a CRLF.
      if (at < fieldStart) continue;
      const value = readDigits(fieldStart, at - fieldStart);
      if (<u64>value > <u64>i32.MAX_VALUE) return false;
      store<u32>(wordAt(columns, field) + rowOffset, <u32>value);
      const mark = <u32>load<u8>(at);
      fieldStart = at + 1;
      if (++field < width) {
        if (mark !== separator && mark !== otherSeparator) return false;
        continue;
      }
      if (mark !== LF && (mark !== CR || load<u8>(fieldStart++) !== LF)) return false;
      field = 0;
      rowOffset += 4;
    }
  }
  return true;
}
