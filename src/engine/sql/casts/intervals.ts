// Casts to and from intervals. As a number, an interval is a count of its last field.
import { decimalOf, isIntegral, LONG } from '../../data/columns/data-types.ts';
import { divideRounding, powerOfTen } from '../../data/columns/decimals.ts';
import type { DataType } from '../../data/columns/types.ts';
import { fitsBits, type Long } from '../../data/columns/values.ts';
import { intervalParser, parseUnits } from '../values/interval-text.ts';
import { bitsOf, FIELD_LENGTHS, isAnsiInterval, truncateInterval, type AnsiInterval } from '../values/intervals.ts';
import { divideLongs } from '../values/longs.ts';
import { checked, safe, UNCHANGED, type CastRule, type Conversion } from './conversion.ts';
import { asDecimalType, numberCast } from './numbers.ts';

function isExact(type: DataType): boolean {
  return isIntegral(type) || type.kind === 'decimal';
}

function toNumber({ end }: AnsiInterval, to: DataType): Conversion {
  if (end === 'second' && to.kind === 'decimal') return numberCast(decimalOf(19, 6), to)!;
  const { convert, mayFail } = numberCast(LONG, to)!;
  return { convert: (count: Long) => convert(divideLongs(count, FIELD_LENGTHS[end]) as never), mayFail };
}

function fromNumber(from: DataType, to: AnsiInterval): Conversion {
  const [length, one] = [BigInt(FIELD_LENGTHS[to.end]), powerOfTen(asDecimalType(from).scale)];
  return checked((value: Long) => {
    const count = divideRounding(BigInt(value) * length, one, 'half up');
    return fitsBits(count, bitsOf(to)) ? count : undefined;
  });
}

export const intervalCast: CastRule = (from, to) => {
  if (from.kind === 'string' && to.kind === 'calendar_interval')
    return checked((text: string) => parseUnits(text)?.interval);
  if (!isAnsiInterval(to)) return isAnsiInterval(from) && isExact(to) ? toNumber(from, to) : undefined;
  if (from.kind === 'string') return checked(intervalParser(to));
  if (!isAnsiInterval(from) || from.kind !== to.kind) return isExact(from) ? fromNumber(from, to) : undefined;
  return FIELD_LENGTHS[to.end] === 1 || to.end === 'second'
    ? UNCHANGED
    : safe((count: Long) => truncateInterval(count, to));
};
