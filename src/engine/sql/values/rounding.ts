import type { Long } from '../../data/columns/values.ts';
import { checkedLong } from './longs.ts';

export type Ties = 'half up' | 'half even';

/** `digits` divided by 10 to the `power`, rounded. */
function shiftRounding(digits: bigint, power: number, ties: Ties): bigint {
  if (digits < 0n) return -shiftRounding(-digits, power, ties);
  const unit = 10n ** BigInt(Math.min(power, 40));
  const [quotient, twiceRest] = [digits / unit, 2n * (digits % unit)];
  const goesUp = twiceRest > unit || (twiceRest === unit && (ties === 'half up' || quotient % 2n === 1n));
  return goesUp ? quotient + 1n : quotient;
}

export function roundLong(value: Long, scale: number, ties: Ties): Long {
  if (scale >= 0) return value;
  return checkedLong(shiftRounding(BigInt(value), -scale, ties) * 10n ** BigInt(Math.min(-scale, 40)));
}

/** Rounds the number as it is written in decimal, as Spark does, so that 1.005 goes to 1.01. */
export function roundDouble(value: number, scale: number, ties: Ties): number {
  if (!Number.isFinite(value)) return value;
  const scaled = value * 10 ** scale;
  const isClearCase =
    scale >= 0 && scale <= 15 && Math.abs(scaled) < 1e11 && Math.abs(Math.abs(scaled % 1) - 0.5) > 1e-3;
  if (isClearCase) return Math.round(scaled) / 10 ** scale + 0;
  const [mantissa, exponent] = value.toExponential().split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  const droppedDigits = fraction.length - Number(exponent) - scale;
  if (droppedDigits <= 0) return value + 0;
  return Number(`${shiftRounding(BigInt(whole + fraction), droppedDigits, ties)}e${-scale}`);
}
