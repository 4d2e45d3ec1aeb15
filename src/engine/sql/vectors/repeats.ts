// Judges from a sample whether rows repeat their keys enough to be worth grouping.
import { gather } from '../../data/columns/gather.ts';
import { groupSparsely, type TypedColumn } from './group.ts';
import { countGroups } from './numbering.ts';
import { newInts, withScratch, type Workspace } from './workspace.ts';

/** Fewer rows are grouped in little more time than they are sampled. */
const MIN_SAMPLED_ROWS = 2 ** 15;

/**
 * Sample sizes, as multiples of the square root of the rows. A sample of k√n rows holds about k²/n of all the pairs of
 * rows with equal keys, wherever they lie. The small one soon shows keys that repeat often.
 */
const SAMPLE_FACTORS = [1, 8];

/** In the large sample, this many repeats mean that grouping could save about a quarter of the rows. */
const MAX_REPEATS = 16;

/** `count` different rows, in no pattern that keys are likely to share. */
function scatteredRows(space: Workspace, rows: number, count: number): Int32Array {
  const bits = 32 - Math.clz32(rows);
  const mask = 2 ** bits - 1;
  // No two numbers of that many bits give the same result.
  const scramble = (number: number): number => {
    const product = Math.imul(number, 0x9e3779b1) & mask;
    return product ^ (product >>> (bits >> 1));
  };
  const drawn = newInts(space, count);
  for (let number = 0, found = 0; found < count; number++) {
    const row = scramble(scramble(scramble(number)));
    if (row < rows) drawn[found++] = row;
  }
  return drawn;
}

function repeatsInSample(space: Workspace, keys: readonly TypedColumn[], sample: Int32Array): number {
  const sampled = keys.map(({ column, type }) => ({ column: gather(space, column, sample), type }));
  const [, firstRows] = countGroups(space, groupSparsely(space, sampled, sample.length));
  return sample.length - firstRows.length;
}

export function keysSeldomRepeat(outer: Workspace, keys: readonly TypedColumn[], rows: number): boolean {
  const fewRepeatsAt = (factor: number): boolean =>
    withScratch(outer, (space) => {
      const sample = scatteredRows(space, rows, Math.ceil(factor * Math.sqrt(rows)));
      return repeatsInSample(space, keys, sample) < MAX_REPEATS;
    });
  return rows >= MIN_SAMPLED_ROWS && SAMPLE_FACTORS.every(fewRepeatsAt);
}
