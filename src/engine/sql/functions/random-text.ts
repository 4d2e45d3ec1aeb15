import { KindlingError } from '../../core/common/errors.ts';
import { INT, LONG, STRING } from '../../data/columns/data-types.ts';
import type { Long } from '../../data/columns/values.ts';
import { fixed, type Definitions } from './definition.ts';
import { entry } from './entry.ts';
import { uniformAt } from './maths.ts';

const ALPHABET = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const MAX_RANDOM_CHARACTERS = 1_000_000;

/** Gives a row's independent draws, by their number. All of the seed's bits count. */
function drawsOf(partition: number, row: number, seed: Long): (draw: number) => number {
  const [low, high] = [Number(seed) | 0, Math.floor(Number(seed) / 2 ** 32)];
  return (draw) => uniformAt(Math.floor(uniformAt(low, high, draw) * 2 ** 32), partition, row);
}

function uuid(partition: number, row: number, seed: Long): string {
  const drawn = drawsOf(partition, row, seed);
  const hex = [0, 1, 2].map((draw) => drawn(draw).toString(16).slice(2).padEnd(10, '0').slice(0, 10)).join('');
  const variant = '89ab'[Math.floor(drawn(3) * 4)];
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(12, 15)}-${variant}${hex.slice(15, 18)}-${hex.slice(18)}`;
}

function randomText(partition: number, row: number, length: number, seed: Long): string {
  if (length < 0 || length > MAX_RANDOM_CHARACTERS)
    throw new KindlingError(`The length given to randstr must be from 0 to 1,000,000, but it is ${length}.`);
  const drawn = drawsOf(partition, row, seed);
  return Array.from({ length }, (_, i) => ALPHABET[Math.floor(drawn(i) * ALPHABET.length)]).join('');
}

export const RANDOM_TEXT_FUNCTIONS: Definitions = {
  uuid: entry(
    'seed?: number',
    'A random UUID, as text. Without a seed, they differ each time that the DataFrame is defined.',
    fixed([LONG], STRING, uuid, { risk: 'volatile' }),
  ),
  randstr: entry(
    'length: number, seed?: number',
    'Random letters and digits.',
    fixed([INT, LONG], STRING, randomText, { risk: 'volatile' }),
  ),
};
