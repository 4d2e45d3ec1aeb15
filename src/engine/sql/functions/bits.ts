import { BYTE, INT, integerBits, isIntegral, LONG, STRING } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { narrowLong, type Long } from '../../data/columns/values.ts';
import { subtractLongs, ValueError } from '../values/longs.ts';
import { commonType } from './casts.ts';
import { either, fixed, MAY_FAIL, ofKind, type Definition, type Definitions } from './definition.ts';
import { entry, unlisted } from './entry.ts';

const MAX_UNSIGNED = 2n ** 64n - 1n;

/** Defined by the common type of the first `count` arguments, if that is an integer. */
function ofIntegers(count: number, define: (type: DataType) => Definition): Definition {
  return (types, args) => {
    const type = commonType(types.slice(0, count));
    if (type?.kind === 'null') return define(INT)(types, args);
    return type && isIntegral(type) ? define(type)(types, args) : undefined;
  };
}

function isWord(value: Long): value is number {
  return typeof value === 'number' && (value | 0) === value;
}

function unsigned(value: Long): bigint {
  return BigInt.asUintN(64, BigInt(value));
}

function bitwise(onWords: (a: number, b: number) => number, onLongs: (a: bigint, b: bigint) => bigint): Definition {
  const run = (a: Long, b: Long): Long =>
    isWord(a) && isWord(b) ? onWords(a, b) : narrowLong(onLongs(BigInt(a), BigInt(b)));
  return ofIntegers(2, (type) => fixed([type, type], type, run, { neverNull: true }));
}

/** As in Java, the distance wraps round at the width: 64 bits for a bigint, and 32 for anything else. */
function shift(onWords: (a: number, b: number) => number, onLongs: (a: bigint, b: bigint) => bigint): Definition {
  const run = (a: Long, bits: number): Long => narrowLong(BigInt.asIntN(64, onLongs(BigInt(a), BigInt(bits & 63))));
  return either(
    ofKind('long', () => fixed([LONG, INT], LONG, run)),
    fixed([INT, INT], INT, onWords),
  );
}

function bitCount(value: Long | boolean): number {
  return unsigned(BigInt(value)).toString(2).replaceAll('0', '').length;
}

function bitAt(value: Long, position: number, bits: number): number {
  if (position >= 0 && position < bits) return Number((BigInt(value) >> BigInt(position)) & 1n);
  throw new ValueError(`The position of a bit must be from 0 to ${bits - 1}, but it is ${position}.`);
}

/** Reads digits up to the first that is not one. The number has 64 bits, and a sign only if `to` is negative. */
function convertBase(text: string, from: number, to: number): string | null {
  const written = text.replace(/^ +/, '');
  if (written === '' || from < 2 || from > 36 || Math.abs(to) < 2 || Math.abs(to) > 36) return null;
  const hasMinus = written.startsWith('-');
  let value = 0n;
  for (const character of written.slice(Number(hasMinus))) {
    const digit = parseInt(character, from);
    if (Number.isNaN(digit)) break;
    value = value * BigInt(from) + BigInt(digit);
    if (value > MAX_UNSIGNED) throw new ValueError(`'${text}' in base ${from} overflows a 64-bit integer.`);
  }
  const hasTopBit = value >> 63n === 1n;
  if (to > 0 && hasMinus) value = hasTopBit ? MAX_UNSIGNED : unsigned(-value);
  if (to < 0 && hasTopBit) value = unsigned(-value);
  return (to < 0 && (hasMinus || hasTopBit) ? '-' : '') + value.toString(Math.abs(to)).toUpperCase();
}

export const BIT_FUNCTIONS: Definitions = {
  '&': unlisted(
    bitwise(
      (a, b) => a & b,
      (a, b) => a & b,
    ),
  ),
  '|': unlisted(
    bitwise(
      (a, b) => a | b,
      (a, b) => a | b,
    ),
  ),
  '^': unlisted(
    bitwise(
      (a, b) => a ^ b,
      (a, b) => a ^ b,
    ),
  ),
  '~': unlisted(ofIntegers(1, (type) => fixed([type], type, (a: Long) => subtractLongs(-1, a)))),
  '<< shiftleft': entry(
    'column, bits',
    'The integer with its bits moved left.',
    shift(
      (a, b) => a << b,
      (a, b) => a << b,
    ),
  ),
  '>> shiftright': entry(
    'column, bits',
    'The integer with its bits moved right, keeping its sign.',
    shift(
      (a, b) => a >> b,
      (a, b) => a >> b,
    ),
  ),
  '>>> shiftrightunsigned': entry(
    'column, bits',
    'The integer with its bits moved right, and zeros coming in.',
    shift(
      (a, b) => (a >>> b) | 0,
      (a, b) => unsigned(a) >> b,
    ),
  ),
  bit_count: entry(
    'column',
    'How many of the 64 bits of an integer are set.',
    either(
      ofKind('boolean', (type) => fixed([type], INT, bitCount)),
      ofIntegers(1, (type) => fixed([type], INT, bitCount)),
    ),
  ),
  'bit_get getbit': entry(
    'column, position',
    'The bit at this position, counting from 0 at the lowest.',
    ofIntegers(1, (type) =>
      fixed([type, INT], BYTE, (value: Long, position: number) => bitAt(value, position, integerBits(type)), MAY_FAIL),
    ),
  ),
  bin: entry(
    'column',
    "An integer's binary digits.",
    fixed([LONG], STRING, (value: Long) => unsigned(value).toString(2)),
  ),
  conv: entry(
    'column, from: number, to: number',
    'Digits in one base, from 2 to 36, written in another. With a negative `to`, the result may have a sign.',
    fixed([STRING, INT, INT], STRING, convertBase, MAY_FAIL),
  ),
};
