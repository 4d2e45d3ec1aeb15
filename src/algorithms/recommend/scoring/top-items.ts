import type { Heap } from '../../../engine/core/memory/heap.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import type { Id, IdIndex } from '../../../engine/data/ids/id-index.ts';
import { idFinder } from '../../../engine/data/ids/lookup.ts';
import { kernelsOf, type Kernels } from '../kernels.ts';

export interface ItemFilter {
  /** Items that must not be listed. */
  exclude?: readonly Id[];
  /** The only items that may be listed. */
  only?: readonly Id[];
}

/** A byte for each item, which is 1 if the item may be recommended. Unknown ids in the filter are ignored. */
export function allowedItems(heap: Heap, items: IdIndex, { exclude = [], only }: ItemFilter): Uint8Array {
  const find = idFinder(heap, items);
  const allowed = new Uint8Array(items.count).fill(only ? 0 : 1);
  const known = (ids: readonly Id[]): number[] => ids.map(find).filter((item) => item >= 0);
  for (const item of known(only ?? [])) allowed[item] = 1;
  for (const item of known(exclude)) allowed[item] = 0;
  return allowed;
}

/** Picks the items with the highest scores. A tie goes to the lower index, which is the lower id. */
export class TopItems {
  private readonly kernels: Kernels;
  /** During `pick`, a min-heap of the best items so far. */
  private readonly best: Int32Array;

  /** `allowed` has a byte for each item, which is 0 for those that may not be picked. */
  constructor(
    private readonly heap: Heap,
    count: number,
    private readonly allowed?: Uint8Array,
  ) {
    this.kernels = kernelsOf(heap);
    this.best = new Int32Array(count);
  }

  /** Best first, without those that score -Infinity. The next call overwrites the result. */
  pick(slice: Slice<'f32'>): Int32Array {
    const { best, kernels, allowed } = this;
    const scores = this.heap.view(slice);
    let size = 0;
    let threshold = best.length > 0 ? -Infinity : Infinity;
    for (
      let item = 0;
      (item = kernels.nextAbove(slice.offset, item, scores.length, threshold)) < scores.length;
      item++
    ) {
      if (allowed && !allowed[item]) continue;
      if (size < best.length) this.siftUp(scores, size++, item);
      else this.replaceRoot(scores, size, item);
      if (size === best.length) threshold = scores[best[0]];
    }
    for (let end = size - 1; end > 0; end--) {
      const worst = best[0];
      this.replaceRoot(scores, end, best[end]);
      best[end] = worst;
    }
    return best.subarray(0, size);
  }

  private siftUp(scores: Float32Array, place: number, item: number): void {
    const { best } = this;
    for (; place > 0 && isWorse(scores, item, best[(place - 1) >> 1]); place = (place - 1) >> 1)
      best[place] = best[(place - 1) >> 1];
    best[place] = item;
  }

  private replaceRoot(scores: Float32Array, size: number, item: number): void {
    const { best } = this;
    let place = 0;
    for (let child = 1; child < size; place = child, child = 2 * child + 1) {
      if (child + 1 < size && isWorse(scores, best[child + 1], best[child])) child++;
      if (isWorse(scores, item, best[child])) break;
      best[place] = best[child];
    }
    best[place] = item;
  }
}

function isWorse(scores: Float32Array, a: number, b: number): boolean {
  return scores[a] < scores[b] || (scores[a] === scores[b] && a > b);
}
