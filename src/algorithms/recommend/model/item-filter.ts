import type { Id, IdIndex } from '../../../engine/data/ids/id-index.ts';
import { idFinder } from '../../../engine/data/ids/lookup.ts';
import type { Heap } from '../../../engine/core/memory/heap.ts';

export interface ItemFilter {
  /** Items that must not be listed. */
  exclude?: readonly Id[];
  /** The only items that may be listed. */
  only?: readonly Id[];
}

/** A byte for each item, which is 1 if it may be listed. Ids that the model does not know could not be listed anyway. */
export function allowedItems(heap: Heap, items: IdIndex, { exclude = [], only }: ItemFilter): Uint8Array {
  const find = idFinder(heap, items);
  const allowed = new Uint8Array(items.count).fill(only ? 0 : 1);
  const known = (ids: readonly Id[]): number[] => ids.map(find).filter((item) => item >= 0);
  for (const item of known(only ?? [])) allowed[item] = 1;
  for (const item of known(exclude)) allowed[item] = 0;
  return allowed;
}
