import { subslice } from '../../core/memory/slice.ts';
import type { Attribute } from '../bound.ts';
import { evaluateTyped } from '../codegen/evaluate.ts';
import type { RankLimit } from '../logical.ts';
import { groupSparsely } from '../vectors/group.ts';
import { numberInOrder } from '../vectors/numbering.ts';
import type { Rows } from '../vectors/rows.ts';
import { sortingKernels } from '../vectors/sorting/kernels.ts';
import { withScratch, type Workspace } from '../vectors/workspace.ts';
import { wordsOfKey, type Keys } from './sort.ts';

export interface GroupLimitSpec extends RankLimit {
  partitionBy: Attribute[];
  orderBy: Keys;
}

/** The first two sort words in which rows differ. A row that comes before another by these does so by all. */
function leadingWords(space: Workspace, rows: Rows, keys: Keys): Int32Array[] {
  const words: Int32Array[] = [];
  for (const key of keys)
    if (words.length < 2)
      words.push(...wordsOfKey(space, rows, key).filter((word) => word.some((value) => value !== word[0])));
  return words;
}

/** Drops rows that cannot be within the limit, whatever other partitions hold. It may keep others too. */
export function limitGroups(space: Workspace, rows: Rows, spec: GroupLimitSpec): Rows {
  const { partitionBy, orderBy, maxRank, isDense } = spec;
  const leaders = withScratch(space, (scratch) => {
    const sparse = groupSparsely(scratch, evaluateTyped(scratch, rows, partitionBy), rows.count);
    const { ids, count } = sparse.count * maxRank < rows.count ? sparse : numberInOrder(scratch, sparse);
    if (count * maxRank >= rows.count) return undefined;
    const [high, low = high] = leadingWords(scratch, rows, orderBy);
    if (!high) return undefined;
    const [least, found] = [scratch.allocate('i64', count * maxRank), scratch.allocate('i32', rows.count)];
    const arrays = [ids.byteOffset, high.byteOffset, low.byteOffset, least.offset, found.offset];
    return subslice(found, 0, sortingKernels(space.heap).findLeaders(rows.count, count, maxRank, isDense, ...arrays));
  });
  return leaders ? rows.pick(space, space.heap.view(leaders)) : rows;
}
