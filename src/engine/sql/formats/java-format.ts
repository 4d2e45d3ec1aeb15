// Java's `String.format`, as Spark applies it to the values that it holds inside.
import { KindlingError } from '../../core/common/errors.ts';
import { integerBits, isFloating, isNested, typeName } from '../../data/columns/data-types.ts';
import { decimalText, shiftDigits, splitDecimal } from '../../data/columns/decimals.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { valueText } from '../values/value-text.ts';

const MAX_WIDTH = 1_000_000;

interface Specifier {
  written: string;
  /** The position of its value, from 0. */
  index: number;
  flags: string;
  width: number;
  precision?: number;
  /** In lower case. */
  conversion: string;
  isUpper: boolean;
}

export type Format = (string | Specifier)[];

/** The flags that each conversion takes. */
const FLAGS: Record<string, string> = {
  s: '-',
  b: '-',
  c: '-',
  d: '-+ 0,(',
  o: '-#0',
  x: '-#0',
  e: '-#+ 0(',
  f: '-#+ 0,(',
  g: '-+ 0,(',
  '%': '-',
  n: '',
};

function checkSpecifier({ written, index, flags, width, precision, conversion, isUpper }: Specifier): void {
  if (/[aht]/.test(conversion)) throw new KindlingError(`In format_string, ${written} is not supported.`);
  if (Math.max(width, precision ?? 0) > MAX_WIDTH)
    throw new KindlingError(`In format_string, ${written} is too wide: the most is ${MAX_WIDTH.toLocaleString('en')}.`);
  const isValid =
    conversion in FLAGS &&
    !(isUpper && /[dofn]/.test(conversion)) &&
    (index >= 0 || /[%n]/.test(conversion)) &&
    Array.from(flags).every((flag, i) => FLAGS[conversion].includes(flag) && flags.indexOf(flag) === i) &&
    (width > 0 || !/[-0]/.test(flags)) &&
    !/-.*0|0.*-|\+.* | .*\+/.test(flags) &&
    (precision === undefined || /[sbefg]/.test(conversion));
  if (!isValid)
    throw new KindlingError(
      `format_string cannot read "${written}". Write such as %s, %5d or %.2f, and %% for the sign.`,
    );
}

export function parseFormat(format: string): Format {
  let [next, previous] = [0, -1];
  const tokens = format.matchAll(/[^%]+|%(?:(\d+)\$)?([-#+ 0,(<]*)(\d*)(?:\.(\d+))?([^]?)/g);
  return Array.from(tokens, ([written, position, flags, width, precision, letter]) => {
    if (written[0] !== '%') return written;
    const takesValue = letter !== '%' && letter !== 'n';
    if (takesValue && !flags.includes('<')) previous = position ? Number(position) - 1 : next++;
    const specifier = {
      written,
      index: takesValue ? previous : -1,
      flags: flags.replace('<', ''),
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
      conversion: letter.toLowerCase(),
      isUpper: letter !== letter.toLowerCase(),
    };
    checkSpecifier(specifier);
    return specifier;
  });
}

/** As Java's `BigDecimal` prints: a number below a millionth has an exponent. */
export function javaDecimalText(value: Long, scale: number): string {
  const digits = String(value < 0 ? -value : value);
  const exponent = digits.length - 1 - scale;
  if (exponent >= -6) return decimalText(value, scale);
  return `${decimalText(value, digits.length - 1)}E${exponent}`;
}

/** What `toString` gives for the object in which Spark holds a value: a date, for one, is its number of days. */
export function internalText(value: Value, type: DataType): string {
  if (value === null) return 'null';
  if (type.kind === 'decimal') return javaDecimalText(value as Long, type.scale);
  if (type.kind === 'struct')
    return `[${type.fields.map((field, i) => internalText((value as Value[])[i], field.type)).join(',')}]`;
  if (isNested(type) || type.kind === 'binary')
    throw new KindlingError(`Writing a value of type ${typeName(type)} here is not supported. Cast it to a string.`);
  return isFloating(type) || typeof value === 'object' ? valueText(value, type) : String(value);
}

/** Java rounds the shortest digits of a double, half up, and not its exact value. */
function digitsOf(size: number): { unscaled: Long; scale: number; exponent: number } {
  const { digits, scale } = splitDecimal(String(size))!;
  return { unscaled: BigInt(digits), scale, exponent: size === 0 ? 0 : digits.length - 1 - scale };
}

function fixedText(size: number, decimals: number): string {
  const { unscaled, scale } = digitsOf(size);
  return decimalText(shiftDigits(unscaled, decimals - scale), decimals);
}

function scientificParts(size: number, decimals: number): [mantissa: string, exponent: number] {
  const { unscaled, scale, exponent } = digitsOf(size);
  const rounded = String(shiftDigits(unscaled, decimals - scale - exponent));
  const carries = rounded.length > decimals + 1;
  return [decimalText(BigInt(carries ? rounded.slice(0, -1) : rounded), decimals), exponent + Number(carries)];
}

function floatingText(size: number, { conversion, flags, precision = 6 }: Specifier): string {
  const point = precision === 0 && flags.includes('#') ? '.' : '';
  if (conversion === 'f') return fixedText(size, precision) + point;
  const decimals = conversion === 'g' ? Math.max(0, precision - 1) : precision;
  const [mantissa, exponent] = scientificParts(size, decimals);
  if (conversion === 'g' && exponent >= -4 && exponent <= decimals) return fixedText(size, decimals - exponent);
  return `${mantissa}${point}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function signed(digits: string, isNegative: boolean, { flags, width }: Specifier): string {
  const negative = flags.includes('(') ? ['(', ')'] : ['-', ''];
  const [before, after] = isNegative ? negative : [/[+ ]/.exec(flags)?.[0] ?? '', ''];
  const grouped = flags.includes(',') ? digits.replace(/^\d+/, (whole) => BigInt(whole).toLocaleString('en')) : digits;
  const padsWithZeros = flags.includes('0') && digits !== 'Infinity';
  return before + (padsWithZeros ? grouped.padStart(width - before.length - after.length, '0') : grouped) + after;
}

/** The width of the integer in which Spark holds the type, or 0. */
function heldBits(type: DataType): number {
  if (type.kind === 'date' || type.kind === 'year_month_interval') return 32;
  return type.kind.startsWith('timestamp') || type.kind === 'day_time_interval' ? 64 : integerBits(type);
}

function convert(specifier: Specifier, value: Value, type: DataType): string {
  const { conversion, flags, width, precision } = specifier;
  if (conversion === 'b') return String(value !== null && value !== false).slice(0, precision);
  if (conversion === 's' || value === null) return internalText(value, type).slice(0, precision);
  const bits = heldBits(type);
  if (conversion === 'd' && bits > 0)
    return signed(String(value as Long).replace('-', ''), (value as Long) < 0, specifier);
  if (/[ox]/.test(conversion) && bits > 0) {
    const prefix = flags.includes('#') ? (conversion === 'x' ? '0x' : '0') : '';
    const digits = BigInt.asUintN(bits, BigInt(value as Long)).toString(conversion === 'x' ? 16 : 8);
    return prefix + (flags.includes('0') ? digits.padStart(width - prefix.length, '0') : digits);
  }
  const number = value as number;
  if (conversion === 'c' && bits > 0 && number >= 0 && number <= 0x10ffff) return String.fromCodePoint(number);
  if (/[efg]/.test(conversion) && isFloating(type)) {
    if (Number.isNaN(number)) return 'NaN';
    const digits = Number.isFinite(number) ? floatingText(Math.abs(number), specifier) : 'Infinity';
    return signed(digits, number < 0 || Object.is(number, -0), specifier);
  }
  throw new KindlingError(
    `format_string cannot write the ${typeName(type)} ${valueText(value, type).slice(0, 60)} with ${specifier.written}. ` +
      '%s takes anything, %d an integer and %f a double.',
  );
}

export function formatValues(format: Format, values: Value[], types: DataType[]): string {
  const texts = format.map((part) => {
    if (typeof part === 'string') return part;
    const { index, conversion, flags, width, isUpper, written } = part;
    if (index >= values.length)
      throw new KindlingError(`format_string has no value for ${written}: it was given only ${values.length}.`);
    const text = index < 0 ? (conversion === 'n' ? '\n' : '%') : convert(part, values[index], types[index]);
    const cased = isUpper ? text.toUpperCase() : text;
    return flags.includes('-') ? cased.padEnd(width) : cased.padStart(width);
  });
  return texts.join('');
}
