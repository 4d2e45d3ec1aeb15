import { GrowingArray } from '../../data/columns/scratch.ts';
import type { Bound } from '../bound.ts';
import { evaluateTyped } from '../codegen/evaluate.ts';
import { uniformAt } from '../functions/maths.ts';
import type { Sampling } from '../logical.ts';
import { hashRows } from '../vectors/hash.ts';
import type { Rows } from '../vectors/rows.ts';
import type { Workspace } from '../vectors/workspace.ts';

/** The count at which a Poisson distribution's cumulative probability passes `draw`. */
function poissonCount(mean: number, draw: number): number {
  let count = 0;
  for (let term = Math.exp(-mean), total = term; total <= draw && term > 0; total += term) term *= mean / ++count;
  return count;
}

/**
 * A row's random draw depends on the seed and on its position, or on its key if there is one. So a smaller sample is a
 * subset of a larger one, and ranges of draws that do not overlap give disjoint samples.
 */
export function sampleRows(
  space: Workspace,
  rows: Rows,
  by: readonly Bound[],
  { low, high, seed, withReplacement }: Sampling,
): Rows {
  const hashes = by.length > 0 ? hashRows(space, evaluateTyped(space, rows, by), rows.count) : undefined;
  const { partition } = space.task;
  const kept = new GrowingArray(space, 'i32', rows.count);
  let count = 0;
  for (let row = 0; row < rows.count; row++) {
    const draw = hashes ? uniformAt(seed, -1, hashes[row]) : uniformAt(seed, partition, row);
    const copies = withReplacement ? poissonCount(high, draw) : Number(draw >= low && draw < high);
    const positions = kept.reserve(count + copies);
    for (let copy = 0; copy < copies; copy++) positions[count++] = row;
  }
  return rows.pick(space, kept.array.subarray(0, count));
}
