import { daysSince1970 } from '../../../engine/data/columns/days.ts';
import { MICROS_PER_DAY } from '../../../engine/data/columns/values.ts';
import { SPACE } from '../bytes.ts';

const [ZERO, HYPHEN, COLON, POINT, LETTER_T, LETTER_Z] = new TextEncoder().encode('0-:.TZ');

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
 * Reads `2024-01-02` into `target[index]` as days, or as a timestamp in microseconds, which may then go on like
 * `T03:04:05.678Z`. Gives the position after it, or -1.
 */
export function readPlainDate(
  bytes: Uint8Array,
  start: number,
  isTimestamp: boolean,
  target: Float64Array,
  index: number,
): number {
  if (bytes[start + 4] !== HYPHEN || bytes[start + 7] !== HYPHEN) return -1;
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
    const [hour, minute, second] = [
      digitsAt(bytes, end + 1, 2),
      digitsAt(bytes, end + 4, 2),
      digitsAt(bytes, end + 7, 2),
    ];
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
