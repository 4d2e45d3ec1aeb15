import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { StoredBlock } from '../catalogue/entry.ts';
import { pieceLabel, POLICIES } from '../coding/policies.ts';

/** `index` counts the unit's blocks from 0, and `damaged` has the files that are there but fail their checksums. */
export function lossError(
  title: string,
  { policy, pieces }: StoredBlock,
  index: number,
  damaged: ReadonlySet<string>,
): KindlingError {
  const losses = pieces.flatMap(({ at, node, file }, i) => {
    if (at && !damaged.has(file)) return [];
    return [`${pieceLabel(policy, i)} on ${at?.name ?? node} is ${at ? 'damaged' : 'missing'}`];
  });
  return new KindlingError(
    `The ${title} cannot be read: its block ${index + 1} needs ${POLICIES[policy].data} of its ${pieces.length} pieces, ` +
      `but ${losses.join(', ')}. Bring back any absent storage nodes, or save it again from its source.`,
  );
}
