import { KindlingError } from '../../core/common/errors.ts';
import { fitsBits, narrowLong, type Long } from '../../data/columns/values.ts';

// Exact 64-bit arithmetic. It works on plain numbers while results are safe, which is nearly always.

const SAFE = Number.MAX_SAFE_INTEGER;

/** An error caused by a value, which the `try_` functions turn into null. */
export class ValueError extends KindlingError {}

function overflow(value: Long, bits: number): ValueError {
  const advice = bits < 64 ? 'Cast to bigint first.' : 'Cast to decimal(38,0) or double first.';
  return new ValueError(`The result ${value} overflows ${bits === 8 ? 'an' : 'a'} ${bits}-bit integer. ${advice}`, {
    condition: 'ARITHMETIC_OVERFLOW',
  });
}

export function checkedLong(value: bigint): Long {
  if (BigInt.asIntN(64, value) === value) return narrowLong(value);
  throw overflow(value, 64);
}

export function checkedInteger(value: Long, bits: number): Long {
  if (fitsBits(value, bits)) return value;
  throw overflow(value, bits);
}

export function checkDivisor(divisor: Long): void {
  if (divisor === 0)
    throw new ValueError('Division by zero. Use try_divide, or nullif(divisor, 0), to get null instead.', {
      condition: 'DIVIDE_BY_ZERO',
    });
}

export function addLongs(a: Long, b: Long): Long {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= SAFE) return a + b;
  return checkedLong(BigInt(a) + BigInt(b));
}

export function subtractLongs(a: Long, b: Long): Long {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= SAFE) return a - b;
  return checkedLong(BigInt(a) - BigInt(b));
}

// Adding 0 turns a negative zero, which integers lack, into zero.

export function multiplyLongs(a: Long, b: Long): Long {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a * b) <= SAFE) return a * b + 0;
  return checkedLong(BigInt(a) * BigInt(b));
}

export function remainderOfLongs(a: Long, b: Long): Long {
  checkDivisor(b);
  if (typeof a !== 'number' || typeof b !== 'number') return narrowLong(BigInt(a) % BigInt(b));
  // A separate 32-bit operation lets JavaScript engines avoid floating point for small integers.
  return (a | 0) === a && (b | 0) === b ? ((a | 0) % (b | 0)) | 0 : (a % b) + 0;
}

/** Rounds towards zero. */
export function divideLongs(a: Long, b: Long): Long {
  checkDivisor(b);
  return typeof a === 'number' && typeof b === 'number' ? (a - (a % b)) / b + 0 : checkedLong(BigInt(a) / BigInt(b));
}

/** The remainder that goes with `floorDivide`, for a positive divisor. */
export function floorRemainder(a: Long, divisor: number): number {
  const remainder = Number(remainderOfLongs(a, divisor));
  return remainder < 0 ? remainder + divisor : remainder;
}

export function floorDivide(a: Long, divisor: number): number {
  return Number(divideLongs(a, divisor)) - (remainderOfLongs(a, divisor) < 0 ? 1 : 0);
}

/** Drops the fraction. Gives undefined for a number that does not fit 64 bits. */
export function truncateToLong(value: number): Long | undefined {
  if (Math.abs(value) <= SAFE) return Math.trunc(value) + 0;
  if (!(Math.abs(value) <= 2 ** 63)) return undefined;
  return value === 2 ** 63 ? 2n ** 63n - 1n : BigInt(value);
}

/** As in Java, a value out of range saturates, and NaN gives 0. */
export function saturate(x: number): Long {
  return truncateToLong(x) ?? (Number.isNaN(x) ? 0 : truncateToLong(Math.sign(x) * 2 ** 63)!);
}
