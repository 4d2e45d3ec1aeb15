// MongoDB's arithmetic. A number that fits 32 bits is an int, any other a double, and a bigint is a long. Ints widen to
// longs, and longs to doubles, when a result does not fit.
import { isInt32, type Numeric } from '../documents.ts';

export function isIntegral(value: Numeric): boolean {
  return typeof value === 'bigint' || isInt32(value);
}

export function fitsLong(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** An exact result, in the narrowest type that holds it and is as wide as the operands. */
export function narrowed(result: bigint, operands: Numeric[]): Numeric {
  const isInt = BigInt.asIntN(32, result) === result && operands.every((operand) => typeof operand === 'number');
  return isInt || !fitsLong(result) ? Number(result) : result;
}

function arithmetic(operate: (a: number, b: number) => number): (a: Numeric, b: Numeric) => Numeric {
  const exactly = operate as unknown as (a: bigint, b: bigint) => bigint;
  return (a, b) => {
    const result = operate(Number(a), Number(b));
    if (!isIntegral(a) || !isIntegral(b)) return result;
    if (typeof a === 'number' && typeof b === 'number' && isInt32(result)) return result;
    return narrowed(exactly(BigInt(a), BigInt(b)), [a, b]);
  };
}

export const add = arithmetic((a, b) => a + b);
export const subtract = arithmetic((a, b) => a - b);
export const multiply = arithmetic((a, b) => a * b);
export const remainder = arithmetic((a, b) => a % b);

/** Exact for integers. Doubles are added with Neumaier's compensation, as the server keeps extra precision too. */
export class Total {
  count = 0;
  private longs = 0n;
  private rounded = 0;
  private lost = 0;
  private hasLong = false;
  private hasDouble = false;

  add(value: Numeric): this {
    this.count++;
    if (typeof value === 'bigint') {
      this.longs += value;
      this.hasLong = true;
      return this;
    }
    const { rounded } = this;
    this.rounded += value;
    this.lost += Math.abs(rounded) >= Math.abs(value) ? rounded - this.rounded + value : value - this.rounded + rounded;
    this.hasDouble ||= !isInt32(value);
    return this;
  }

  get sum(): Numeric {
    const { longs, rounded, lost } = this;
    if (!this.hasDouble) return narrowed(longs + BigInt(rounded) + BigInt(lost), this.hasLong ? [longs] : []);
    if (!Number.isFinite(rounded)) return rounded;
    return rounded + Number(longs) + (lost + Number(longs - BigInt(Number(longs))));
  }

  get mean(): number | null {
    return this.count > 0 ? Number(this.sum) / this.count : null;
  }
}

/** Rounds the decimal expansion to `places`, with halves going to the even digit, or else truncates it. */
export function round(value: Numeric, places: number, truncates: boolean): Numeric {
  if (isIntegral(value) ? places >= 0 : !Number.isFinite(value) || value === 0) return value;
  const magnitude = value < 0 ? -value : value;
  // The server works in decimals of 34 digits.
  const [mantissa, exponent] =
    // oxlint-disable-next-line number-arg-out-of-range -- The limit has been 100 digits since ES2018.
    typeof magnitude === 'bigint' ? [String(magnitude), 33] : magnitude.toExponential(33).split('e');
  const dropped = 33 - Number(exponent) - places;
  if (dropped <= 0) return value;
  const [digits, unit] = [BigInt(mantissa.replace('.', '')), 10n ** BigInt(dropped)];
  const [kept, twiceRest] = [digits / unit, 2n * (digits % unit)];
  const goesUp = !truncates && (twiceRest > unit || (twiceRest === unit && kept % 2n === 1n));
  const [sign, rounded] = [value < 0 ? -1 : 1, goesUp ? kept + 1n : kept];
  if (!isIntegral(value)) return sign * Number(`${rounded}e${-places}`);
  return narrowed(BigInt(sign) * rounded * 10n ** BigInt(-places), [value]);
}
