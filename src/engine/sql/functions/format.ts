import { typeName } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { KindlingError } from '../../core/common/errors.ts';
import { roundDouble } from '../values/rounding.ts';
import { valueText } from '../values/value-text.ts';

const MAX_DECIMALS = 20;

function withThousands(digits: string): string {
  return digits.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

function fixedText(value: number, decimals: number): string {
  const digits = Math.min(decimals, MAX_DECIMALS);
  return value.toLocaleString('en', {
    useGrouping: false,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

/** Like `#,###.##`. Only a number that lies exactly halfway in binary rounds to even. */
export function formatNumber(value: number, decimals: Long): string | null {
  if (decimals < 0) return null;
  const scale = Math.min(Number(decimals), MAX_DECIMALS);
  const isExactInBinary = Number.isInteger(value * 2 ** (scale + 1));
  const rounded = isExactInBinary ? roundDouble(value, scale, 'half even') : Number(value.toFixed(scale));
  return withThousands(fixedText(value < 0 ? -Math.abs(rounded) : rounded, scale));
}

function convert(conversion: string, precision: number | undefined, value: Value, type: DataType): string {
  if (value === null || conversion === 's') return valueText(value, type).slice(0, precision);
  if (conversion === 'd' && type.kind === 'long') return valueText(value, type);
  if (conversion === 'f' && type.kind === 'double') {
    const number = value as number;
    return Number.isFinite(number)
      ? fixedText(roundDouble(number, precision ?? 6, 'half up'), precision ?? 6)
      : String(number);
  }
  throw new KindlingError(
    `format_string cannot write a ${typeName(type)} with %${conversion}. It takes %s, %d for a bigint and %f for a double.`,
  );
}

/** The common subset of Java's `String.format`. */
export function formatString(format: string, values: Value[], types: DataType[]): string {
  let next = 0;
  const replace = (
    _: string,
    flags: string,
    width: string,
    precision: string | undefined,
    conversion: string,
  ): string => {
    if (conversion === '%') return '%';
    if (next === values.length) throw new KindlingError(`The format '${format}' needs more than ${next} values.`);
    let text = convert(
      conversion,
      precision === undefined ? undefined : Number(precision),
      values[next],
      types[next++],
    );
    if (flags.includes(',')) text = withThousands(text);
    if (flags.includes('+') && /^\d/.test(text)) text = `+${text}`;
    if (flags.includes('-')) return text.padEnd(Number(width));
    if (!flags.includes('0') || !/\d/.test(text)) return text.padStart(Number(width));
    return text.replace(/^[+-]?/, (sign) => sign + '0'.repeat(Math.max(0, Number(width) - text.length)));
  };
  return format.replace(/%([-+0,]*)(\d{0,4})(?:\.(\d+))?([^]?)/g, replace);
}
