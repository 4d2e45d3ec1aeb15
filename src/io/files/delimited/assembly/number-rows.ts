// Accepts the same spellings as `readPlainNumber` in ../../fields/plain-values.ts, and gives the same values.
import { setWord, wordAt } from '../../../../engine/core/memory/assembly/arrays';
import { CR, joinDigits, LF, MINUS, ONES, ZERO } from './digits';

const MAX_DIGITS: usize = 15;
const REFUSED: usize = 0;

/** Stores any plain number at `value`, and returns the address after it. */
function readDecimal(start: usize, decimalMark: u32, value: usize): usize {
  const isNegative = load<u8>(start) === MINUS;
  const first = start + <usize>isNegative;
  let at = first;
  let digits: u64 = 0;
  for (; <u32>load<u8>(at) - ZERO < 10; at++) digits = digits * 10 + <u64>load<u8>(at) - ZERO;
  let count = at - first;
  if (count === 0 || (count > 1 && load<u8>(first) === ZERO)) return REFUSED;
  let divisor: f64 = 1;
  if (<u32>load<u8>(at) === decimalMark) {
    for (at++; <u32>load<u8>(at) - ZERO < 10; at++, count++) {
      digits = digits * 10 + <u64>load<u8>(at) - ZERO;
      divisor *= 10;
    }
  }
  if (count > MAX_DIGITS || (isNegative && digits === 0)) return REFUSED;
  store<f64>(value, <f64>digits / (isNegative ? -divisor : divisor));
  return at;
}

/** As `readDecimal`. Up to eight digits are read as one word, since a branch on their count would be mispredicted. */
// @inline
function readNumber(start: usize, decimalMark: u32, value: usize): usize {
  const digits = load<u64>(start) ^ (ZERO * ONES);
  const count = (<usize>ctz(((digits + 0x76 * ONES) | digits) & (0x80 * ONES))) >> 3;
  const next = <u32>load<u8>(start + count);
  const hasLeadingZero = (<u32>(count > 1)) & (<u32>((digits & 0xff) === 0));
  if (count === 0 || hasLeadingZero || next === decimalMark || next - ZERO < 10)
    return readDecimal(start, decimalMark, value);
  const unusedBits: u64 = 64 - 8 * count;
  store<f64>(value, joinDigits(digits << unusedBits));
  return start + count;
}

/**
 * Reads rows of `width` numbers that start from `start` up to `limit`, into `values`, until one is not plain or there
 * are `maxRows`. `fields` has two words for each: its column and its decimal mark. Returns the number of rows, and
 * writes to `stop` how many bytes they have.
 */
export function readRows(
  start: usize,
  limit: usize,
  maxRows: usize,
  width: usize,
  separator: u32,
  otherSeparator: u32,
  fields: usize,
  values: usize,
  stop: usize,
): usize {
  let rowStart = start;
  let rows: usize = 0;
  for (; rows < maxRows && rowStart < limit; rows++) {
    const row = values + 8 * rows * width;
    let at = rowStart;
    for (let field: usize = 0; ; at++) {
      at = readNumber(at, wordAt(fields, 2 * field + 1), row + 8 * wordAt(fields, 2 * field));
      if (at === REFUSED || ++field === width) break;
      if (<u32>load<u8>(at) === separator || <u32>load<u8>(at) === otherSeparator) continue;
      at = REFUSED;
      break;
    }
    if (at === REFUSED) break;
    if (load<u8>(at) === CR) at++;
    if (load<u8>(at) !== LF) break;
    rowStart = at + 1;
  }
  setWord(stop, 0, rowStart - start);
  return rows;
}
