// The patterns of `format_number`, which are those of Java's DecimalFormat, such as `#,##0.00`.
import { KindlingError } from '../../core/common/errors.ts';
import { decimalText, shiftDigits, splitDecimal } from '../../data/columns/decimals.ts';
import type { Long } from '../../data/columns/values.ts';

export interface DecimalFormat {
  /** The text before and after the digits. */
  positive: [string, string];
  negative: [string, string];
  /** The power of ten that a percent or per mille sign multiplies by. */
  shift: number;
  /** 0 for no commas. */
  groupSize: number;
  minWholeDigits: number;
  minPlaces: number;
  maxPlaces: number;
  alwaysShowsPoint: boolean;
}

/** The most digits of a double that JavaScript writes. */
const MAX_DIGITS = 100;

const AFFIX = "((?:'[^']*'|[^'#0,.;])*)";
const SUBPATTERN = `${AFFIX}([#,]*[0,]*)(\\.0*#*)?${AFFIX}`;
const PATTERN = new RegExp(`^${SUBPATTERN}(?:;${SUBPATTERN})?$`);

function affixText(affix: string): string {
  return affix.replace(/'((?:[^']|'')+)'|''|¤/g, (match, quoted?: string) =>
    match === '¤' ? '$' : (quoted?.replaceAll("''", "'") ?? "'"),
  );
}

export function parseDecimalFormat(pattern: string): DecimalFormat {
  const match = PATTERN.exec(pattern || '#,##0');
  if (!match || match[2].endsWith(',')) {
    throw new KindlingError(
      `The number pattern '${pattern}' is not supported. Use # and 0 with commas and a point, as in '#,##0.00', and no exponent.`,
    );
  }
  const [, prefix, whole, fraction = '', suffix, negativePrefix = prefix, , , negativeSuffix = suffix] = match;
  const hasOwnNegative = (negativePrefix !== prefix || negativeSuffix !== suffix) && !pattern.endsWith(';');
  const symbols = (prefix + suffix).replace(/'[^']*'/g, '');
  const zerosIn = (digits: string): number => digits.split('0').length - 1;
  // With a point and no 0, the # nearest to the point counts as one.
  const impliesZero = fraction !== '' && zerosIn(whole + fraction) === 0;
  return {
    positive: [affixText(prefix), affixText(suffix)],
    negative: hasOwnNegative
      ? [affixText(negativePrefix), affixText(negativeSuffix)]
      : [`-${affixText(prefix)}`, affixText(suffix)],
    shift: symbols.includes('%') ? 2 : symbols.includes('‰') ? 3 : 0,
    groupSize: whole.includes(',') ? whole.length - whole.lastIndexOf(',') - 1 : 0,
    minWholeDigits: impliesZero && whole !== '' ? 1 : zerosIn(whole),
    minPlaces: impliesZero && whole === '' && fraction !== '.' ? 1 : zerosIn(fraction),
    maxPlaces: Math.max(0, fraction.length - 1),
    alwaysShowsPoint: fraction === '.' || (fraction !== '' && whole === ''),
  };
}

function withAffixes(digits: string, isNegative: boolean, format: DecimalFormat): string {
  const [prefix, suffix] = isNegative ? format.negative : format.positive;
  return prefix + digits + suffix;
}

/** Writes a value that is not negative, rounding half to even. */
function digitsText(unscaled: Long, scale: number, format: DecimalFormat): string {
  const { groupSize, minWholeDigits, minPlaces, maxPlaces, alwaysShowsPoint } = format;
  const places = Math.max(0, Math.min(scale, maxPlaces));
  const [digits, decimals = ''] = decimalText(shiftDigits(unscaled, places - scale, 'half even'), places).split('.');
  const fraction = decimals.replace(/0+$/, '').padEnd(minPlaces, '0');
  const whole = digits.replace(/^0/, '').padStart(minWholeDigits, '0') || (fraction === '' ? '0' : '');
  const grouped = groupSize > 0 ? whole.replace(new RegExp(`\\B(?=(\\d{${groupSize}})+$)`, 'g'), ',') : whole;
  return fraction !== '' || alwaysShowsPoint ? `${grouped}.${fraction}` : grouped;
}

export function formatDecimal(unscaled: Long, scale: number, format: DecimalFormat): string {
  return withAffixes(
    digitsText(unscaled < 0 ? -unscaled : unscaled, scale - format.shift, format),
    unscaled < 0,
    format,
  );
}

/** A double has its shortest digits, but is rounded by its exact value, so that 0.15 goes to 0.1. */
export function formatDouble(value: number, format: DecimalFormat): string {
  if (Number.isNaN(value)) return 'NaN';
  const isNegative = value < 0 || Object.is(value, -0);
  const size = Math.abs(value) * 10 ** format.shift;
  if (size === Infinity) return withAffixes('∞', isNegative, format);
  const shortest = splitDecimal(String(size))!;
  const { digits, scale } = shortest.scale <= format.maxPlaces ? shortest : splitDecimal(size.toPrecision(MAX_DIGITS))!;
  return withAffixes(digitsText(BigInt(digits), scale, format), isNegative, format);
}
