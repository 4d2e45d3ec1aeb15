// Fast paths that read the commonest spellings of numbers and dates straight from bytes.
import { daysSince1970, MICROS_PER_DAY } from '../../../engine/data/columns/values.ts';
import { SPACE } from '../input/bytes.ts';

const ZERO = 48;
const MINUS = 45;
const [COLON, POINT, LETTER_T, LETTER_Z] = new TextEncoder().encode(':.TZ');

export const NO_DECIMAL_MARK = -1;

/** This many digits are exact in a double, so one division by a power of ten rounds as `Number` would. */
const MAX_DIGITS = 15;
const INT32_DIGITS = 9;
const POWERS_OF_TEN = Float64Array.from({ length: MAX_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

/**
 * Reads digits, with an optional minus and fraction, into `target[index]`. Returns the position after them, or -1 for a
 * spelling that needs the general parser, such as `007`.
 */
export function readPlainNumber(
  bytes: Uint8Array,
  start: number,
  decimalMark: number,
  target: Float64Array,
  index: number,
): number {
  // Most fields are short whole numbers, and integer arithmetic is several times faster on them.
  let position = start;
  let value = 0;
  let digit = bytes[position] - ZERO;
  for (; digit >= 0 && digit <= 9; digit = bytes[++position] - ZERO) value = (value * 10 + digit) | 0;
  const digits = position - start;
  if (digits === 0 || digits > INT32_DIGITS || digit + ZERO === decimalMark || (digits > 1 && bytes[start] === ZERO)) {
    return readDecimal(bytes, start, decimalMark, target, index);
  }
  target[index] = value;
  return position;
}

function readDecimal(
  bytes: Uint8Array,
  start: number,
  decimalMark: number,
  target: Float64Array,
  index: number,
): number {
  const isNegative = bytes[start] === MINUS;
  const first = isNegative ? start + 1 : start;
  let position = first;
  let value = 0;
  let digit = bytes[position] - ZERO;
  for (; digit >= 0 && digit <= 9; digit = bytes[++position] - ZERO) value = value * 10 + digit;
  const wholeDigits = position - first;
  if (wholeDigits === 0 || wholeDigits > MAX_DIGITS || (wholeDigits > 1 && bytes[first] === ZERO)) return -1;
  if (digit + ZERO === decimalMark) {
    const fractionStart = ++position;
    for (digit = bytes[position] - ZERO; digit >= 0 && digit <= 9; digit = bytes[++position] - ZERO) {
      value = value * 10 + digit;
    }
    if (wholeDigits + position - fractionStart > MAX_DIGITS) return -1;
    value /= POWERS_OF_TEN[position - fractionStart];
  }
  if (isNegative && value === 0) return -1;
  target[index] = isNegative ? -value : value;
  return position;
}

/** NaN unless all `count` bytes are digits. */
function digitsAt(bytes: Uint8Array, start: number, count: number): number {
  let value = 0;
  for (let i = start; i < start + count; i++) {
    const digit = bytes[i] - ZERO;
    if (!(digit >= 0 && digit <= 9)) return NaN;
    value = value * 10 + digit;
  }
  return value;
}

/**
 * Reads `2024-01-02` into `target[index]` as days, or with `isTimestamp` as microseconds, in which case a time such as
 * `T03:04:05.678Z` may follow. Returns the position after it, or -1.
 */
export function readPlainDate(
  bytes: Uint8Array,
  start: number,
  isTimestamp: boolean,
  target: Float64Array,
  index: number,
): number {
  if (bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return -1;
  let value =
    daysSince1970(digitsAt(bytes, start, 4), digitsAt(bytes, start + 5, 2), digitsAt(bytes, start + 8, 2)) ?? NaN;
  let end = start + 10;
  if (isTimestamp) value *= MICROS_PER_DAY;
  if (
    isTimestamp &&
    (bytes[end] === LETTER_T || bytes[end] === SPACE) &&
    bytes[end + 3] === COLON &&
    bytes[end + 6] === COLON
  ) {
    const hour = digitsAt(bytes, end + 1, 2);
    const minute = digitsAt(bytes, end + 4, 2);
    const second = digitsAt(bytes, end + 7, 2);
    if (hour > 23 || minute > 59 || second > 59) return -1;
    value += ((hour * 60 + minute) * 60 + second) * 1e6;
    end += 9;
    if (bytes[end] === POINT && digitsAt(bytes, end + 1, 1) >= 0) {
      end++;
      for (let place = 1e5; place >= 1 && digitsAt(bytes, end, 1) >= 0; place /= 10)
        value += (bytes[end++] - ZERO) * place;
    }
    if (bytes[end] === LETTER_Z) end++;
  }
  target[index] = value;
  return Math.abs(value) < 9e15 ? end : -1;
}
