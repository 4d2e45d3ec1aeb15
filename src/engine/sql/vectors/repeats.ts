// Judges from a sample whether rows repeat their keys enough to be worth grouping.
import { mix32 } from '../../core/common/murmur.ts';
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

/** About `count` different rows, which depend on their number alone. */
function scatteredRows(space: Workspace, rows: number, count: number): Int32Array {
  const drawn = newInts(space, count);
  for (let i = 0; i < count; i++) drawn[i] = (mix32(i + 1) >>> 1) % rows;
  drawn.sort();
  let kept = 1;
  for (let i = 1; i < count; i++) if (drawn[i] !== drawn[kept - 1]) drawn[kept++] = drawn[i];
  return drawn.subarray(0, kept);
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
