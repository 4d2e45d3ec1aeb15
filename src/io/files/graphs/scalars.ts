// Numbers and text as the graph formats spell them.
import { scalarKindOfText } from '../fields/text-of.ts';
import { numberOf, Numeral, Verbatim, type Json } from '../json/parser.ts';

const INTEGER = /^([+-]?)0*(\d+)$/;
const FRACTION = /^[+-]?(\d+(\.\d*)?|\.\d+)([ed][+-]?\d+)?$/i;
const NOT_FINITE = /^([+-]?)(?:(nan)|inf(?:inity)?)$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)p([+-]?\d+)$/i;
const MAX_NUMBER_CHARACTERS = 1100;

/** Text that stays text, even if it looks like a date. */
export function asText(text: string): Json {
  return scalarKindOfText(text) === 'string' ? text : new Verbatim(text);
}

/** A number that makes its column one of doubles, even if it is whole. */
export function asDouble(value: number): Numeral {
  return new Numeral(Object.is(value, -0) ? '-0.0' : value.toExponential());
}

/** C's `%a`, in which graph-tool writes doubles so that they lose nothing. */
function parseHexadecimal(text: string): number | undefined {
  const [, sign, whole, fraction, power] = HEXADECIMAL.exec(text) ?? [];
  if (power === undefined) return undefined;
  const exponent = Number(power) - 4 * fraction.length;
  // In two steps, since the power alone may be too small for a double when the product is not.
  const half = Math.trunc(exponent / 2);
  return (sign === '-' ? -1 : 1) * Number(`0x${whole}${fraction}`) * 2 ** half * 2 ** (exponent - half);
}

/** A number as C, Fortran, Java, Python or XML writes it, with all its digits. */
export function parseNumber(text: string): number | Numeral | undefined {
  if (text.length > MAX_NUMBER_CHARACTERS) return undefined;
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits !== undefined) return numberOf(sign === '-' ? `-${digits}` : digits);
  if (FRACTION.test(text)) return new Numeral(text.replace(/^\+/, '').replace(/d/i, 'e'));
  const [special, specialSign, nan] = NOT_FINITE.exec(text) ?? [];
  const value = special ? (nan ? NaN : Number(`${specialSign}Infinity`)) : parseHexadecimal(text);
  return value === undefined ? undefined : asDouble(value);
}

export function doubleOf(number: number | Numeral): number {
  return typeof number === 'number' ? number : Number(number.text);
}

/** Decodes references to characters by number, such as `&#235;`, and those by name with `decodeNamed`. */
export function decodeEntities(text: string, decodeNamed = (entity: string): string => entity): string {
  return text.replace(/&(?:#(x[\da-f]+|\d+)|[a-z][a-z\d]*);/gi, (entity, code?: string) => {
    if (code === undefined) return decodeNamed(entity);
    return Number(`0${code}`) <= 0x10_ffff ? String.fromCodePoint(Number(`0${code}`)) : entity;
  });
}
