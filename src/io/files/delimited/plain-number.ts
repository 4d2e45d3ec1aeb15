const ZERO = 48;
const MINUS = 45;

export const NO_DECIMAL_MARK = -1;

/** Up to here the digits are exact in a double, and one division by a power of ten rounds as `Number` would. */
const MAX_DIGITS = 15;
const INT32_DIGITS = 9;
const POWERS_OF_TEN = Float64Array.from({ length: MAX_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

/**
 * Reads digits, with a minus and a fraction if any, into `target[index]`. Gives the position after them, or -1 for any
 * spelling that needs more thought, such as `007`.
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
