import { shiftDigits, splitDecimal, type Rounding } from '../../data/columns/decimals.ts';
import type { Long } from '../../data/columns/values.ts';

export type Ties = 'half up' | 'half even';

/** No integer or decimal has this many digits, so dropping more changes nothing. */
const MAX_DROPPED_DIGITS = 80;

/** Rounds an unscaled value of scale `from` to `to` places. The result's scale is `to`, but from 0 up to `from`. */
export function roundUnscaled(value: Long, from: number, to: number, rounding: Rounding): Long {
  if (to >= from) return value;
  const places = Math.max(to, from - MAX_DROPPED_DIGITS);
  return shiftDigits(shiftDigits(value, places - from, rounding), Math.max(0, -places));
}

/** Rounds the number as it is written in decimal, as Spark does, so that 1.005 goes to 1.01. */
export function roundDouble(value: number, scale: number, ties: Ties): number {
  if (!Number.isFinite(value)) return value;
  const scaled = value * 10 ** scale;
  const isClearCase =
    scale >= 0 && scale <= 15 && Math.abs(scaled) < 1e11 && Math.abs(Math.abs(scaled % 1) - 0.5) > 1e-3;
  if (isClearCase) return Math.round(scaled) / 10 ** scale + 0;
  const written = splitDecimal(String(value))!;
  const droppedDigits = Math.min(written.scale - scale, MAX_DROPPED_DIGITS);
  if (droppedDigits <= 0) return value + 0;
  return Number(`${shiftDigits(BigInt(`${written.sign}0${written.digits}`), -droppedDigits, ties)}e${-scale}`);
}
